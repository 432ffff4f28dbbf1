//! The word probabilities as dense arrays, one period at a time.

use std::io::{self, Write};
use std::path::Path;

use fearless_simd::Level;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::array::Array;
use super::fitted::Model;
use crate::corpus::Slot;
use crate::error::{Error, Result};
use crate::math::blocks::{flat, zeros};
use crate::math::dispatch;
use crate::output::FileKind;

impl Model {
    /// Topics x words: the probabilities in a period, by its place in [`Model::period_labels`], or for `None` over
    /// all time.
    pub fn word_probabilities(&self, period: Option<usize>) -> Result<Array> {
        let periods = self.grid().periods();
        let values = match period {
            None => self.overall_probabilities(),
            Some(period) if period < periods => self.probabilities_in(self.slot(period)),
            Some(period) => {
                return Err(Error::Setting(format!(
                    "there is no period {period}; the model has {periods}, from 0"
                )));
            }
        };
        Ok(Array::new(self.factors.words(), values))
    }

    fn overall_probabilities(&self) -> Vec<f32> {
        let overall = self.overall();
        let column = |topic: usize| (0..overall.rows()).map(move |word| overall.values(word)[topic]);
        (0..self.topic_count()).flat_map(column).collect()
    }

    fn probabilities_in(&self, slot: Slot) -> Vec<f32> {
        let words = self.factors.words();
        let mut table = vec![0.0; self.topic_count() * words];
        let mut row = zeros(self.topic_count());
        dispatch!(Level::new(), simd => for word in 0..words {
            self.factors.gather(simd, slot.into(), word, &mut row);
            let shared = self.factors.shared(slot, word);
            let column = table[word..].iter_mut().step_by(words);
            column.zip(flat(&row)).for_each(|(cell, value)| *cell = value * shared);
        });
        table
    }

    /// Writes NumPy's `.npz`: `phi` (periods x topics x words, or topics x words without time terms),
    /// `vocabulary` and `periods`.
    pub fn export(&self, path: impl AsRef<Path>) -> Result<()> {
        FileKind::Export.write(path.as_ref(), |out| Ok(self.write_npz(out)?))
    }

    fn write_npz(&self, out: &mut dyn Write) -> io::Result<()> {
        let options =
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        let mut archive = ZipWriter::new_stream(out);
        archive.start_file("vocabulary.npy", options)?;
        write_strings(&mut archive, &self.vocabulary().collect::<Vec<_>>())?;
        archive.start_file("periods.npy", options)?;
        write_strings(&mut archive, &self.period_labels().iter().map(String::as_str).collect::<Vec<_>>())?;

        archive.start_file("phi.npy", options)?;
        let shape = [self.grid().periods(), self.topic_count(), self.factors.words()];
        let shape = if self.has_time_terms() { &shape[..] } else { &shape[1..] };
        write_header(&mut archive, "<f4", shape)?;
        if self.has_time_terms() {
            for slot in self.grid().dated().iter() {
                archive.write_all(bytemuck::cast_slice(&self.probabilities_in(slot)))?;
            }
        } else {
            archive.write_all(bytemuck::cast_slice(&self.overall_probabilities()))?;
        }
        archive.finish()?;
        Ok(())
    }
}

/// That of an `.npy` file of version 1.0.
fn write_header(out: &mut impl Write, element: &str, shape: &[usize]) -> io::Result<()> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    const ALIGNMENT: usize = 64;
    let sizes: Vec<String> = shape.iter().map(usize::to_string).collect();
    let fields =
        format!("{{'descr': '{element}', 'fortran_order': False, 'shape': ({},)}}", sizes.join(", "));
    let start = MAGIC.len() + size_of::<u16>();
    let length = (start + fields.len() + 1).next_multiple_of(ALIGNMENT) - start;
    out.write_all(MAGIC)?;
    out.write_all(&(length as u16).to_le_bytes())?;
    writeln!(out, "{fields:0$}", length - 1)
}

/// In UTF-32, and padded with zeros to the longest.
fn write_strings(out: &mut impl Write, strings: &[&str]) -> io::Result<()> {
    let longest = strings.iter().map(|string| string.chars().count()).fold(1, usize::max);
    write_header(out, &format!("<U{longest}"), &[strings.len()])?;
    for string in strings {
        let letters = string.chars().map(u32::from).chain(std::iter::repeat(0)).take(longest);
        out.write_all(&Vec::from_iter(letters.flat_map(u32::to_le_bytes)))?;
    }
    Ok(())
}
