//! From the cells that a format yields to records.

use std::path::{Path, PathBuf};

use super::columns::names::key;
use super::columns::{Columns, FILE_COLUMN, Needs, folder_names};
use super::input::Input;
use super::record::{MAX_RECORD_BYTES, Record, too_long};
use super::sample::Sample;
use super::sink::{Picked, Sink};
use crate::error::{Error, Result};

/// The folders of a path within a folder or an archive, from the outermost.
pub fn folders_of(name: &str) -> impl Iterator<Item = &str> {
    name.rsplit_once('/').into_iter().flat_map(|parts| parts.0.split('/'))
}

/// Where a table is, and what its surroundings say about it.
#[derive(Clone, Default)]
pub struct Place {
    pub path: PathBuf,
    /// Columns with one value throughout, such as the year of a folder `year=1987`.
    pub constants: Vec<(String, String)>,
    /// Those that it lies in, within the folder that was given.
    pub folders: Vec<String>,
    /// One of several, so that it may be empty.
    pub is_part: bool,
}

impl Place {
    pub fn alone(path: &Path) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }
}

/// The rows of one table after another.
pub struct Rows<'a> {
    pub input: &'a Input,
    pub needs: Needs<'a>,
    pub place: Place,
    pub columns: Columns,
    pub sink: &'a mut dyn Sink,
    /// The table's own columns, after which come the `constants` that it lacks.
    own_columns: usize,
    constants: Vec<String>,
    /// The cells that come after the table's own further columns.
    whereabouts: Vec<String>,
    count: usize,
    text: String,
}

impl<'a> Rows<'a> {
    pub(super) fn new(input: &'a Input, needs: Needs<'a>, sink: &'a mut dyn Sink) -> Self {
        let (place, columns) = Default::default();
        Self {
            input,
            needs,
            place,
            columns,
            sink,
            own_columns: 0,
            constants: Vec::new(),
            whereabouts: Vec::new(),
            count: 0,
            text: String::new(),
        }
    }

    pub fn go_to(&mut self, place: Place) {
        self.place = place;
        self.count = 0;
    }

    /// Whether a table with this header would be read as the last one was, whatever it holds.
    pub fn is_like_the_last(&self, header: &[String]) -> bool {
        let constants = self.place.constants_beside(header).map(|constant| &constant.0);
        !header.is_empty() && header.iter().chain(constants).eq(&self.columns.header)
    }

    pub fn start(&mut self, sample: Sample) -> Result<()> {
        self.start_as(sample, self.input)
    }

    /// `input` names the columns as this table does.
    pub fn start_as(&mut self, mut sample: Sample, input: &Input) -> Result<()> {
        if self.place.is_part && sample.is_whole && sample.rows == 0 {
            return self.pass_over_empty();
        }
        let is_like_the_last = self.is_like_the_last(&sample.header);
        self.own_columns = sample.header.len();
        self.constants = self.place.complete(&mut sample);
        // The parts of one export must not each come to a choice of their own.
        if !is_like_the_last {
            let is_bare = sample.is_whole && sample.rows == 0 && sample.header.len() > 1;
            let no_rows = |error| {
                if is_bare {
                    Error::input("the table is empty: it has one row, which is taken for its header")
                } else {
                    error
                }
            };
            self.columns = Columns::choose(&sample, input, self.needs).map_err(no_rows)?;
        }
        self.sink.start_table(&self.columns.describe(), self.columns.picked.clone())?;
        self.sink.start_file(&self.place.path);
        self.name_others();
        Ok(())
    }

    /// Adds to the spare columns of the table that was just started.
    pub fn add_spare(&mut self, columns: impl Iterator<Item = usize>) {
        if self.needs.spare {
            self.columns.spare = columns.filter(|&column| !self.columns.is_needed(column)).collect();
            self.name_others();
        }
    }

    fn name_others(&mut self) {
        let mut names = self.columns.other_names.clone();
        names.extend(self.columns.spare.iter().map(|&column| self.columns.header[column].clone()));
        self.whereabouts.clear();
        let is_wanted =
            self.needs.spare || self.needs.like.is_some() || self.input.further_columns().count() > 0;
        if is_wanted && self.place.is_part {
            names.extend(folder_names(self.place.folders.len()).chain([FILE_COLUMN.into()]));
            self.whereabouts.clone_from(&self.place.folders);
            self.whereabouts.push(self.place.path.to_string_lossy().into_owned());
        }
        self.sink.name_others(names);
    }

    /// Starts a file that has no columns.
    pub fn announce(&mut self, description: &str) -> Result<()> {
        self.sink.start_table(description, Picked::default())?;
        self.sink.start_file(&self.place.path);
        Ok(())
    }

    pub fn pass_over_empty(&mut self) -> Result<()> {
        if !self.place.is_part {
            return Err(Error::input("the file is empty"));
        }
        self.sink.note("Files with no rows were passed over.".into());
        Ok(())
    }

    pub fn push<'c>(&mut self, own_cell: impl Fn(usize) -> &'c str) -> Result<()> {
        let Self { columns, constants, whereabouts, text: joined, .. } = self;
        let cell = |column: usize| match column.checked_sub(self.own_columns) {
            Some(constant) => &constants[constant][..],
            None => own_cell(column),
        };
        let mut text = match columns.text[..] {
            [only] => cell(only),
            _ => {
                joined.clear();
                columns.text.iter().for_each(|&column| joined.extend([cell(column), "\n"]));
                joined.trim_end()
            }
        };
        for &shorter in &columns.shorter {
            text = if text.trim().is_empty() { cell(shorter) } else { text };
        }
        let [date, id, group, label] = [columns.date, columns.id, columns.group, columns.label]
            .map(|column| column.map_or("", |column| cell(column).trim()));
        // Files that were joined end to end still have their headers.
        let repeats_name = |column: &usize| cell(*column) == columns.header[*column];
        if columns.text.first().is_some_and(repeats_name)
            && columns.date.or(columns.id).as_ref().is_some_and(repeats_name)
        {
            self.sink.note("Rows that repeat the header were passed over.".into());
            return Ok(());
        }
        let own = columns.others.iter().chain(&columns.spare).map(|&column| cell(column));
        let others: Vec<&str> = own.chain(whereabouts.iter().map(String::as_str)).collect();
        take(self.sink, &mut self.count, Record { text, date, id, group, label }, &others)
    }

    pub fn take(&mut self, record: Record, others: &[&str]) -> Result<()> {
        take(self.sink, &mut self.count, record, others)
    }

    /// An error in the row that is about to be pushed.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::input(problem).at_row(self.count + 1)
    }
}

fn take(sink: &mut dyn Sink, count: &mut usize, record: Record, others: &[&str]) -> Result<()> {
    *count += 1;
    if record.text.len() > MAX_RECORD_BYTES {
        return Err(Error::input(too_long()).at_row(*count));
    }
    sink.take(record, others)
}

impl Place {
    fn constants_beside(&self, header: &[String]) -> impl Iterator<Item = &(String, String)> {
        self.constants.iter().filter(|(name, _)| header.iter().all(|own| key(own) != key(name)))
    }

    /// Adds to a sample the constants that it has no column for, and returns their values.
    pub fn complete(&self, sample: &mut Sample) -> Vec<String> {
        let added: Vec<(String, String)> = self.constants_beside(&sample.header).cloned().collect();
        added.iter().for_each(|(name, value)| sample.add_constant(name, value));
        added.into_iter().map(|constant| constant.1).collect()
    }
}
