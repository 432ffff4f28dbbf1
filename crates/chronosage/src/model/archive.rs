//! The container of model files: a checked envelope around named arrays and one JSON header.
//!
//! ```text
//! 16 bytes magic · u32 format · u32 CRC-32 of the payload · u64 length of the payload · payload (safetensors)
//! ```

use std::borrow::Cow;
use std::io::Write;

use bytemuck::Pod;
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::math::{Matrix, SparseRows};
use crate::strings::Strings;

const ENVELOPE: usize = 32;
const _: () = assert!(cfg!(target_endian = "little"), "arrays are written as they lie in memory");

/// A kind of file.
#[derive(Clone, Copy)]
pub struct Kind {
    pub magic: &'static [u8; 16],
    pub format: u32,
    pub name: &'static str,
}

impl Kind {
    pub fn refuse(self, problem: impl std::fmt::Display) -> Error {
        Error::ModelFile { file: None, problem: problem.to_string() }
    }

    pub fn damaged(self, detail: &str) -> Error {
        self.refuse(format!("the {} file is damaged ({detail}); copy it or make it again", self.name))
    }
}

/// A number that can be stored.
pub trait Element: Pod {
    const TYPE: Dtype;
}

macro_rules! elements {
    ($($number:ty: $stored:ident),*) => {$(impl Element for $number { const TYPE: Dtype = Dtype::$stored; })*};
}
elements!(u8: U8, u16: U16, u32: U32, u64: U64, f32: F32, f64: F64);

struct Array<'a> {
    element: Dtype,
    bytes: Cow<'a, [u8]>,
}

#[derive(Default)]
pub struct Writer<'a> {
    arrays: Vec<(String, Array<'a>)>,
}

impl<'a> Writer<'a> {
    pub fn new(header: &impl Serialize) -> Self {
        let mut writer = Self::default();
        writer.owned("header", &serde_json::to_vec(header).expect("a header has only plain values"));
        writer
    }

    pub fn array<T: Element>(&mut self, name: &str, values: &'a [T]) {
        let bytes = Cow::Borrowed(bytemuck::cast_slice(values));
        self.arrays.push((name.into(), Array { element: T::TYPE, bytes }));
    }

    pub fn owned<T: Element>(&mut self, name: &str, values: &[T]) {
        let bytes = Cow::Owned(bytemuck::cast_slice(values).to_vec());
        self.arrays.push((name.into(), Array { element: T::TYPE, bytes }));
    }

    pub fn matrix(&mut self, name: &str, matrix: &Matrix) {
        self.owned(name, &(0..matrix.rows()).map(|row| matrix.values(row)).collect::<Vec<_>>().concat());
    }

    pub fn sparse(&mut self, name: &str, table: &'a SparseRows) {
        let (starts, columns, values) = table.parts();
        self.array(&format!("{name}.starts"), starts);
        self.array(&format!("{name}.columns"), columns);
        self.array(&format!("{name}.values"), values);
    }

    pub fn strings(&mut self, name: &str, strings: &'a Strings) {
        self.array(&format!("{name}.text"), strings.parts().0.as_bytes());
        self.array(&format!("{name}.ends"), strings.parts().1);
    }

    pub fn into_bytes(self, kind: Kind) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.arrays.iter().map(|array| array.1.bytes.len() + 128).sum());
        self.write(kind, &mut bytes).expect("memory can always be written");
        bytes
    }

    /// Writes the arrays from where they lie: the library would first copy them all.
    pub fn write(mut self, kind: Kind, out: &mut dyn Write) -> Result<()> {
        // The widest elements come first, which keeps every array aligned.
        self.arrays.sort_by(|a, b| b.1.element.cmp(&a.1.element).then(a.0.cmp(&b.0)));
        let mut end = 0;
        let entry = |(name, array): &(String, Array)| {
            end += array.bytes.len();
            (
                name.clone(),
                TensorInfo {
                    dtype: array.element,
                    shape: vec![8 * array.bytes.len() / array.element.bitsize()],
                    data_offsets: (end - array.bytes.len(), end),
                },
            )
        };
        let index = Metadata::new(None, self.arrays.iter().map(entry).collect())
            .expect("the shapes are the arrays' own");
        let mut index = serde_json::to_vec(&index).expect("an index has only plain values");
        index.resize(index.len().next_multiple_of(8), b' ');
        let index_length = (index.len() as u64).to_le_bytes();
        let payload =
            || [&index_length[..], &index].into_iter().chain(self.arrays.iter().map(|array| &*array.1.bytes));
        let (mut sum, length) = (crc32fast::Hasher::new(), payload().map(<[u8]>::len).sum::<usize>() as u64);
        payload().for_each(|bytes| sum.update(bytes));
        out.write_all(
            &[
                &kind.magic[..],
                &kind.format.to_le_bytes(),
                &sum.finalize().to_le_bytes(),
                &length.to_le_bytes(),
            ]
            .concat(),
        )?;
        Ok(payload().try_for_each(|bytes| out.write_all(bytes))?)
    }
}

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
        let (format, sum): (u32, u32) =
            (bytemuck::pod_read_unaligned(&bytes[16..20]), bytemuck::pod_read_unaligned(&bytes[20..24]));
        let (length, payload): (u64, _) =
            (bytemuck::pod_read_unaligned(&bytes[24..ENVELOPE]), &bytes[ENVELOPE..]);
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
        self.arrays.tensor(name).is_ok()
    }

    pub fn header<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.array::<u8>("header")?).map_err(|_| self.inconsistent("header"))
    }

    pub fn array<T: Element>(&self, name: &str) -> Result<Vec<T>> {
        let array = self.arrays.tensor(name).ok().filter(|array| array.dtype() == T::TYPE);
        Ok(bytemuck::pod_collect_to_vec(array.ok_or_else(|| self.inconsistent(name))?.data()))
    }

    /// Numbers that are finite and not negative.
    pub fn amounts(&self, name: &str, len: usize) -> Result<Vec<f32>> {
        let values: Vec<f32> = self.array(name)?;
        self.require(
            name,
            values.len() == len && values.iter().all(|value| (0.0..=f32::MAX).contains(value)),
        )?;
        Ok(values)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        let values = self.amounts(name, rows.saturating_mul(columns))?;
        Ok(Matrix::from_fn(rows, columns, |row, column| values[row * columns + column]))
    }

    pub fn sparse(&self, name: &str, rows: usize, columns: usize) -> Result<SparseRows> {
        let [starts, indices, values] = ["starts", "columns", "values"].map(|part| format!("{name}.{part}"));
        SparseRows::from_parts(
            self.array(&starts)?,
            self.array(&indices)?,
            self.array(&values)?,
            (rows, columns),
        )
        .ok_or_else(|| self.inconsistent(name))
    }

    pub fn strings(&self, name: &str) -> Result<Strings> {
        let (text, ends) =
            (String::from_utf8(self.array(&format!("{name}.text"))?), self.array(&format!("{name}.ends"))?);
        text.ok().and_then(|text| Strings::from_parts(text, ends)).ok_or_else(|| self.inconsistent(name))
    }
}
