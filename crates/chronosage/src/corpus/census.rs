//! What a corpus holds, in numbers.

use serde::{Deserialize, Serialize};

use super::regrid::Regrid;
use super::strata::{Strata, Stratum};

/// What a corpus holds, and what became of its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Census {
    /// Input rows.
    pub documents: usize,
    /// Occurrences of the words that were kept.
    pub tokens: u64,
    /// Distinct words kept.
    pub words: usize,
    /// Rows with no date, in a corpus that has dates. They count towards the topics but towards no period.
    pub undated_rows: usize,
    /// Rows whose date could not be read, and which were kept without one.
    pub unreadable_dates: usize,
    /// Rows whose date lies far from all the others, and which were kept without one.
    pub stray_dates: usize,
    /// Web and mail addresses that were left out.
    pub addresses: usize,
    /// Stand-ins for a missing text, copyright lines and "RT @name" that were left out.
    pub notices: usize,
    /// The passages that the rows were cut into; 0 if they were not.
    pub passages: usize,
    /// Rows with a label and a usable word.
    pub labelled_rows: usize,
    /// Rows with no usable word.
    pub empty_rows: usize,
    /// Rows left out by `since` or `until`.
    pub rows_out_of_range: usize,
    /// Rows that repeat or quote another of their period. What they repeat counts only towards the shares.
    pub copies: usize,
    /// Distinct groups, named or found; 0 if rows have none.
    pub groups: usize,
    /// Rows in each period.
    pub period_documents: Vec<u64>,
    /// Tokens in each period.
    pub period_tokens: Vec<u64>,
    /// Rows with no value in the column of [`crate::Input::by`].
    pub rows_without_level: usize,
    /// Rows in each stratum, if there are levels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) stratum_rows: Vec<u64>,
}

/// The size of some rows of one slot. Those of several add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Input rows.
    pub rows: u64,
    /// Those with no token.
    pub empty_rows: u64,
    /// Their passages.
    pub passages: u64,
    /// Their tokens.
    pub tokens: u64,
}

impl Size {
    pub(crate) fn of_row(passages: usize, tokens: u64) -> Self {
        Self { rows: 1, empty_rows: u64::from(tokens == 0), passages: passages as u64, tokens }
    }
}

impl Census {
    /// With that of the rows that an update added, which has the new periods, levels and words.
    pub(crate) fn plus(&self, added: &Self, regrid: &Regrid) -> Self {
        let sum = |regrid: &Regrid, old: &[u64], new: &[u64]| match old {
            [] => Vec::new(),
            _ => regrid.by_period(old).iter().zip(new).map(|(old, new)| old + new).collect(),
        };
        Self {
            documents: self.documents + added.documents - added.rows_out_of_range,
            tokens: self.tokens + added.tokens,
            words: added.words,
            undated_rows: self.undated_rows + added.undated_rows,
            unreadable_dates: self.unreadable_dates + added.unreadable_dates,
            stray_dates: self.stray_dates + added.stray_dates,
            addresses: self.addresses + added.addresses,
            notices: self.notices + added.notices,
            passages: self.passages + added.passages,
            labelled_rows: self.labelled_rows,
            empty_rows: self.empty_rows + added.empty_rows,
            rows_out_of_range: self.rows_out_of_range,
            copies: self.copies + added.copies,
            groups: self.groups + added.groups,
            period_documents: sum(regrid, &self.period_documents, &added.period_documents),
            period_tokens: sum(regrid, &self.period_tokens, &added.period_tokens),
            rows_without_level: self.rows_without_level + added.rows_without_level,
            stratum_rows: sum(&regrid.by_stratum(), &self.stratum_rows, &added.stratum_rows),
        }
    }

    /// The counts that follow from the rows within the range of dates.
    pub(crate) fn of(
        sizes: impl IntoIterator<Item = (Stratum, Size)>,
        strata: &Strata,
        is_split: bool,
    ) -> Self {
        let zeros = vec![0; strata.periods.len()];
        let mut census = Self { period_documents: zeros.clone(), period_tokens: zeros, ..Self::default() };
        let grid = strata.grid(0);
        if grid.levels() > 0 {
            census.stratum_rows = vec![0; grid.by_stratum().periods()];
        }
        for (stratum, size) in sizes {
            if grid.levels() > 0 {
                census.stratum_rows[grid.number(stratum).index()] += size.rows;
                census.rows_without_level += if stratum.level.is_none() { size.rows as usize } else { 0 };
            }
            census.tokens += size.tokens;
            census.empty_rows += size.empty_rows as usize;
            if is_split {
                census.passages += size.passages as usize;
            }
            if let Some(period) = strata.period_of(stratum.slot) {
                census.period_documents[period] += size.rows;
                census.period_tokens[period] += size.tokens;
            } else if !strata.periods.is_empty() {
                census.undated_rows += size.rows as usize;
            }
        }
        census
    }
}
