//! The choice of vector instructions.

use fearless_simd::Level;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
use fearless_simd::Simd;

/// A ceiling on the vector instructions to use. A processor that lacks them uses the widest it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Instructions {
    /// The widest available: AVX-512, AVX2 or NEON.
    #[default]
    Widest,
    /// At most AVX2.
    Avx2,
    /// At most SSE4.2; the same as portable.
    Sse4,
    /// What every processor of this architecture has.
    Portable,
}

impl Instructions {
    pub(crate) fn level(self) -> Level {
        let widest = Level::new();
        match self {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => widest.as_avx2().map_or(widest, Simd::level),
            Self::Sse4 | Self::Portable => Level::baseline(),
            _ => widest,
        }
    }
}

/// Compiles `$work` for each kind of vector, and runs it with the widest that `$level` allows. It is the library's macro of this
/// name without SSE4.2, which is no faster here than SSE2 and would take as long to build.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        if let Some($simd) = level.as_avx512() {
            $crate::math::vectorised!($simd, $work)
        } else if let Some($simd) = level.as_avx2() {
            $crate::math::vectorised!($simd, $work)
        } else {
            let $simd = fearless_simd::Level::baseline().as_sse2().expect("every x86-64 has SSE2");
            $crate::math::vectorised!($simd, $work)
        }
    }};
}
#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

/// The same for work on rows of `$blocks` blocks. For AVX2, AVX-512 and NEON it is also compiled for each listed number, which
/// unrolls its loops. In `$work`, `$width()` is the number: a function, because a captured one would be lost to the optimiser.
macro_rules! dispatch_by_width {
    ($level:expr, $blocks:expr, [$($known:literal)*], $simd:ident, $width:ident => $work:expr) => {
        match $blocks {
            $(
                #[cfg(target_arch = "x86_64")]
                $known if let Some($simd) = $level.as_avx512() => {
                    $crate::math::vectorised!($simd, { let $width = || $known; $work })
                }
                #[cfg(target_arch = "x86_64")]
                $known if let Some($simd) = $level.as_avx2() => {
                    $crate::math::vectorised!($simd, { let $width = || $known; $work })
                }
                #[cfg(target_arch = "aarch64")]
                $known if let Some($simd) = $level.as_neon() => {
                    $crate::math::vectorised!($simd, { let $width = || $known; $work })
                }
            )*
            other => $crate::math::dispatch!($level, $simd => { let $width = || other; $work }),
        }
    };
}

/// Runs `$work` with these instructions. In a function that is not inlined, a large kernel is then compiled only once for each kind.
macro_rules! vectorised {
    ($simd:ident, $work:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use {dispatch_by_width, vectorised};

/// Every level that this machine can run, and plain scalar code, which only the library's own `dispatch!` takes.
#[cfg(test)]
pub fn every_level() -> Vec<Level> {
    use Instructions::{Avx2, Portable, Widest};
    [Widest, Avx2, Portable].map(Instructions::level).into_iter().chain([Level::fallback()]).collect()
}
