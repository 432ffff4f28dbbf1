//! Whether the words of a list are found together.
//!
//! ```text
//! PMI = ln( R · R[i,j] / (R[i] · R[j]) )        NPMI = PMI / −ln( R[i,j] / R )        R counts documents
//! ```
//!
//! A pair that never meets has the lowest value: −∞, and −1. A pair with a word that the reference lacks has none.

use crate::conveyor::PerThread;
use crate::corpus::{Encoded, Encoding};
use crate::counts::{Cooccurrence, Lists};
use crate::error::{Error, Result};
use crate::math::scalar::ln;
use crate::read::Texts;
use crate::runtime::Runtime;

/// The scores of some lists, over all their pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coherence {
    /// None if no pair was scored, or if half of them never meet.
    pub pmi_median: Option<f32>,
    pub npmi_mean: Option<f32>,
    /// The share of the pairs that were scored, and the share of those that meet.
    pub coverage: f32,
    pub met: Option<f32>,
}

impl Coherence {
    pub fn new(found: &Cooccurrence, lists: impl Iterator<Item = usize>) -> Self {
        let documents = found.documents as f64;
        let mut pairs = 0;
        let score = |[first, second, both]: [f64; 3]| {
            let pmi = ln(documents * both / (first * second));
            // Words that are in every document say nothing about each other.
            (pmi, if both == 0.0 { -1.0 } else { pmi / ln(documents / both).max(f64::MIN_POSITIVE) })
        };
        let counts = lists
            .flat_map(|list| found.pairs(list))
            .inspect(|_| pairs += 1)
            .filter(|counts| counts[0] > 0 && counts[1] > 0);
        let (mut pmi, npmi): (Vec<f64>, Vec<f64>) =
            counts.map(|counts| score(counts.map(|count| count as f64))).unzip();
        pmi.sort_by(f64::total_cmp);
        let scored = pmi.len();
        let finite = |value: f64| Some(value as f32).filter(|value| value.is_finite());
        Self {
            pmi_median: pmi.get(scored / 2).and_then(|upper| finite((pmi[(scored - 1) / 2] + upper) / 2.0)),
            npmi_mean: finite(npmi.iter().sum::<f64>() / scored as f64),
            coverage: scored as f32 / pairs.max(1) as f32,
            met: finite(pmi.iter().filter(|pmi| pmi.is_finite()).count() as f64 / scored as f64),
        }
    }

    /// Why a figure is missing or should not be trusted.
    pub fn caveat(&self) -> Option<String> {
        let percent = |share: f32| format!("{:.0}%", 100.0 * share);
        match (self.met, self.pmi_median) {
            (None, _) => Some("No pair could be scored: the reference lacks the topics' words.".into()),
            (Some(met), None) => Some(format!(
                "There is no median PMI: only {} of the scored pairs ever meet in a document. Use a larger or closer reference.",
                percent(met)
            )),
            _ if self.coverage < 0.5 => Some(format!(
                "Only {} of the pairs were scored: the reference lacks many of the topics' words.",
                percent(self.coverage)
            )),
            _ => None,
        }
    }
}

/// Counts the lists in a reference, in one pass. A blank row is not a document.
pub fn count(lists: &Lists, encoding: Encoding, reference: Texts, runtime: &Runtime) -> Result<Cooccurrence> {
    let found = runtime.install(|| {
        let counters = PerThread::new(|| lists.counter());
        let count_batch = |batch: &Encoded| {
            let documents = batch
                .words
                .rows()
                .zip(&batch.sources)
                .filter(|entry| !batch.rows.texts.get(*entry.1 as usize).trim().is_empty());
            counters.with(|_, counter| documents.for_each(|(words, _)| counter.add(words)));
        };
        encoding.undated().stream(reference, runtime, count_batch, |_, ()| Ok(()))?;
        Ok(counters.into_values().map(|counter| counter.found).reduce(Cooccurrence::merge))
    })?;
    found
        .filter(|found| found.documents > 0)
        .ok_or_else(|| Error::Corpus("the reference is empty: it has no row with text".into()))
}

/// The share of the listed words that are distinct.
pub fn diversity(lists: &[Vec<usize>]) -> Option<f32> {
    let words = lists.concat();
    (!words.is_empty())
        .then(|| words.iter().collect::<foldhash::HashSet<_>>().len() as f32 / words.len() as f32)
}

pub fn shared_words(left: &[usize], right: &[usize]) -> usize {
    left.iter().filter(|word| right.contains(word)).count()
}
