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
    /// At most SSE4.2.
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
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse4 => widest.as_sse4_2().map_or(widest, Simd::level),
            Self::Portable => Level::baseline(),
            _ => widest,
        }
    }
}

/// Like `dispatch!`, for work on rows of `$blocks` blocks. For AVX2, AVX-512 and NEON it is also compiled for each listed number, which
/// unrolls its loops; on older instructions that would gain little, and double the time to build. In `$work`, `$width()` is
/// the number: a function, because a captured one would be lost to the optimiser.
macro_rules! dispatch_by_width {
    ($level:expr, $blocks:expr, [$($known:literal)*], $simd:ident, $width:ident => $work:expr) => {
        match $blocks {
            $(
                #[cfg(target_arch = "x86_64")]
                $known if let Some($simd) = $level.as_avx512() => $crate::math::unrolled!($simd, $known, $width => $work),
                #[cfg(target_arch = "x86_64")]
                $known if let Some($simd) = $level.as_avx2() => $crate::math::unrolled!($simd, $known, $width => $work),
                #[cfg(target_arch = "aarch64")]
                $known if let Some($simd) = $level.as_neon() => $crate::math::unrolled!($simd, $known, $width => $work),
            )*
            other => {
                let $width = || other;
                fearless_simd::dispatch!($level, $simd => $work)
            }
        }
    };
}

macro_rules! unrolled {
    ($simd:ident, $known:literal, $width:ident => $work:expr) => {{
        let $width = || $known;
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $work,
        )
    }};
}
pub(crate) use {dispatch_by_width, unrolled};

/// Every level that this machine can run, down to plain scalar code.
#[cfg(test)]
pub fn every_level() -> Vec<Level> {
    use Instructions::{Avx2, Portable, Sse4, Widest};
    [Widest, Avx2, Sse4, Portable].map(Instructions::level).into_iter().chain([Level::fallback()]).collect()
}
