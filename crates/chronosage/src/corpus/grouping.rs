//! Which rows share a source, and so are one unit of evidence.
//!
//! A column, the dates and the order of the rows each suggest groups. The one whose groups differ most is taken, if they
//! differ more than independent rows would.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::basis::Basis;
use super::categories::{Categories, label_key};
use super::dating::Dating;
use super::design_effect::{DesignEffect, Member};
use super::documents::Documents;
use super::periods::Period;
use crate::read::FILE_COLUMN;
use crate::read::date::Days;

/// Fewer groups than this in a period, which are there most of the time, are sides and not a sample. A variance between
/// them would hide every change.
const FEW: f64 = 10.0;
/// The part of its rows that must have their group's date, for a column to name sources. Some are always misdated.
const WITHIN: f64 = 0.9;
/// Variances this near to those of independent rows are within the margins of the tests.
const LEAST_EXCESS: f64 = 0.03;
/// With fewer of the rows than this in the company of another, a column would change nothing.
const LEAST_REPEATS: f64 = 0.05;
/// A plainer reading is preferred while it accounts for this part of the largest excess.
const NEARLY: f64 = 0.9;
/// Blocks of neighbouring rows are as long as leaves this many in a period, which is enough for a variance.
const BLOCKS_A_PERIOD: usize = 32;
/// In small periods they are about a text's paragraphs long, if the whole corpus still has this many.
const SHORT_BLOCK: usize = 16;
const LEAST_BLOCKS: usize = 150;
/// In tokens. A period that has more than a book is no single source.
const LONGEST_SOURCE: u64 = 50_000;

/// Whether nearly all of these pairs of a group and a value have their group's first value.
pub fn is_constant_within<T: PartialEq + Copy>(pairs: impl Iterator<Item = (u32, T)>) -> bool {
    let mut firsts = HashMap::default();
    let mut all = 0.0;
    let mut alike = 0.0;
    for (group, value) in pairs {
        all += 1.0;
        alike += f64::from(*firsts.entry(group).or_insert(value) == value);
    }
    alike >= WITHIN * all
}

/// The rows of a corpus, as the search for groups needs them.
pub struct Layout<'a> {
    documents: &'a Documents,
    sources: &'a [u32],
    dating: &'a Dating,
    /// The dated rows that have words, and each one's period.
    rows: Vec<(usize, usize)>,
    /// By period.
    sizes: Vec<usize>,
}

impl<'a> Layout<'a> {
    /// `sources` are each document's input row.
    pub fn new(documents: &'a Documents, sources: &'a [u32], dating: &'a Dating) -> Self {
        let place = |row: usize| Some((row, dating.strata.period_of(dating.slots[row])?));
        let mut rows: Vec<_> =
            documents.usable().filter_map(|document| place(sources[document] as usize)).collect();
        rows.dedup();
        let mut sizes = vec![0; dating.strata.periods.len()];
        rows.iter().for_each(|&(_, period)| sizes[period] += 1);
        Self { documents, sources, dating, rows, sizes }
    }

    fn used_periods(&self) -> usize {
        self.sizes.iter().filter(|&&size| size > 0).count()
    }

    /// Each group in each of its periods.
    fn presences(&self, groups: &[Option<u32>]) -> HashSet<(u32, usize)> {
        self.rows.iter().filter_map(|&(row, period)| Some((groups[row]?, period))).collect()
    }

    fn groups_a_period(&self, groups: &[Option<u32>]) -> f64 {
        self.presences(groups).len() as f64 / self.used_periods() as f64
    }

    /// Whether these groups are a few sides that last, such as parties.
    pub fn are_sides(&self, groups: &Categories) -> bool {
        let mut periods = vec![0; groups.names.len()];
        self.presences(&groups.of_row).iter().for_each(|&(group, _)| periods[group as usize] += 1);
        let half = (self.used_periods() / 2).max(1);
        let lasts = |&&(row, _): &&(usize, usize)| {
            groups.of_row[row].is_some_and(|group| periods[group as usize] > half)
        };
        self.groups_a_period(&groups.of_row) < FEW
            && 2 * self.rows.iter().filter(lasts).count() > self.rows.len()
    }

    /// Each row's group, unless the rows are as good as independent.
    pub fn find(&self, columns: &[(&str, &Categories)]) -> Option<(Basis, Vec<Option<u32>>)> {
        if self.used_periods() < 2 {
            return None;
        }
        let dates = self.by_date();
        let mut named: Vec<_> =
            columns.par_iter().filter(|(name, column)| self.names_sources(name, column, &dates)).collect();
        named.sort_by_key(|(_, column)| std::cmp::Reverse(column.names.len()));
        let mut readings: Vec<_> = named
            .iter()
            .map(|(name, column)| (Basis::Column((*name).into()), column.of_row.clone()))
            .collect();
        let blocks = self.by_order(&dates);
        if !self.is_one_a_period(&dates) || self.are_days_of_their_own() {
            readings.push((Basis::Dates, dates));
        }
        readings.push((Basis::Order, blocks));
        let excesses: Vec<f64> = readings.par_iter().map(|reading| self.excess(&reading.1)).collect();
        let most = excesses.iter().copied().fold(0.0, f64::max);
        // Many groups cost no power, so a column that has them need not prove itself.
        let is_many = |reading: &(Basis, Vec<_>)| {
            matches!(reading.0, Basis::Column(_))
                && self.groups_a_period(&reading.1) >= BLOCKS_A_PERIOD as f64
        };
        let measured = excesses.iter().position(|&excess| excess > 0.0 && excess >= NEARLY * most);
        let chosen = measured.or_else(|| readings.iter().position(is_many))?;
        // Blocks of one speech are no sample of its party.
        let is_finer = readings[chosen].0 == Basis::Order && !self.documents.levels.0.is_empty();
        let coarser = readings.iter().position(|reading| is_finer && self.has_one_level_each(&reading.1));
        Some(readings.swap_remove(coarser.unwrap_or(chosen)))
    }

