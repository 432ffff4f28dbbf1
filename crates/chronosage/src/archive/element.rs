//! The numbers that can be stored.

use bytemuck::Pod;
use safetensors::Dtype;

const _: () = assert!(cfg!(target_endian = "little"), "arrays are written as they lie in memory");

pub trait Element: Pod + Sync {
    const TYPE: Dtype;

    /// What is packed in its place, given the number before it.
    fn code(self, _before: Self) -> Self {
        self
    }

    /// Undoes [`Element::code`] for a run of numbers that started from zero.
    fn decode(_codes: &mut [Self]) {}
}

impl Element for u8 {
    const TYPE: Dtype = Dtype::U8;
}

impl Element for f32 {
    const TYPE: Dtype = Dtype::F32;
}

impl Element for f64 {
    const TYPE: Dtype = Dtype::F64;
}

/// Whole numbers are mostly indexes, whose steps are small and repeat. The sign of a step goes in its lowest bit.
macro_rules! by_steps {
    ($($number:ty: $stored:ident),*) => {$(
        impl Element for $number {
            const TYPE: Dtype = Dtype::$stored;

            fn code(self, before: Self) -> Self {
                let step = self.wrapping_sub(before);
                let sign = step >> (Self::BITS - 1);
                (step << 1) ^ sign.wrapping_neg()
            }

            fn decode(codes: &mut [Self]) {
                let mut number: Self = 0;
                for code in codes {
                    let sign = *code & 1;
                    number = number.wrapping_add((*code >> 1) ^ sign.wrapping_neg());
                    *code = number;
                }
            }
        }
    )*};
}
by_steps!(u16: U16, u32: U32, u64: U64);
