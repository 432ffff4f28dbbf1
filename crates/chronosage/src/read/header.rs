//! Where a table starts, in rows that may have titles above it and more headings below its names.

use std::cmp::Reverse;

use super::columns::names::{key, roles_named};
use super::columns::words;
use super::date::Written;
use super::input::Input;
use super::sample::Sample;

/// How many rows of titles and notes may stand above the header.
pub const HEADER_ROWS: usize = 30;
/// A cell with this many words is a text, unless it is a survey's question.
const WORDS_OF_A_TEXT: f64 = 5.0;

/// A place among a table's rows.
#[derive(Clone, Copy, Default)]
pub struct Header {
    pub row: usize,
    /// The first row after it that is not one more heading.
    pub first_data: usize,
    /// For how many roles it has a usual name, or one that the user gave.
    pub roles: usize,
}

struct Look {
    roles: usize,
    filled: usize,
    width: usize,
    has_names: bool,
}

impl Look {
    fn new(cells: &[String], input: &Input) -> Self {
        let is_data = |cell: &&String| {
            words(cell) >= WORDS_OF_A_TEXT
                || !matches!(Written::new(cell), Written::Unreadable | Written::Missing)
        };
        let filled = filled(cells);
        let has_names = 4 * cells.iter().filter(is_data).count() <= filled
            && !cells.iter().any(|cell| is_survey_code(cell));
        Self { roles: roles_named(cells, input), filled, width: width(cells), has_names }
    }

    /// Whether this row shows an earlier one to be a note. A row of data that happens to say "comment" does not.
    fn displaces(&self, earlier: &Self) -> bool {
        let is_all_roles = self.roles == self.filled && self.roles > earlier.roles;
        let is_better = match earlier.roles {
            0 => self.roles > 0 || self.width > earlier.width,
            _ => self.roles >= earlier.roles && self.width > earlier.width || is_all_roles,
        };
        self.has_names && self.filled >= earlier.filled.min(2) && is_better
    }
}

impl Header {
    /// The first row that is about as full as the rest, unless a later one has a plainly better claim.
    pub fn find(rows: &[Vec<String>], input: &Input) -> Self {
        let mut counts: Vec<usize> =
            rows.iter().map(|cells| filled(cells)).filter(|&count| count > 0).collect();
        counts.sort_unstable();
        let usual = counts.get(counts.len() / 2).copied().unwrap_or(0);
        let looks = rows.iter().take(HEADER_ROWS).map(|cells| Look::new(cells, input)).enumerate();
        let mut looks = looks.skip_while(|(_, look)| {
            2 * look.filled <= usual && (look.roles == 0 || look.filled < 2 && usual >= 2)
        });
        let Some(first) = looks.next() else { return Self { first_data: 1, ..Self::default() } };
        let (row, look) =
            looks.fold(first, |best, later| if later.1.displaces(&best.1) { later } else { best });
        Self { row, first_data: row + 1 + more_headings(&rows[row], &rows[row + 1..]), roles: look.roles }
    }

    /// How convincing a table these rows make; for comparing two ways of cutting one file into cells.
    pub fn rank(self, rows: &[Vec<String>]) -> impl Ord + use<> {
        let names = rows.get(self.row).map_or(0, |cells| filled(cells));
        (self.roles, names > 1 && self.row == 0, self.is_regular(rows), names > 1, Reverse(self.row), names)
    }

    /// Whether most rows have a cell for each name, and no more.
    pub fn is_regular(self, rows: &[Vec<String>]) -> bool {
        let Some((names, below)) = rows.get(self.row..).and_then(<[_]>::split_first) else { return false };
        let fits = |cells: &&Vec<String>| cells.len() >= width(names) && width(cells) <= names.len();
        4 * below.iter().filter(fits).count() >= 3 * below.len()
    }

    /// `are_all` says that the table has no rows but these.
    pub fn sample(self, rows: Vec<Vec<String>>, are_all: bool) -> Sample {
        let names = rows.get(self.row).into_iter().flatten().map(|name| name.trim().to_owned());
        let mut sample = Sample::with_header(names.collect());
        let columns = sample.header.len();
        for cells in rows.into_iter().skip(self.first_data).filter(|cells| filled(cells) > 0) {
            sample.push((0..columns).zip(cells));
        }
        sample.is_whole &= are_all;
        sample
    }
}

/// Surveys are exported with the questions, and sometimes codes for them, in rows below the names.
fn more_headings(names: &[String], below: &[Vec<String>]) -> usize {
    let is_heading = |cells: &Vec<String>| {
        let repeats = |(cell, name): &(&String, &String)| !key(name).is_empty() && key(cell) == key(name);
        cells.iter().zip(names).filter(repeats).count() >= 2 || cells.iter().any(|cell| is_survey_code(cell))
    };
    below.iter().take(2).rposition(is_heading).map_or(0, |last| last + 1)
}

fn is_survey_code(cell: &str) -> bool {
    cell.starts_with("{\"ImportId\"") || cell.starts_with("{'ImportId'") || cell == "Open-Ended Response"
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// Up to the last filled cell.
fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
}
