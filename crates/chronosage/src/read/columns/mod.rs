//! Which column holds what. A name is a first guess, and what the column holds decides.

mod dates;
mod further;
pub(super) mod names;
mod spare;
mod texts;
mod verdict;

pub use self::further::{FILE_COLUMN, find_column, folder_names, is_of_a_path, no_column};
use self::names::{DATE, FILE, ID, LABEL, PERIOD, TEXT, Tiers, key};
pub(super) use self::texts::words;
use self::verdict::Verdict;
use super::input::Input;
use super::sample::Sample;
use super::sink::Picked;
use crate::error::{Error, Result, quoted, quoted_list};

/// How much the reader's caller needs dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dates {
    Required,
    /// Found as when required, but text without them is still read.
    Wanted,
    /// Taken if a column is named for them, or leaves no doubt.
    IfPresent,
    Ignored,
}

/// What the reader's caller wants of a table.
#[derive(Clone, Copy, Debug)]
pub struct Needs<'a> {
    pub dates: Dates,
    /// The periods are labels, so the column that has them need not look like dates.
    pub dates_are_labels: bool,
    /// Whether to look for labels that were not asked for by name.
    pub labels: bool,
    /// Whether to look for the column that has the levels of `like`.
    pub levels: bool,
    /// A further column to take if it is there.
    pub wished: Option<&'a String>,
    /// How a model's own texts were read. Its columns are used where a file has them.
    pub like: Option<&'a Input>,
    /// A usual name decides whatever the column holds, as it did for the texts of a format-1 model.
    pub trusts_names: bool,
    /// The table is about texts kept elsewhere, and has at most their files' names in place of them.
    pub is_metadata: bool,
    /// Whether to take the columns that may say where a row came from.
    pub spare: bool,
}

impl Needs<'_> {
    pub fn new(dates: Dates) -> Self {
        Self {
            dates,
            dates_are_labels: false,
            labels: false,
            levels: false,
            wished: None,
            like: None,
            trusts_names: false,
            is_metadata: false,
            spare: false,
        }
    }

    /// The same, for text whose dates do not matter.
    pub fn undated(self) -> Self {
        Self { dates: Dates::Ignored, ..self }
    }
}

/// A table's header, and the positions in it of the columns in use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Columns {
    /// The names of all the columns.
    pub header: Vec<String>,
    /// Those whose cells are joined into the text.
    pub text: Vec<usize>,
    /// Those that have the same text cut short. Where a row's text is empty, the first filled one stands in.
    pub shorter: Vec<usize>,
    /// Of the date.
    pub date: Option<usize>,
    /// Of the id.
    pub id: Option<usize>,
    /// Of the group.
    pub group: Option<usize>,
    /// Of the label.
    pub label: Option<usize>,
    /// Of those that [`Input::by`] and [`Input::other_columns`] name.
    pub others: Vec<usize>,
    /// What each of those was asked for as.
    pub other_names: Vec<String>,
    /// Of further ones with short cells, in which a fit looks for the rows' sources.
    pub spare: Vec<usize>,
    /// The names of the text and the date, where content picked a column that names alone would not have.
    pub picked: Picked,
}

impl Columns {
    /// Finds the columns of a table in memory by their names alone. [`crate::Preparation::columns_in`] also
    /// judges what they hold.
    pub fn find(header: Vec<String>, input: &Input, require_dates: bool) -> Result<Self> {
        let needs = Needs::new(if require_dates { Dates::Required } else { Dates::Wanted });
        Self::choose(&Sample::new(header, Vec::new(), false), input, needs)
    }

