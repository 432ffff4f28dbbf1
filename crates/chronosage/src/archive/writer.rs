//! Arrays to bytes.

use std::borrow::Cow;
use std::io::Write;

use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::Serialize;

use super::element::Element;
use super::kind::Kind;
use super::packing::pack;
use crate::error::Result;
use crate::math::{Matrix, SparseRows};
use crate::strings::Strings;

/// Room for an array's entry in the index.
const ENTRY_BYTES: usize = 128;

struct Array<'a> {
    name: String,
    element: Dtype,
    bytes: Cow<'a, [u8]>,
}

pub struct Writer<'a> {
    arrays: Vec<Array<'a>>,
    packs: bool,
}

impl<'a> Writer<'a> {
    /// For what is read soon and then thrown away.
    pub fn new(header: &impl Serialize) -> Self {
        Self::with_header(header, false)
    }

    /// For what is kept. An array that is shorter packed is stored so, with `.zst` after its name.
    pub fn packing(header: &impl Serialize) -> Self {
        Self::with_header(header, true)
    }

    fn with_header(header: &impl Serialize, packs: bool) -> Self {
        let mut writer = Self { arrays: Vec::new(), packs };
        writer.json("header", header);
        writer
    }

    pub fn json(&mut self, name: &str, value: &impl Serialize) {
        self.owned(name, &serde_json::to_vec(value).expect("these are plain values"));
    }

    /// Bytes that would gain nothing from packing.
    pub fn bytes(&mut self, name: &str, bytes: &'a [u8]) {
        self.arrays.push(Array { name: name.into(), element: Dtype::U8, bytes: bytes.into() });
    }

    pub fn array<T: Element>(&mut self, name: &str, values: &'a [T]) {
        self.push(name, values, || bytemuck::cast_slice(values).into());
    }

    pub fn owned<T: Element>(&mut self, name: &str, values: &[T]) {
        self.push(name, values, || bytemuck::cast_slice(values).to_vec().into());
    }

    fn push<T: Element>(&mut self, name: &str, values: &[T], plain: impl FnOnce() -> Cow<'a, [u8]>) {
        let packed = self.packs.then(|| pack(values));
        self.arrays.push(match packed.filter(|packed| packed.len() < size_of_val(values)) {
            Some(packed) => Array { name: format!("{name}.zst"), element: Dtype::U8, bytes: packed.into() },
            None => Array { name: name.into(), element: T::TYPE, bytes: plain() },
        });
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

    /// So that what was packed can be freed before the bytes are put together.
    pub fn into_owned(self) -> Writer<'static> {
        let own = |Array { name, element, bytes }| Array {
            name,
            element,
            bytes: Cow::Owned(Cow::into_owned(bytes)),
        };
        Writer { arrays: self.arrays.into_iter().map(own).collect(), packs: self.packs }
    }

    pub fn into_bytes(self, kind: Kind) -> Vec<u8> {
        let room = self.arrays.iter().map(|array| array.bytes.len() + ENTRY_BYTES).sum();
        let mut bytes = Vec::with_capacity(room);
        self.write(kind, &mut bytes).expect("memory can always be written");
        bytes
    }

    /// Writes the arrays from where they lie: the library would first copy them all.
    pub fn write(mut self, kind: Kind, out: &mut dyn Write) -> Result<()> {
        // The widest elements come first, which keeps every array aligned.
        self.arrays.sort_by(|a, b| b.element.cmp(&a.element).then(a.name.cmp(&b.name)));
        let index = self.index();
        let index_length = (index.len() as u64).to_le_bytes();
        let arrays = self.arrays.iter().map(|array| &*array.bytes);
        let payload: Vec<&[u8]> = [&index_length[..], &index].into_iter().chain(arrays).collect();
        let length: usize = payload.iter().map(|part| part.len()).sum();
        let mut sum = crc32fast::Hasher::new();
        payload.iter().for_each(|part| sum.update(part));
        out.write_all(kind.magic)?;
        out.write_all(&kind.format.to_le_bytes())?;
        out.write_all(&sum.finalize().to_le_bytes())?;
        out.write_all(&(length as u64).to_le_bytes())?;
        Ok(payload.iter().try_for_each(|part| out.write_all(part))?)
    }

    fn index(&self) -> Vec<u8> {
        let mut entries = Vec::new();
        let mut start = 0;
        for Array { name, element, bytes } in &self.arrays {
            let end = start + bytes.len();
            let shape = vec![8 * bytes.len() / element.bitsize()];
            entries.push((name.clone(), TensorInfo { dtype: *element, shape, data_offsets: (start, end) }));
            start = end;
        }
        let index = Metadata::new(None, entries).expect("the shapes are the arrays' own");
        let mut index = serde_json::to_vec(&index).expect("an index has only plain values");
        index.resize(index.len().next_multiple_of(8), b' ');
        index
    }
}
