//! A model to bytes and back. Nothing in a file is trusted until its shape has been checked.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::archive::{Kind, Reader, Writer};
use super::cooccurrence::{Cooccurrence, LIST_COUNTS, LIST_WORDS};
use super::factors::Factors;
use super::{Change, DIRECTIONS, Header, History, Model, Rows};
use crate::error::{Error, Result};
use crate::output::FileKind;

const MODEL: Kind = Kind { magic: b"chronosage model", format: Model::FORMAT, name: "model" };

impl Model {
    /// The version of the file format that this crate writes.
    pub const FORMAT: u32 = 2;

    /// Writes the model file. It replaces only another model, and only once it is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        FileKind::Model.write(path.as_ref(), |out| self.writer().write(MODEL, out))
    }

    /// Opens a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let mut file = File::open(path).map_err(Error::io(path))?;
        Read::by_ref(&mut file).take(64).read_to_end(&mut bytes).map_err(Error::io(path))?;
        Reader::check_start(MODEL, &bytes).map_err(|error| error.in_file(path))?;
        file.read_to_end(&mut bytes).map_err(Error::io(path))?;
        Self::from_bytes(&bytes).map_err(|error| error.in_file(path))
    }

    /// The bytes of the model file. They depend on the input, the settings and the version, and on nothing else.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.writer().into_bytes(MODEL)
    }

    fn writer(&self) -> Writer<'_> {
        let (mut writer, history) = (Writer::new(&self.header), &self.history);
        writer.strings("vocabulary", &self.vocabulary);
        writer.array("word_counts", &self.word_counts);
        self.factors.write(&mut writer);
        writer.array("background", &self.background);
        writer.matrix("sizes", &self.sizes);
        writer.sparse("cells", &history.cells);
        writer.array("dispersion", &history.dispersion);
        writer.matrix("share_low", &history.share_low);
        writer.matrix("share_high", &history.share_high);
        writer.sparse("timeline", &history.timeline);
        writer.sparse("period_words", &history.period_words);
        writer.array::<u32>("changes", bytemuck::cast_slice(&history.changes));
        self.cooccurrence.write(&mut writer);
        if let Some(rows) = &self.rows {
            writer.strings("rows.ids", &rows.ids);
            writer.array("rows.slots", &rows.slots);
            writer.array("rows.lengths", &rows.lengths);
            writer.sparse("rows.shares", &rows.shares);
        }
        writer
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::open(MODEL, bytes)?;
        let header = super::migrate::header(&reader)?;
        let vocabulary = reader.strings("vocabulary")?;
        let (words, topics, periods) = (vocabulary.len(), header.topics, header.periods.len());
        reader.require("header", header.is_consistent() && words > 0)?;
        let word_counts: Vec<u32> = reader.array("word_counts")?;
        reader.require("word_counts", word_counts.len() == words && !word_counts.contains(&0))?;
        Ok(Self {
            factors: Factors::read(&reader, words, topics, periods)?,
            background: reader.amounts("background", words)?,
            sizes: reader.matrix("sizes", periods + 1, topics)?,
            history: read_history(&reader, words, topics, periods)?,
            cooccurrence: Cooccurrence::read(&reader, topics)?,
            rows: reader.has("rows.slots").then(|| read_rows(&reader, &header, topics)).transpose()?,
            header,
            vocabulary,
            word_counts,
            derived: Default::default(),
        })
    }
}

impl Header {
    fn is_consistent(&self) -> bool {
        let by_period = [&self.census.period_documents, &self.census.period_tokens];
        self.settings.topics.is_some_and(|most| (1..=most).contains(&self.topics))
            && self.settings.check().is_ok()
            && [&self.classes, &self.names].iter().all(|names| names.is_empty() || names.len() == self.topics)
            && self.periods.is_consistent()
            && by_period.iter().all(|counts| counts.len() == self.periods.len())
    }
}

impl Factors {
    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.matrix("base", &self.base);
        writer.sparse("period", &self.period);
        writer.sparse("interaction", &self.interaction);
        writer.matrix("scale", &self.scale);
        writer.matrix("prior", &self.prior);
    }

    pub fn read(reader: &Reader, words: usize, topics: usize, periods: usize) -> Result<Self> {
        Ok(Self {
            base: reader.matrix("base", words, topics)?,
            period: reader.sparse("period", words, periods)?,
            interaction: reader.sparse("interaction", words, periods * topics)?,
            scale: reader.matrix("scale", periods + 1, topics)?,
            prior: reader.matrix("prior", periods + 1, topics)?,
        })
    }
}

fn read_history(reader: &Reader, words: usize, topics: usize, periods: usize) -> Result<History> {
    let numbers: Vec<u32> = reader.array("changes")?;
    let changes: &[Change] = bytemuck::try_cast_slice(&numbers).unwrap_or(&[]);
    let is_sound = |change: &Change| {
        let indices = [
            (change.topic, topics),
            (change.word, words),
            (change.peak, periods),
            (change.direction, DIRECTIONS.len()),
        ];
        indices.iter().all(|&(index, limit)| (index as usize) < limit)
            && [change.evidence, change.size, change.false_discovery_rate, change.count]
                .iter()
                .all(|value| value.is_finite())
    };
    reader.require(
        "changes",
        size_of_val(changes) == size_of_val(&numbers[..]) && changes.iter().all(is_sound),
    )?;
    Ok(History {
        cells: reader.sparse("cells", words, (periods + 1) * topics)?,
        dispersion: reader.amounts("dispersion", words)?,
        share_low: reader.matrix("share_low", periods, topics)?,
        share_high: reader.matrix("share_high", periods, topics)?,
        timeline: reader.sparse("timeline", periods * topics, words)?,
        period_words: reader.sparse("period_words", periods, words)?,
        changes: changes.to_vec(),
    })
}

impl Cooccurrence {
    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.owned("cooccurrence.documents", &[self.documents]);
        writer.array("cooccurrence.lengths", &self.lengths);
        writer.array("cooccurrence.counts", &self.counts);
    }

    pub fn read(reader: &Reader, topics: usize) -> Result<Self> {
        let documents = reader.array("cooccurrence.documents")?.pop().unwrap_or(0);
        let (lengths, counts): (Vec<u8>, Vec<u64>) =
            (reader.array("cooccurrence.lengths")?, reader.array("cooccurrence.counts")?);
        let is_shaped = lengths.len() == topics && counts.len() == topics * LIST_COUNTS;
        let is_bounded = lengths.iter().all(|&length| usize::from(length) <= LIST_WORDS)
            && counts.iter().all(|&count| count <= documents);
        reader.require("cooccurrence", is_shaped && is_bounded)?;
        Ok(Self { documents, lengths, counts })
    }
}

fn read_rows(reader: &Reader, header: &Header, topics: usize) -> Result<Rows> {
    let count = header.census.documents;
    let (ids, slots): (_, Vec<u32>) = (reader.strings("rows.ids")?, reader.array("rows.slots")?);
    reader.require("rows.ids", [0, count].contains(&ids.len()))?;
    reader.require(
        "rows.slots",
        slots.len() == count && slots.iter().all(|&slot| slot as usize <= header.periods.len()),
    )?;
    let lengths = reader.array("rows.lengths")?;
    reader.require("rows.lengths", lengths.len() == count)?;
    Ok(Rows { ids, slots, lengths, shares: reader.sparse("rows.shares", count, topics)? })
}
