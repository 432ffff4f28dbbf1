//! A model to bytes and back. Nothing in a file is trusted until its shape has been checked.

use std::fs::File;
use std::path::Path;
use std::sync::OnceLock;

use super::by_level::ByLevel;
use super::factors::Factors;
use super::fitted::Model;
use super::migrate;
use super::ranking::Profiles;
use super::rows::Rows;
use crate::archive::{Kind, Reader, Writer};
use crate::counts::{Cooccurrence, KeptCounts};
use crate::error::{Error, Result};
use crate::findings::Findings;
use crate::history::Clues;
use crate::math::SparseRows;
use crate::output::FileKind;
use crate::runtime::Runtime;

const MODEL: Kind = Kind { magic: b"chronosage model", format: Model::FORMAT, name: "model" };

/// How much of a file is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parts {
    All,
    /// Most of a large model is what it keeps of each row, and few tables need that.
    #[cfg(feature = "cli")]
    WithoutRows,
}

impl Model {
    /// The version of the file format that this crate writes.
    pub const FORMAT: u32 = 2;

    /// Writes the model file. It replaces only another model, and only once it is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        FileKind::Model.write(path.as_ref(), |out| self.writer().write(MODEL, out))
    }

    /// Opens a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_parts(path.as_ref(), Parts::All)
    }

    pub(crate) fn load_parts(path: &Path, parts: Parts) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        let model = Reader::of_file(MODEL, file).and_then(|reader| Self::read(&reader, parts));
        model.map_err(|error| error.in_file(path))
    }

    /// The bytes of the model file. They depend on the input, the settings and the version, and on nothing else.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.writer().into_bytes(MODEL)
    }

    fn writer(&self) -> Writer<'_> {
        let mut writer = Writer::packing(&self.header);
        writer.strings("vocabulary", &self.vocabulary);
        writer.array("word_counts", &self.word_counts);
        writer.array("rare_words", &self.rare_words);
        self.factors.write(&mut writer);
        writer.array("background", &self.background);
        writer.matrix("sizes", &self.sizes);
        writer.matrix("written_sizes", &self.written_sizes);
        writer.sparse("repeats", &self.repeats);
        writer.sparse("cells", &self.cells);
        self.findings.write(&mut writer);
        self.by_level.iter().for_each(|by_level| by_level.write(&mut writer));
        writer.json("clues", &self.clues);
        self.cooccurrence.write(&mut writer);
        if let Some(KeptCounts(bytes)) = &self.counts {
            writer.bytes("counts", bytes);
        }
        writer.array("keys", &self.keys);
        if let Some(rows) = &self.rows {
            rows.write(&mut writer);
        }
        writer
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(&Reader::open(MODEL, bytes)?, Parts::All)
    }

    fn read(reader: &Reader, parts: Parts) -> Result<Self> {
        let wants_rows = parts == Parts::All;
        let header = migrate::header(reader)?;
        let vocabulary = reader.strings("vocabulary")?;
        let words = vocabulary.len();
        reader.require("header", header.is_consistent(words) && words > 0)?;
        let grid = header.grid();
        let word_counts: Vec<u32> = reader.array("word_counts")?;
        reader.require("word_counts", word_counts.len() == words && !word_counts.contains(&0))?;
        let by_slot = |name| reader.matrix(name, grid.all().len(), grid.topics());
        let sizes = by_slot("sizes")?;
        let is_first = reader.format == 1;
        let written_sizes = if is_first { sizes.clone() } else { by_slot("written_sizes")? };
        let repeats = if is_first {
            SparseRows::empty(words)
        } else {
            reader.sparse("repeats", words, grid.all().len())?
        };
        let first_shares = is_first.then(|| migrate::shares(&sizes, &header));
        // Unpacking takes longer than reading, and the factors are about half of it.
        let (factors, (cells, findings, rows)) = Runtime::default().threads(2).install(|| {
            let read_the_rest = || {
                let cells = reader.sparse("cells", words, grid.cells(grid.all()).len())?;
                let findings = Findings::read(reader, words, grid, first_shares)?;
                let rows = if wants_rows {
                    Rows::read(reader, header.outline.census.documents, grid)?
                } else {
                    None
                };
                Ok::<_, Error>((cells, findings, rows))
            };
            let (factors, rest) = rayon::join(|| Factors::read(reader, words, grid), read_the_rest);
            Ok((factors?, rest?))
        })?;
        reader.require("header", reader.has("strata.counts") == (grid.levels() > 1))?;
        let clues: Clues = if is_first { Clues::default() } else { reader.json("clues")? };
        reader.require("clues", clues.is_consistent(words, grid))?;
        let rare_words = match is_first {
            true => migrate::rare_words(&header.outline, &word_counts, &findings.dispersion),
            false => reader.array("rare_words")?,
        };
        reader.require("rare_words", rare_words.iter().all(|&word| (word as usize) < words))?;
        let background = reader.amounts("background", words)?;
        let overall = OnceLock::new();
        let cooccurrence = if is_first {
            let overall = overall.get_or_init(|| factors.overall(&sizes));
            let settings = &header.settings;
            let base = &factors.base;
            let profiles =
                Profiles { overall, base, background: &background, word_counts: &word_counts, settings };
            migrate::cooccurrence(reader, profiles)?
        } else {
            Cooccurrence::read(reader, grid.topics(), words)?
        };
        let keys = if wants_rows && reader.has("keys") { reader.array("keys")? } else { Vec::new() };
        let is_by_row = rows.as_ref().is_none_or(|rows| header.format == 1 || rows.slots.len() == keys.len());
        reader.require("keys", is_by_row)?;
        Ok(Self {
            counts: reader.has("counts").then(|| reader.bytes("counts").map(KeptCounts)).transpose()?,
            by_level: ByLevel::read(reader, words, grid)?,
            header,
            vocabulary,
            word_counts,
            rare_words,
            factors,
            background,
            sizes,
            written_sizes,
            repeats,
            cells,
            findings,
            clues,
            cooccurrence,
            rows,
            keys,
            overall,
            lexicon: OnceLock::new(),
            word_slots: OnceLock::new(),
        })
    }
}
