//! Records to a corpus: a vocabulary, periods, and each row's word counts.

mod builder;
mod census;
mod chunk;
mod dating;
mod encoder;
mod hold_out;
mod label_order;
mod languages;
mod lexicon;
mod periods;
mod phrases;
mod preparation;
mod range;
mod strays;
mod summary;
mod survey;
mod vocabulary;

use std::path::{Path, PathBuf};

pub use self::builder::label_key;
pub use self::census::Census;
pub use self::encoder::{Encoded, Encoding};
pub use self::lexicon::Lexicon;
pub use self::periods::{Period, Periods};
pub use self::preparation::Preparation;
pub use self::summary::{Facts, thin_periods};
pub use self::survey::{date_survey, settle_dates, survey_dates};
pub use self::vocabulary::{set_limits, word_uses};
use crate::error::Result;
use crate::math::{SparseRow, SparseRows};
use crate::read::{Input, Record, Texts};
use crate::runtime::Runtime;
use crate::strings::Strings;
use crate::text::Pipeline;

/// Texts ready to be fitted. One corpus can serve many fits.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) input: Input,
    /// As given, with every default filled in.
    pub(crate) preparation: Preparation,
    pub(crate) pipeline: Pipeline,
    pub(crate) periods: Periods,
    pub(crate) census: Census,
    /// By falling frequency.
    pub(crate) vocabulary: Strings,
    pub(crate) word_counts: Vec<u32>,
    /// Rows x words. Here and in the fit a row is a passage, if the texts were split.
    pub(crate) bags: SparseRows,
    /// Each row's period; for a row with none, the number of periods.
    pub(crate) slots: Vec<u32>,
    /// Each row's unit of evidence: its group, or else a number of its own.
    pub(crate) units: Vec<u32>,
    /// Each row's class among `classes`; empty if there are none.
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) classes: Vec<String>,
    /// Each row's input row.
    pub(crate) sources: Vec<u32>,
    /// By input row; empty if none has an id.
    pub(crate) ids: Strings,
    pub(crate) columns: Vec<String>,
    /// What was done with the input that a user would not assume.
    pub(crate) notes: Vec<String>,
    pub(crate) has_picked_columns: bool,
}

impl Corpus {
    /// Reads files and folders, one after the other.
    pub fn read(
        paths: &[impl AsRef<Path>],
        input: &Input,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self::new(Texts::files(&paths, input), preparation, runtime)
    }

    /// Takes records from memory.
    ///
    /// ```
    /// use chronosage::{Corpus, Preparation, Record, Runtime};
    ///
    /// let rows = [("The telegraph reached the coast", "1861"), ("The internet reached the school", "1863")];
    /// let records = rows.map(|(text, date)| Record { text, date, ..Record::default() });
    /// let corpus = Corpus::from_records(records, &Preparation::default(), &Runtime::default())?;
    /// assert_eq!(corpus.periods(), ["1861", "1862", "1863"]);
    /// assert_eq!(corpus.census().words, 5);
    /// # Ok::<(), chronosage::Error>(())
    /// ```
    pub fn from_records<'a>(
        records: impl IntoIterator<Item = Record<'a>>,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        Self::new(Texts::records(&Vec::from_iter(records)), preparation, runtime)
    }

    /// Reads any texts.
    pub fn new(texts: Texts, preparation: &Preparation, runtime: &Runtime) -> Result<Self> {
        preparation.check()?;
        runtime.install(|| builder::build(texts, preparation, runtime))
    }

    /// Counts of rows, tokens and words.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// The periods' labels, in order; none if no row has a date.
    pub fn periods(&self) -> &[String] {
        &self.periods.labels
    }

    /// The settings as they were applied, with `auto` and the defaults worked out.
    pub fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// The passages of each input row.
    pub(crate) fn input_rows(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = 0;
        self.sources.chunk_by(|a, b| a == b).map(move |passages| {
            end += passages.len();
            end - passages.len()..end
        })
    }

    /// The same for texts with the same words in the same rows.
    pub(crate) fn fingerprint(&self) -> u32 {
        let mut sum = Fingerprint::default();
        self.bags
            .iter()
            .zip(&self.sources)
            .zip(&self.slots)
            .for_each(|((bag, &row), &slot)| sum.add(row as usize, slot, bag));
        sum.0
    }

    /// The rows that have a word.
    pub(crate) fn usable_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.bags.rows()).filter(|&row| !self.bags.row(row).is_empty())
    }
}

/// A checksum of rows' words and periods, whatever the batches that they come in.
#[derive(Default)]
pub struct Fingerprint(pub u32);

impl Fingerprint {
    pub fn add(&mut self, row: usize, slot: u32, bag: SparseRow) {
        let mix = |sum: u64, (word, count): (usize, f32)| {
            (sum ^ (word as u64) << 24 ^ count as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        if !bag.is_empty() {
            self.0 = self.0.wrapping_add(bag.iter().fold(mix(1, (row, slot as f32)), mix) as u32);
        }
    }
}