    /// A group for each date, or for each block of neighbouring rows within one.
    pub fn by_time(&self, in_blocks: bool) -> Vec<Option<u32>> {
        let dates = self.by_date();
        if in_blocks { self.by_order(&dates) } else { dates }
    }

    fn has_one_level_each(&self, groups: &[Option<u32>]) -> bool {
        let placed = |document: usize| {
            Some((groups[self.sources[document] as usize]?, self.documents.levels.get(document)))
        };
        is_constant_within(self.documents.usable().filter_map(placed))
    }

    /// How far the design effect is above 1; 0 if chance could account for it.
    fn excess(&self, groups: &[Option<u32>]) -> f64 {
        let rows = groups.len() as u32;
        let member = |document: usize| {
            let row = self.sources[document];
            let cluster = groups[row as usize].unwrap_or(rows.saturating_add(row));
            self.dating.strata.period_of(self.documents.slots[document]).map(|_| Member {
                document: document as u32,
                cluster,
                row,
            })
        };
        let members = self.documents.usable().filter_map(member).collect();
        let Some(DesignEffect { ratio, deviation }) = DesignEffect::measure(self.documents, members) else {
            return 0.0;
        };
        let by_chance = 2.0 * deviation;
        if ratio - 1.0 > by_chance.max(LEAST_EXCESS) { ratio - 1.0 } else { 0.0 }
    }

    /// A group for each day, month or year that is written; for labels, one for each period.
    fn by_date(&self) -> Vec<Option<u32>> {
        let mut numbers = HashMap::default();
        let mut groups = vec![None; self.dating.slots.len()];
        for &(row, period) in &self.rows {
            let next = numbers.len() as u32;
            let day = self.dating.days[row].map(|days| days.first);
            groups[row] = Some(*numbers.entry((period, day)).or_insert(next));
        }
        groups
    }

    /// Runs of neighbouring rows with one date, cut into blocks.
    fn by_order(&self, dates: &[Option<u32>]) -> Vec<Option<u32>> {
        let short = SHORT_BLOCK.min(self.rows.len() / LEAST_BLOCKS).max(1);
        let mut groups = vec![None; dates.len()];
        let runs = self.rows.chunk_by(|a, b| dates[a.0] == dates[b.0]);
        let blocks = runs.flat_map(|run| run.chunks((self.sizes[run[0].1] / BLOCKS_A_PERIOD).max(short)));
        for (number, block) in (0..).zip(blocks) {
            block.iter().for_each(|&(row, _)| groups[row] = Some(number));
        }
        groups
    }

    fn is_one_a_period(&self, groups: &[Option<u32>]) -> bool {
        self.groups_a_period(groups) < 1.5
    }

    fn could_be_one_source_a_period(&self) -> bool {
        self.documents.tokens < LONGEST_SOURCE * self.used_periods() as u64
    }

    /// Whether the dates say more than the periods do, as that of a yearly speech does and 1 January does not.
    fn are_days_of_their_own(&self) -> bool {
        let periods = &self.dating.strata.periods;
        let is_own = |&&(row, period): &&(usize, usize)| {
            self.dating.days[row].is_some_and(|days| {
                days.first == days.last && periods.bounds.get(period) != Some(&days.first)
            })
        };
        let is_dated = periods.unit != Period::Label;
        is_dated
            && self.could_be_one_source_a_period()
            && 2 * self.rows.iter().filter(is_own).count() > self.rows.len()
    }

    /// Whether a column's values each have several rows, and each lie within one date or, if they are many, one period.
    fn names_sources(&self, name: &str, column: &Categories, dates: &[Option<u32>]) -> bool {
        let mut firsts = vec![None; column.names.len()];
        let mut repeats = 0;
        let mut on_the_date = 0;
        let mut in_the_period = 0;
        for &(row, period) in &self.rows {
            let Some(value) = column.of_row[row] else { continue };
            match firsts[value as usize] {
                None => firsts[value as usize] = Some((dates[row], period)),
                Some(first) => {
                    repeats += 1;
                    on_the_date += usize::from(first.0 == dates[row]);
                    in_the_period += usize::from(first.1 == period);
                }
            }
        }
        let is_most = |count: usize| count as f64 >= WITHIN * repeats as f64;
        if (repeats as f64) < LEAST_REPEATS * self.rows.len() as f64 || !is_most(in_the_period) {
            return false;
        }
        if self.is_one_a_period(&column.of_row) {
            return is_most(on_the_date)
                && self.could_be_one_source_a_period()
                && !self.restates_periods(name, column);
        }
        is_most(on_the_date) || self.groups_a_period(&column.of_row) >= FEW
    }

    /// As a column of years does, and files and folders that have a period each.
    fn restates_periods(&self, name: &str, column: &Categories) -> bool {
        let labels: HashSet<String> =
            self.dating.strata.periods.labels.iter().map(|label| label_key(label)).collect();
        let is_date = |value: &&str| labels.contains(&label_key(value)) || Days::parse(value).is_some();
        name == FILE_COLUMN
            || name.starts_with("folder")
            || 2 * column.names.iter().filter(is_date).count() > column.names.len()
    }
}