    pub(crate) fn choose(sample: &Sample, input: &Input, needs: Needs) -> Result<Self> {
        let finder = Finder { sample, header: &sample.header, needs };
        let input = finder.complete(input);
        let named = |name: &Option<String>, role: &str| {
            name.as_ref().map(|name| finder.named(name, role)).transpose()
        };
        let mut columns = Self { header: sample.header.clone(), ..Self::default() };
        match &input.text[..] {
            [] if needs.is_metadata => columns.text.extend(finder.usual(FILE, "text")?),
            [] => finder.find_text(&mut columns)?,
            names => {
                columns.text = names.iter().map(|name| finder.named(name, "text")).collect::<Result<_>>()?
            }
        }
        columns.date = named(&input.date, "date")?;
        if columns.date.is_none() && needs.dates != Dates::Ignored {
            finder.find_date(&mut columns, &input)?;
        }
        columns.id = if input.id.is_some() { named(&input.id, "id")? } else { finder.usual_id(&columns)? };
        columns.group = named(&input.group, "group")
            .or_else(|error| if input.has_no_group() { Ok(None) } else { Err(error) })?;
        columns.label = named(&input.label, "label")?;
        if columns.label.is_none() && needs.labels {
            columns.label = finder.usual(LABEL, "label")?;
        }
        for name in
            input.further_columns().filter(|name| !is_of_a_path(name) || !finder.meant_by(name).is_empty())
        {
            columns.others.push(finder.other(name)?);
            columns.other_names.push(name.clone());
        }
        if needs.spare {
            let unused =
                (0..sample.header.len().min(Sample::COLUMNS)).filter(|&column| !columns.is_needed(column));
            columns.spare = spare::choose(sample, unused);
        }
        Ok(columns)
    }

    pub(crate) fn in_use(&self) -> impl Iterator<Item = usize> {
        self.roles().map(|role| role.1).chain(self.spare.iter().copied())
    }

    /// Whether a cell of it that cannot be read is an error.
    pub(crate) fn is_needed(&self, column: usize) -> bool {
        self.roles().any(|role| role.1 == column)
    }

    fn roles(&self) -> impl Iterator<Item = (&str, usize)> {
        let texts = self.text.iter().map(|&column| ("text", column));
        let shorter = self.shorter.iter().map(|&column| ("or else", column));
        let roles = [("date", self.date), ("id", self.id), ("group", self.group), ("label", self.label)];
        let roles = roles.into_iter().filter_map(|(role, column)| Some((role, column?)));
        let others = self.others.iter().map(|&column| ("also", column));
        texts.chain(shorter).chain(roles).chain(others)
    }

    /// For a person: `text "body", date "year"`.
    pub fn describe(&self) -> String {
        let parts = self.roles().map(|(role, column)| format!("{role} {}", quoted(&self.header[column])));
        parts.collect::<Vec<_>>().join(", ")
    }
}

struct Finder<'a> {
    sample: &'a Sample,
    header: &'a [String],
    needs: Needs<'a>,
}

