//! The word probabilities as dense arrays, one period at a time.

use std::io::{self, Write};
use std::path::Path;

use fearless_simd::{Level, dispatch};
use npyz::{DType, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Model;
use super::factors::factor;
use crate::error::Result;
use crate::math::blocks::{flat, zeros};
use crate::output::FileKind;

impl Model {
    /// Topics x words, row after row: the probabilities in a period or, for `None`, over all time.
    ///
    /// # Panics
    /// If there is no such period.
    pub fn word_probabilities(&self, period: Option<usize>) -> Vec<f32> {
        let (factors, words) = (&self.factors, self.factors.words());
        let Some(slot) = period else {
            return (0..factors.topics())
                .flat_map(|topic| (0..words).map(move |word| self.overall().values(word)[topic]))
                .collect();
        };
        assert!(slot < factors.periods(), "the model has no period {slot}");
        let (mut table, mut row) = (vec![0.0; factors.topics() * words], zeros(factors.topics()));
        dispatch!(Level::new(), simd => for word in 0..words {
            factors.gather(simd, slot, word, &mut row);
            let shared = factor(factors.period.row(word), slot);
            table[word..].iter_mut().step_by(words).zip(flat(&row)).for_each(|(cell, value)| *cell = value * shared);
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
        let shape =
            [self.factors.periods(), self.topic_count(), self.factors.words()].map(|size| size as u64);
        let (shape, slices) = match self.has_time_terms() {
            true => (&shape[..], (0..self.factors.periods()).map(Some).collect()),
            false => (&shape[1..], vec![None]),
        };
        WriteOptions::new_header_only()
            .dtype(element("<f4"))
            .shape(shape)
            .writer(&mut archive)
            .write_header_only()?;
        for period in slices {
            archive.write_all(bytemuck::cast_slice(&self.word_probabilities(period)))?;
        }
        archive.finish()?;
        Ok(())
    }
}

fn element(code: &str) -> DType {
    DType::Plain(code.parse().expect("the code is NumPy's"))
}

fn write_strings(out: &mut impl Write, strings: &[&str]) -> io::Result<()> {
    let longest = strings.iter().map(|string| string.chars().count()).fold(1, usize::max);
    let options =
        WriteOptions::<str>::new().dtype(element(&format!("<U{longest}"))).shape(&[strings.len() as u64]);
    let mut writer = options.writer(out).begin_nd()?;
    strings.iter().try_for_each(|string| writer.push(string))?;
    writer.finish()
}
