//! What text that is added to a model must follow: its words, periods, levels and groups, which it can only extend.

use foldhash::HashMap;

use super::basis::Basis;
use super::categories::Categories;
use super::chunk::Chunk;
use super::collected::Collected;
use super::dating::Dating;
use super::grouping::Layout;
use super::outline::{Addition, Outline};
use super::row_keys::{Seen, as_left_out, is_taken};
use super::selection::no_words;
use crate::error::{Error, Result, quoted};
use crate::read::{Dates, Input, Needs, find_column};
use crate::strings::Strings;

#[derive(Clone, Copy)]
pub struct Precedent<'a> {
    pub outline: &'a Outline,
    pub vocabulary: &'a Strings,
    pub word_counts: &'a [u32],
    pub keys: &'a [u64],
    pub topics: usize,
}

impl<'a> Precedent<'a> {
    pub fn needs(self) -> Needs<'a> {
        let needs = self.outline.needs();
        let dates = if needs.dates == Dates::Ignored { Dates::Ignored } else { Dates::Required };
        Needs { dates, wished: self.outline.group_column(), ..needs }
    }

    /// Refuses texts that must be a mistake. Records in memory have no column to be missed.
    pub fn check(self, chunks: &[Chunk], dating: &Dating) -> Result<()> {
        if chunks.iter().all(|chunk| chunk.tokens() == 0) {
            return Err(no_words());
        }
        let periods = &self.outline.strata.periods;
        let has_date = |&slot| dating.strata.period_of(slot).is_some();
        if periods.is_empty()
            || dating.slots.iter().any(has_date)
            || !dating.strays.is_empty()
            || dating.unreadable > 0
        {
            return Ok(());
        }
        Err(Error::input("the model has dates, and none of these rows has one; give their dates too"))
    }

    /// Leaves out the rows that the model has, or that an earlier table had, and says how many they were.
    pub fn leave_out_seen(
        self,
        keys: &mut [u64],
        table_starts: &[usize],
        dating: &mut Dating,
    ) -> Result<usize> {
        let in_model = Seen::new(self.keys);
        let mut most: HashMap<u64, usize> = HashMap::default();
        let mut in_table: HashMap<u64, usize> = HashMap::default();
        let mut seen = 0;
        for (row, key) in keys.iter_mut().enumerate() {
            if table_starts.binary_search(&row).is_ok() {
                in_table = HashMap::default();
            }
            let known = most.entry(*key).or_insert_with(|| in_model.count(*key));
            let met = in_table.entry(*key).or_default();
            *met += 1;
            if is_taken(*key) && *met <= *known {
                *key = as_left_out(*key);
                dating.kept[row] = false;
                seen += 1;
            }
            *known = (*known).max(*met);
        }
        self.check_recognisable(dating)?;
        Ok(seen)
    }

    /// The periods that were fitted on a cluster, which keeps no keys.
    pub fn unkeyed_periods(self) -> Vec<String> {
        let Outline { strata, census, additions, unkeyed_periods, .. } = self.outline;
        if !self.keys.is_empty() || !additions.is_empty() {
            return unkeyed_periods.clone();
        }
        let periods = strata.periods.labels.iter().zip(&census.period_documents);
        periods.filter(|period| *period.1 > 0).map(|period| period.0.clone()).collect()
    }

    fn check_recognisable(self, dating: &Dating) -> Result<()> {
        let unkeyed = foldhash::HashSet::from_iter(self.unkeyed_periods());
        let slots = dating.slots.iter().zip(&dating.kept).filter(|row| *row.1);
        let mut labels =
            slots.filter_map(|row| Some(&dating.strata.periods.labels[dating.strata.period_of(*row.0)?]));
        let Some(label) = labels.find(|&label| unkeyed.contains(label)) else { return Ok(()) };
        Err(Error::Corpus(format!(
            "the model's rows of {label} were fitted on Spark, so it cannot tell whether it has these already; add other periods only, as with --since"
        )))
    }

    /// Each row's group, found as those of the fit were.
    pub fn groups(self, rows: &mut Collected, input: &Input, layout: &Layout) -> Result<Vec<Option<u32>>> {
        let named = std::mem::take(&mut rows.groups);
        if named.names.len() > 0 || input.has_no_group() {
            return Ok(named.of_row);
        }
        let name = self.outline.group_column();
        let column: Option<&Categories> = name.and_then(|name| find_column(&rows.others, name));
        match (column, &self.outline.grouped_by) {
            (Some(column), _) => Ok(column.of_row.clone()),
            (None, Some(basis)) => Ok(layout.by_time(*basis == Basis::Order)),
            (None, None) if self.outline.census.groups == 0 => Ok(named.of_row),
            (None, None) => Err(Error::input(format!(
                "the model's rows have groups{}, and these have none; name them with --group, or give --group none",
                name.map_or_default(|name| format!(" from the column {}", quoted(name)))
            ))),
        }
    }

    /// The fewest tokens that a new word needs. Once the vocabulary is full, it must beat the rarest one there.
    pub fn least_tokens(self) -> u64 {
        let is_full = self.outline.preparation.max_words.is_some_and(|most| self.vocabulary.len() >= most);
        let rarest = self.word_counts.iter().copied().min().filter(|_| is_full);
        rarest.map_or(0, |count| u64::from(count) + 1)
    }

    /// The record of this addition.
    pub fn addition(self, seen: usize) -> Addition {
        let least = self.least_tokens().max(self.outline.preparation.min_docs.unwrap_or(1) as u64);
        let missed = self.outline.additions.last().map_or(0, |last| last.missed);
        let missed = missed.saturating_add(least.saturating_sub(1));
        Addition { seen, first_topic: self.topics, first_word: self.vocabulary.len(), missed }
    }
}