impl Finder<'_> {
    /// Fills in the columns that were not named from those of `needs.like`.
    fn complete(&self, input: &Input) -> Input {
        let mut input = input.clone();
        let has = |name: &String| self.named(name, "").is_ok();
        input.other_columns.extend(self.needs.wished.filter(|name| has(name)).cloned());
        if let Some(like) = self.needs.like {
            if input.text.is_empty() && like.text.iter().all(has) {
                input.text.clone_from(&like.text);
            }
            input.date = input.date.or(like.date.clone().filter(has));
            input.id = input.id.or(like.id.clone().filter(has));
            input.label = input.label.or(like.label.clone().filter(has));
            input.by = input.by.or(like.by.clone().filter(|name| self.needs.levels && has(name)));
        }
        input
    }

    fn find_text(&self, columns: &mut Columns) -> Result<()> {
        let by_name = self.usual(TEXT, "text");
        if let Ok(Some(column)) = by_name
            && self.needs.trusts_names
        {
            columns.text = vec![column];
            return Ok(());
        }
        let (text, shorter) = match texts::judge(self.sample, &self.best_named(TEXT)) {
            Verdict::Clear(found) => found,
            Verdict::Between(several) => {
                return Err(self.ambiguous("text", &several, " (repeat it to join several)"));
            }
            Verdict::Nothing => {
                return Err(self.none("text", " (or give --lines if each line is a document)"));
            }
        };
        if by_name.ok().flatten() != Some(text) && shorter.is_empty() {
            columns.picked.text = Some(self.header[text].clone());
        }
        columns.text = vec![text];
        columns.shorter = shorter;
        Ok(())
    }

    fn find_date(&self, columns: &mut Columns, input: &Input) -> Result<()> {
        let by_name = self.date_by_name();
        if let Ok(Some(column)) = by_name
            && (self.needs.trusts_names || self.needs.dates_are_labels)
        {
            columns.date = Some(column);
            return Ok(());
        }
        let is_optional = self.needs.dates == Dates::IfPresent && matches!(by_name, Ok(None));
        let is_named = |column: usize| matches!(by_name, Ok(Some(named)) if named == column);
        columns.date = match dates::judge(self.sample, input, &columns.text)? {
            Verdict::Clear(found) if is_optional && found.is_doubtful => None,
            Verdict::Between(_) if is_optional => None,
            Verdict::Clear(found) => {
                columns.picked.date = (!is_named(found.column)).then(|| self.header[found.column].clone());
                Some(found.column)
            }
            Verdict::Between(several) => return Err(self.ambiguous("date", &several, "")),
            Verdict::Nothing => by_name?,
        };
        match columns.date {
            None if self.needs.dates == Dates::Required => {
                Err(self.none("date", " (--model sage and --model lda need no dates)"))
            }
            _ => Ok(()),
        }
    }

    fn date_by_name(&self) -> Result<Option<usize>> {
        let usual = self.usual(DATE, "date")?;
        if usual.is_some() || self.needs.dates == Dates::IfPresent {
            return Ok(usual);
        }
        let has_the_word = |name: &str| {
            name.to_lowercase().split([' ', '_', '-', '.']).any(|word| word == "date" || word == "year")
        };
        match self.only("date", self.matching(has_the_word))? {
            None => self.usual(PERIOD, "date"),
            found => Ok(found),
        }
    }

    /// Of nested fields, only one beside the text is its id; `user.id` is another's.
    fn usual_id(&self, columns: &Columns) -> Result<Option<usize>> {
        let parent = |column: usize| self.header[column].rsplit_once('.').map(|parts| parts.0);
        let is_nested = |id: usize| names::rank(&self.header[id], ID).is_some_and(|rank| rank.0 > 0);
        let is_own =
            |&id: &usize| !is_nested(id) || columns.text.iter().any(|&text| parent(text) == parent(id));
        // Web of Science keeps keywords under "ID".
        let is_single = |&id: &usize| {
            2 * self.sample.column(id).filter(|cell| cell.contains("; ")).count() <= self.sample.rows
        };
        self.only("id", self.best_named(ID).into_iter().filter(is_own).filter(is_single).collect())
    }

    /// The columns that a user could mean: by their exact name, in any letter case, or by the end of their path.
    fn meant_by(&self, given: &str) -> Vec<usize> {
        let wanted = key(given);
        let tries: [&dyn Fn(&str) -> bool; 3] =
            [&|name| name == given, &|name| !wanted.is_empty() && key(name) == wanted, &|name| {
                names::could_mean(given, name)
            }];
        let found = tries.into_iter().map(|matches| self.matching(matches)).find(|found| !found.is_empty());
        found.unwrap_or_default()
    }

    fn named(&self, given: &str, role: &str) -> Result<usize> {
        self.only(role, self.meant_by(given))?.ok_or_else(|| {
            let all = quoted_list(self.header);
            Error::input(format!("there is no column {} for --{role}; the columns are {all}", quoted(given)))
        })
    }

    fn other(&self, given: &str) -> Result<usize> {
        let problem = match self.meant_by(given)[..] {
            [only] => return Ok(only),
            [] => "there is no column",
            _ => "more than one column is called",
        };
        Err(Error::input(format!(
            "{problem} {}; the columns are {}",
            quoted(given),
            quoted_list(self.header)
        )))
    }

    fn usual(&self, tiers: Tiers, role: &str) -> Result<Option<usize>> {
        self.only(role, self.best_named(tiers))
    }

    /// The columns with the surest of these names.
    fn best_named(&self, tiers: Tiers) -> Vec<usize> {
        let best = self.header.iter().filter_map(|name| names::rank(name, tiers)).min();
        self.matching(|name| best.is_some() && names::rank(name, tiers) == best)
    }

    fn matching(&self, matches: impl Fn(&str) -> bool) -> Vec<usize> {
        (0..self.header.len()).filter(|&column| matches(&self.header[column])).collect()
    }

    fn only(&self, role: &str, found: Vec<usize>) -> Result<Option<usize>> {
        if found.len() > 1 {
            Err(self.ambiguous(role, &found, ", or rename one"))
        } else {
            Ok(found.first().copied())
        }
    }

    fn ambiguous(&self, role: &str, several: &[usize], aside: &str) -> Error {
        let names: Vec<&String> = several.iter().map(|&column| &self.header[column]).collect();
        let names = quoted_list(&names);
        Error::input(format!(
            "the {role} could be in any of the columns {names}; choose with --{role}{aside}"
        ))
    }

    fn none(&self, role: &str, aside: &str) -> Error {
        let all = quoted_list(self.header);
        Error::input(format!("found no {role} column among {all}; name it with --{role}{aside}"))
    }
}
