//! The values of the column that `--by` names, and each row's among them.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::categories::{Categories, label_key};
use crate::error::{Error, Result, quoted};
use crate::strings::{Strings, thousands};

/// Tables grow with levels x periods x topics.
pub const MAX_LEVELS: usize = 1000;

/// Each row's or document's level. It takes no room where there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Levels(pub Vec<u16>);

impl Levels {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<usize> {
        usize::from(*self.0.get(row)?).checked_sub(1)
    }

    /// Those of these rows.
    pub fn select(&self, rows: &[u32]) -> Self {
        Self(rows.iter().map_while(|&row| self.0.get(row as usize).copied()).collect())
    }
}

impl FromIterator<Option<usize>> for Levels {
    fn from_iter<I: IntoIterator<Item = Option<usize>>>(levels: I) -> Self {
        Self(levels.into_iter().map(|level| level.map_or(0, |level| level as u16 + 1)).collect())
    }
}

/// The levels of a column, from the one with most rows down. `values` are its cells with their rows.
pub fn choose_levels<'a>(column: &str, values: impl Iterator<Item = (&'a str, u64)>) -> Result<Vec<String>> {
    let mut known: HashMap<String, (&str, u64)> = HashMap::default();
    for (value, rows) in values.filter(|entry| entry.1 > 0) {
        known.entry(label_key(value)).or_insert((value.trim(), 0)).1 += rows;
    }
    known.remove("");
    let mut levels: Vec<(&str, u64)> = known.into_values().collect();
    levels.sort_unstable_by_key(|&(name, rows)| (Reverse(rows), name));

    let problem = match levels[..] {
        [] => "is empty".to_owned(),
        [(only, _)] => format!("has only the value {}", quoted(only)),
        _ if levels.len() > MAX_LEVELS => format!("has {} values", thousands(levels.len() as u64)),
        _ => return Ok(levels.into_iter().map(|level| level.0.into()).collect()),
    };
    let most = thousands(MAX_LEVELS as u64);
    Err(Error::Corpus(format!("the column {} {problem}, and --by takes from 2 to {most}", quoted(column))))
}

/// The `known` levels, and after them any others among these values.
fn extend_levels<'a>(
    column: &str,
    known: &'a [String],
    values: impl Iterator<Item = (&'a str, u64)>,
) -> Result<Vec<String>> {
    let finder = LevelFinder::new(known);
    let new = values.filter(|value| finder.find(value.0).is_none());
    // More rows than any value has keep the known ones first, in their order.
    let first = known.iter().zip(0..).map(|(name, place)| (&name[..], u64::MAX - place));
    choose_levels(column, first.chain(new))
}

/// The levels of the rows that are kept, after any that are `known`, and each row's.
pub fn levels_of(
    name: &str,
    column: &Categories,
    kept: &[bool],
    known: &[String],
) -> Result<(Vec<String>, Levels)> {
    let mut rows = vec![0; column.names.len()];
    let values = || column.of_row.iter().zip(kept).map(|(value, &is_kept)| value.filter(|_| is_kept));
    values().flatten().for_each(|value| rows[value as usize] += 1);

    let names = extend_levels(name, known, column.names.iter().zip(rows))?;
    let finder = LevelFinder::new(&names);
    let of_value: Vec<Option<usize>> = column.names.iter().map(|value| finder.find(value)).collect();
    Ok((names, values().map(|value| of_value[value? as usize]).collect()))
}

/// From cells to a model's levels, whatever their letter case and outer spaces.
pub struct LevelFinder(HashMap<String, usize>);

/// The rows of new text that get no level.
#[derive(Default)]
pub struct Unplaced {
    missing: u64,
    unseen: u64,
    first_unseen: String,
}

impl LevelFinder {
    pub fn new(names: &[String]) -> Self {
        Self(names.iter().map(|name| label_key(name)).zip(0..).collect())
    }

    pub fn find(&self, cell: &str) -> Option<usize> {
        self.0.get(&label_key(cell)).copied()
    }

    pub fn find_each(&self, cells: Option<&Strings>) -> Levels {
        cells.map_or_default(|cells| cells.iter().map(|cell| self.find(cell)).collect())
    }
}

impl Unplaced {
    pub fn add(&mut self, rows: usize, cells: Option<&Strings>, levels: &Levels) {
        for row in (0..rows).filter(|&row| levels.get(row).is_none()) {
            match cells.map(|cells| cells.get(row)).filter(|cell| !label_key(cell).is_empty()) {
                None => self.missing += 1,
                Some(cell) if self.unseen == 0 => {
                    self.first_unseen = cell.trim().into();
                    self.unseen = 1;
                }
                Some(_) => self.unseen += 1,
            }
        }
    }

    /// A sentence, if there are any.
    pub fn describe(&self, column: &str) -> Option<String> {
        let rows =
            |count: u64| format!("{} {}", thousands(count), if count == 1 { "row has" } else { "rows have" });
        let column = quoted(column);
        let missing = (self.missing > 0).then(|| format!("{} no {column}", rows(self.missing)));
        let unseen = (self.unseen > 0).then(|| {
            format!(
                "{} a {column} that the model has not seen, such as {}",
                rows(self.unseen),
                quoted(&self.first_unseen)
            )
        });
        let parts: Vec<String> = missing.into_iter().chain(unseen).collect();
        (!parts.is_empty()).then(|| format!("{}. Such rows get no level's effects.", parts.join(", and ")))
    }
}
