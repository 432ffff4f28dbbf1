//! Bytes to arrays.

use safetensors::SafeTensors;
use serde::de::DeserializeOwned;

use super::element::Element;
use super::kind::{ENVELOPE, Kind};
use super::packing::{claimed_len, unpack};
use crate::error::{Error, Result};
use crate::math::{Matrix, SparseRows};
use crate::runtime::Runtime;
use crate::strings::Strings;

/// An array up to this size is unpacked without asking the system how much memory there is, which takes time.
const SURELY_FITS: usize = 256 << 20;

/// Gives out only arrays of the shape asked for, with finite values.
pub struct Reader<'a> {
    kind: Kind,
    pub format: u32,
    arrays: SafeTensors<'a>,
}

impl<'a> Reader<'a> {
    /// Whether a file that starts with these bytes is worth reading on.
    pub fn check_start(kind: Kind, bytes: &[u8]) -> Result<()> {
        let differences = bytes.iter().zip(kind.magic).filter(|(a, b)| a != b).count();
        match differences {
            0 if bytes.len() >= ENVELOPE => Ok(()),
            0 => Err(kind.damaged("it is cut short")),
            1 if bytes.len() >= ENVELOPE => Err(kind.damaged("its first bytes have changed")),
            _ => Err(kind.refuse(format!("this is not a chronosage {} file, or it is damaged", kind.name))),
        }
    }

    pub fn open(kind: Kind, bytes: &'a [u8]) -> Result<Self> {
        Self::check_start(kind, bytes)?;
        let format: u32 = bytemuck::pod_read_unaligned(&bytes[16..20]);
        let sum: u32 = bytemuck::pod_read_unaligned(&bytes[20..24]);
        let length: u64 = bytemuck::pod_read_unaligned(&bytes[24..ENVELOPE]);
        let payload = &bytes[ENVELOPE..];
        if format > kind.format {
            return Err(kind.refuse(format!(
                "the {} file has format {format}, newer than the {} that this version reads; upgrade chronosage (or \
                 the file is damaged)",
                kind.name, kind.format
            )));
        }
        if (payload.len() as u64) < length {
            return Err(kind.damaged("it is cut short"));
        }
        if format == 0 || payload.len() as u64 != length || crc32fast::hash(payload) != sum {
            return Err(kind.damaged("its checksum does not match"));
        }
        Ok(Self {
            kind,
            format,
            arrays: SafeTensors::deserialize(payload)
                .map_err(|_| kind.damaged("its index cannot be read"))?,
        })
    }

    pub fn require(&self, name: &str, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.inconsistent(name)) }
    }

    pub fn inconsistent(&self, name: &str) -> Error {
        self.kind.damaged(&format!("its part {name:?} is missing or inconsistent"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.arrays.tensor(name).is_ok() || self.packed(name).is_some()
    }

    fn packed(&self, name: &str) -> Option<&'a [u8]> {
        Some(self.arrays.tensor(&format!("{name}.zst")).ok()?.data())
    }

    pub fn header<T: DeserializeOwned>(&self) -> Result<T> {
        self.json("header")
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.array::<u8>(name)?).map_err(|_| self.inconsistent(name))
    }

    pub fn array<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        if let Some(packed) = self.packed(name) {
            let bytes = claimed_len(packed).unwrap_or(0).saturating_mul(size_of::<T>());
            if bytes > SURELY_FITS {
                let fits = Runtime::default().check_memory(bytes as u64, "opening it", "or it is damaged");
                fits.map_err(|error| self.kind.refuse(error))?;
            }
            return unpack(packed).ok_or_else(|| self.inconsistent(name));
        }
        let array = self.arrays.tensor(name).ok().filter(|array| array.dtype() == T::TYPE);
        Ok(bytemuck::pod_collect_to_vec(array.ok_or_else(|| self.inconsistent(name))?.data()))
    }

    /// Numbers that are finite and not negative.
    pub fn amounts(&self, name: &str, len: usize) -> Result<Vec<f32>> {
        let values: Vec<f32> = self.array(name)?;
        let are_amounts = values.iter().all(|value| (0.0..=f32::MAX).contains(value));
        self.require(name, values.len() == len && are_amounts)?;
        Ok(values)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        let values = self.amounts(name, rows.saturating_mul(columns))?;
        Ok(Matrix::from_fn(rows, columns, |row, column| values[row * columns + column]))
    }

    pub fn sparse(&self, name: &str, rows: usize, columns: usize) -> Result<SparseRows> {
        let starts = self.array(&format!("{name}.starts"))?;
        let indexes = self.array(&format!("{name}.columns"))?;
        let values = self.array(&format!("{name}.values"))?;
        SparseRows::from_parts(starts, indexes, values, (rows, columns))
            .ok_or_else(|| self.inconsistent(name))
    }

    pub fn strings(&self, name: &str) -> Result<Strings> {
        let text = String::from_utf8(self.array(&format!("{name}.text"))?);
        let ends = self.array(&format!("{name}.ends"))?;
        text.ok().and_then(|text| Strings::from_parts(text, ends)).ok_or_else(|| self.inconsistent(name))
    }
}
