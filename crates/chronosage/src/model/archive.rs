//! The container of model files: a checked envelope around named arrays and one JSON header.
//!
//! ```text
//! 16 bytes magic · u32 format · u32 CRC-32 of the payload · u64 length of the payload · payload (safetensors)
//! ```

use std::borrow::Cow;
use std::io::Write;

use bytemuck::Pod;
use safetensors::{Dtype, SafeTensors, View};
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
    shape: [usize; 1],
    bytes: Cow<'a, [u8]>,
}

impl View for Array<'_> {
    fn dtype(&self) -> Dtype {
        self.element
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.bytes)
    }

    fn data_len(&self) -> usize {
        self.bytes.len()
    }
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
        self.arrays.push((name.into(), Array { element: T::TYPE, shape: [values.len()], bytes }));
    }

    pub fn owned<T: Element>(&mut self, name: &str, values: &[T]) {
        let bytes = Cow::Owned(bytemuck::cast_slice(values).to_vec());
        self.arrays.push((name.into(), Array { element: T::TYPE, shape: [values.len()], bytes }));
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
        let mut bytes = Vec::new();
        self.write(kind, &mut bytes).expect("memory can always be written");
        bytes
    }

    pub fn write(self, kind: Kind, out: &mut dyn Write) -> Result<()> {
        let payload = safetensors::serialize(self.arrays, None).expect("the shapes are the arrays' own");
        let (format, sum, length) = (kind.format, crc32fast::hash(&payload), payload.len() as u64);
        out.write_all(
            &[&kind.magic[..], &format.to_le_bytes(), &sum.to_le_bytes(), &length.to_le_bytes()].concat(),
        )?;
        Ok(out.write_all(&payload)?)
    }
}

/// Gives out only arrays of the shape asked for, with finite values.
pub struct Reader<'a> {
    kind: Kind,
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
            arrays: SafeTensors::deserialize(payload)
                .map_err(|_| kind.damaged("its index cannot be read"))?,
        })
    }

    pub fn require(&self, name: &str, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.inconsistent(name)) }
    }

    fn inconsistent(&self, name: &str) -> Error {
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
