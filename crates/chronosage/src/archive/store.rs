//! Where an archive's bytes lie. A file is read a part at a time, and never held whole.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Result, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// Stays in the cache between reading and summing.
const SUMMED_BYTES: usize = 256 << 10;

pub enum Store<'a> {
    Memory(Cow<'a, [u8]>),
    File { file: Mutex<File>, len: usize },
}

impl Store<'_> {
    pub fn of_file(file: File) -> Result<Self> {
        let len = file.metadata()?.len() as usize;
        Ok(Self::File { file: Mutex::new(file), len })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::File { len, .. } => *len,
        }
    }

    /// The range must lie within it.
    pub fn read(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Memory(bytes) => Ok(Cow::Borrowed(&bytes[range])),
            Self::File { file, .. } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                let mut bytes = vec![0; range.len()];
                file.seek(SeekFrom::Start(range.start as u64))?;
                file.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }

    /// The CRC-32 of all from this byte on.
    pub fn checksum(&self, first: usize) -> Result<u32> {
        let mut sum = crc32fast::Hasher::new();
        for start in (first..self.len()).step_by(SUMMED_BYTES) {
            sum.update(&self.read(start..self.len().min(start + SUMMED_BYTES))?);
        }
        Ok(sum.finalize())
    }
}
