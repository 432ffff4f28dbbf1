//! Bytes to arrays.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;

use safetensors::tensor::{Metadata, TensorInfo};
use serde::de::DeserializeOwned;

use super::element::Element;
use super::kind::{ENVELOPE, Kind};
use super::packing::{claimed_len, unpack};
use super::store::Store;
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
    store: Store<'a>,
    index: Metadata,
    /// Where the arrays begin.
    origin: usize,
}

impl<'a> Reader<'a> {
    /// Whether a file that starts with these bytes is worth reading on.
    fn check_start(kind: Kind, bytes: &[u8]) -> Result<()> {
        let differences = bytes.iter().zip(kind.magic).filter(|(a, b)| a != b).count();
        match differences {
            0 if bytes.len() >= ENVELOPE => Ok(()),
            0 => Err(kind.damaged("it is cut short")),
            1 if bytes.len() >= ENVELOPE => Err(kind.damaged("its first bytes have changed")),
            _ => Err(kind.refuse(format!("this is not a chronosage {} file, or it is damaged", kind.name))),
        }
    }

    pub fn open(kind: Kind, bytes: &'a [u8]) -> Result<Self> {
        Self::of_store(kind, Store::Memory(bytes.into()))
    }

    pub fn of_file(kind: Kind, mut file: File) -> Result<Self> {
        if file.metadata()?.is_file() {
            return Self::of_store(kind, Store::of_file(file)?);
        }
        // A pipe can be read only once.
        let mut bytes = Vec::new();
        file.by_ref().take(ENVELOPE as u64).read_to_end(&mut bytes)?;
        Self::check_start(kind, &bytes)?;
        file.read_to_end(&mut bytes)?;
        Self::of_store(kind, Store::Memory(bytes.into()))
    }

    fn of_store(kind: Kind, store: Store<'a>) -> Result<Self> {
        let envelope = store.read(0..ENVELOPE.min(store.len()))?;
        Self::check_start(kind, &envelope)?;
        let format: u32 = bytemuck::pod_read_unaligned(&envelope[16..20]);
        let sum: u32 = bytemuck::pod_read_unaligned(&envelope[20..24]);
        let length: u64 = bytemuck::pod_read_unaligned(&envelope[24..]);
        let found_length = (store.len() - ENVELOPE) as u64;
        if format > kind.format {
            return Err(kind.refuse(format!(
                "the {} file has format {format}, newer than the {} that this version reads; upgrade chronosage (or \
                 the file is damaged)",
                kind.name, kind.format
            )));
        }
        if found_length < length {
            return Err(kind.damaged("it is cut short"));
        }
        if format == 0 || found_length != length || store.checksum(ENVELOPE)? != sum {
            return Err(kind.damaged("its checksum does not match"));
        }
        let (index, origin) = read_index(&store).ok_or_else(|| kind.damaged("its index cannot be read"))?;
        Ok(Self { kind, format, store, index, origin })
    }

    pub fn require(&self, name: &str, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.inconsistent(name)) }
    }

    /// An array of records of `N` numbers each, all of which `restore` must accept.
    pub fn records<const N: usize, T>(
        &self,
        name: &str,
        restore: impl Fn([u32; N]) -> Option<T>,
    ) -> Result<Vec<T>> {
        let numbers: Vec<u32> = self.array(name)?;
        let (whole, rest) = numbers.as_chunks();
        let records: Option<Vec<T>> = whole.iter().copied().map(restore).collect();
        records.filter(|_| rest.is_empty()).ok_or_else(|| self.inconsistent(name))
    }

    pub fn inconsistent(&self, name: &str) -> Error {
        self.kind.damaged(&format!("its part {name:?} is missing or inconsistent"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.index.info(name).or(self.packed(name)).is_some()
    }

    fn packed(&self, name: &str) -> Option<&TensorInfo> {
        self.index.info(&format!("{name}.zst"))
    }

    fn stored(&self, entry: &TensorInfo) -> Result<Cow<'_, [u8]>> {
        let (start, end) = entry.data_offsets;
        Ok(self.store.read(self.origin + start..self.origin + end)?)
    }

    /// What [`super::Writer::bytes`] wrote.
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        Ok(self.stored(self.index.info(name).ok_or_else(|| self.inconsistent(name))?)?.into_owned())
    }

    pub fn header<T: DeserializeOwned>(&self) -> Result<T> {
        self.json("header")
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.array::<u8>(name)?).map_err(|_| self.inconsistent(name))
    }

    pub fn array<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        if let Some(entry) = self.packed(name) {
            let packed = self.stored(entry)?;
            let bytes = claimed_len(&packed).unwrap_or(0).saturating_mul(size_of::<T>());
            if bytes > SURELY_FITS {
                let fits = Runtime::default().check_memory(bytes as u64, "opening it", "or it is damaged");
                fits.map_err(|error| self.kind.refuse(error))?;
            }
            return unpack(&packed).ok_or_else(|| self.inconsistent(name));
        }
        let entry = self.index.info(name).filter(|entry| entry.dtype == T::TYPE);
        Ok(bytemuck::pod_collect_to_vec(&self.stored(entry.ok_or_else(|| self.inconsistent(name))?)?))
    }

    /// Numbers that are finite and not negative.
    pub fn amounts(&self, name: &str, len: usize) -> Result<Vec<f32>> {
        let values: Vec<f32> = self.array(name)?;
        let are_amounts = values.iter().fold(true, |all, value| all & (0.0..=f32::MAX).contains(value));
        self.require(name, values.len() == len && are_amounts)?;
        Ok(values)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        let values = self.amounts(name, rows.saturating_mul(columns))?;
        let mut matrix = Matrix::zeros(rows, columns);
        (0..rows).for_each(|row| matrix.values_mut(row).copy_from_slice(&values[row * columns..][..columns]));
        Ok(matrix)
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

/// The index, if it covers the rest of the file exactly, and where it ends. The library checks its entries.
fn read_index(store: &Store) -> Option<(Metadata, usize)> {
    let part = |start: usize, length: usize| {
        let end = start.checked_add(length).filter(|&end| end <= store.len())?;
        store.read(start..end).ok()
    };
    let start = ENVELOPE + size_of::<u64>();
    let length =
        usize::try_from(bytemuck::pod_read_unaligned::<u64>(&part(ENVELOPE, size_of::<u64>())?)).ok()?;
    let index: Metadata = serde_json::from_slice(&part(start, length)?).ok()?;
    (index.data_len() == store.len() - start - length).then_some((index, start + length))
}
