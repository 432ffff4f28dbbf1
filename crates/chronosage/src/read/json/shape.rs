//! Where the records are within a file's outermost objects.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::object::{Object, as_text, elements, is_nested};
use crate::error::{Error, Result, quoted, quoted_list};
use crate::read::columns::names::{self, FIRST_STAND_IN, TEXT};
use crate::read::columns::words;

/// Fields are looked for this many levels down. Each level is one more pass over its text.
pub const MOST_LEVELS: usize = 8;
/// A list is judged by this many of its records.
const JUDGED_RECORDS: usize = 100;
/// A list with this many times the words of any other is the one meant.
const CLEAR_LEAD: f64 = 4.0;
/// A lone object with a text of its own is a document, unless a list in it has this many times the words.
const LEAD_OVER_DOCUMENT: f64 = 100.0;
/// Fewer are a status, as in `"message": "all well"`.
const WORDS_OF_A_DOCUMENT: f64 = 8.0;
/// Longer values beside a list are texts of their own, and no description of its records.
const MOST_OUTER_BYTES: usize = 200;
/// Each is looked at again for every record.
const MOST_OUTER_FIELDS: usize = 50;

pub enum Shape {
    /// In the lists at the end of this path, or the outermost objects themselves if it is empty.
    Listed(Vec<String>),
    /// `{"a": {"text": …}, "b": {"text": …}}`
    Keyed,
    /// `{"text": {"0": …, "1": …}, "date": …}` or `{"text": […], "date": […]}`, as pandas writes.
    ByColumn,
    /// `{"columns": […], "data": [[…], …]}`, as it also does.
    Split,
}

/// Takes a record and the small fields of the objects around it. Returns whether it wants more.
pub type Take<'a, 'b> = &'b mut dyn FnMut(Object<'a>, &Object<'a>) -> Result<bool>;

impl Shape {
    /// `given` is the user's name for the text, and `likely` that of a model's own texts.
    pub fn find(objects: &[Object], given: Option<&String>, likely: Option<&String>) -> Result<Self> {
        let mut survey = Survey { given, lists: BTreeMap::new() };
        let is_record = |object: &Object| survey.tier(object, "", 0).is_some();
        let has_path = given.or(likely).is_some_and(|name| name.contains('.'));
        if objects.len() > 1 && objects.iter().any(is_record) && !(has_path && given.is_none()) {
            return Ok(Self::Listed(Vec::new()));
        }
        if let [only] = objects
            && let Some(shape) = Self::of_a_frame(only)
        {
            return Ok(shape);
        }
        objects.iter().for_each(|object| survey.visit(object, &mut Vec::new(), 0, 1.0));
        let mut lists: Vec<(Vec<String>, Content)> = survey.lists.into_iter().collect();
        let leads_in = |path: &[String]| given.or(likely).is_some_and(|name| name.starts_with(&prefix(path)));
        if let Some((path, _)) = lists
            .iter()
            .filter(|list| !list.0.is_empty() && leads_in(&list.0))
            .max_by_key(|list| list.0.len())
        {
            return Ok(Self::Listed(path.clone()));
        }
        if given.is_some() && lists.iter().any(|list| list.1.has_text) {
            lists.retain(|list| list.1.has_text);
        }
        let is_document = |(path, content): &(Vec<String>, Content)| {
            path.is_empty() && content.has_text && content.words >= WORDS_OF_A_DOCUMENT
        };
        let weight = |list: &(Vec<String>, Content)| {
            list.1.words * if is_document(list) { LEAD_OVER_DOCUMENT } else { 1.0 }
        };
        if objects.len() == 1 && lists.iter().any(|list| !list.0.is_empty() && list.1.has_text) {
            lists.retain(|list| !list.0.is_empty() || is_document(list));
        }
        let most = lists.iter().map(weight).fold(0.0, f64::max);
        lists.retain(|list| CLEAR_LEAD * weight(list) >= most);
        if lists.iter().any(|list| list.1.has_text) {
            lists.retain(|list| list.1.has_text);
        }
        match &lists[..] {
            [(only, _)] => Ok(Self::Listed(only.clone())),
            several if most == 0.0 || several[0].0.is_empty() => Ok(Self::Listed(Vec::new())),
            several => {
                let paths: Vec<String> = several.iter().map(|list| list.0.join(".")).collect();
                Err(Error::input(format!(
                    "the records could be in any of the lists {}; give the path to their text, as in --text {}",
                    quoted_list(&paths),
                    quoted(&format!("{}.text", paths[0]))
                )))
            }
        }
    }

    fn of_a_frame(object: &Object) -> Option<Self> {
        if object.0.len() < 2 {
            return None;
        }
        if split(object).is_some() {
            return Some(Self::Split);
        }
        if columns(object).is_some() {
            return Some(Self::ByColumn);
        }
        let [first, second] = [0, 1].map(|at| Object::new(object.0[at].1));
        let are_alike = first?.names().eq(second?.names());
        (are_alike && object.0.iter().all(|field| field.1.starts_with('{'))).then_some(Self::Keyed)
    }

    /// What a path from the top has before the name of a record's field.
    pub fn prefix(&self) -> String {
        if let Self::Listed(path) = self { prefix(path) } else { String::new() }
    }

    /// Returns whether `take` wants more.
    pub fn each_record<'a>(&self, object: Object<'a>, take: Take<'a, '_>) -> Result<bool> {
        let mut outer = Object::default();
        match self {
            Self::Listed(path) => each_listed(object, path, 0, &mut outer, take),
            Self::Keyed => {
                all(object.0.iter().filter_map(|field| Object::new(field.1)), |record| take(record, &outer))
            }
            Self::Split => {
                let (names, rows) = split(&object).unwrap_or_default();
                all(rows, |cells| take(Object(names.iter().cloned().zip(cells).collect()), &outer))
            }
            Self::ByColumn => {
                let columns = columns(&object).unwrap_or_default();
                let cells = |row: usize| {
                    object.0.iter().zip(&columns).map(move |(field, cells)| (field.0.clone(), cells[row]))
                };
                all(0..columns.first().map_or(0, Vec::len), |row| take(Object(cells(row).collect()), &outer))
            }
        }
    }
}

fn prefix(path: &[String]) -> String {
    path.iter().flat_map(|name| [name, "."]).collect()
}

fn all<T>(items: impl IntoIterator<Item = T>, mut goes_on: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    for item in items {
        if !goes_on(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn each_listed<'a>(
    object: Object<'a>,
    path: &[String],
    level: usize,
    outer: &mut Object<'a>,
    take: Take<'a, '_>,
) -> Result<bool> {
    let Some(name) = path.get(level) else { return take(object, outer) };
    let Some(raw) = object.get(name).filter(|&raw| raw != "null") else { return Ok(true) };
    let known = outer.0.len();
    let small = object.0.iter().filter(|field| !is_nested(field.1) && field.1.len() <= MOST_OUTER_BYTES);
    let named = small.map(|(name, raw)| (format!("parent.{}{name}", prefix(&path[..level])).into(), *raw));
    outer.0.extend(named.take(MOST_OUTER_FIELDS));
    let goes_on = all(elements(raw).unwrap_or(vec![raw]), |raw| {
        let not_a_record =
            || Error::input(format!("the list {} holds something other than objects", quoted(name)));
        each_listed(Object::new(raw).ok_or_else(not_a_record)?, path, level + 1, outer, take)
    });
    outer.0.truncate(known);
    goes_on
}

/// The names, and each row's cells.
type Split<'a> = (Vec<Cow<'a, str>>, Vec<Vec<&'a str>>);

fn split<'a>(object: &Object<'a>) -> Option<Split<'a>> {
    let names = elements(object.get("columns")?)?.into_iter().map(as_text).collect::<Option<_>>()?;
    Some((names, elements(object.get("data")?)?.into_iter().map(elements).collect::<Option<_>>()?))
}

/// Each field's cells, if all have the same rows.
fn columns<'a>(object: &Object<'a>) -> Option<Vec<Vec<&'a str>>> {
    let first = Object::new(object.0.first()?.1);
    let cells = |raw: &'a str| match (&first, Object::new(raw)) {
        (Some(first), Some(column)) => {
            let is_by_row =
                column.names().eq(first.names()) && column.names().all(|name| name.parse::<u64>().is_ok());
            is_by_row.then(|| column.0.into_iter().map(|cell| cell.1).collect())
        }
        _ => elements(raw).filter(|cells| cells.len() > 1 && cells.iter().all(|cell| !cell.starts_with('{'))),
    };
    let columns: Vec<Vec<&str>> = object.0.iter().map(|field| cells(field.1)).collect::<Option<_>>()?;
    columns.iter().all(|cells| cells.len() == columns[0].len()).then_some(columns)
}

/// What the records of a list hold, apart from the lists within them.
#[derive(Default)]
struct Content {
    words: f64,
    /// Under the name that was given, or else under a usual name for the text itself.
    has_text: bool,
}

struct Survey<'a> {
    given: Option<&'a String>,
    /// By path; the outermost objects have the empty one.
    lists: BTreeMap<Vec<String>, Content>,
}

impl Survey<'_> {
    /// The tier of the surest name for a text among an object's fields. The name that was given is the surest.
    fn tier(&self, object: &Object, path: &str, level: usize) -> Option<usize> {
        let of_field = |(name, raw): &(Cow<str>, &str)| match (Object::new(raw), self.given) {
            (Some(inner), _) if level < MOST_LEVELS => {
                self.tier(&inner, &format!("{path}{name}."), level + 1)
            }
            (_, Some(given)) => names::could_mean(given, &format!("{path}{name}")).then_some(0),
            (_, None) => names::rank(name, TEXT)
                .filter(|_| !raw.starts_with("[{") && as_text(raw).is_some())
                .map(|rank| rank.1),
        };
        object.0.iter().filter_map(of_field).min()
    }

    /// Counts an object's words for the list at `path[..list]`. It stands for `scale` of that list's records.
    fn visit(&mut self, object: &Object, path: &mut Vec<String>, list: usize, scale: f64) {
        let is_record = path.len() == list;
        let has_text = is_record && self.tier(object, "", 0).is_some_and(|tier| tier < FIRST_STAND_IN);
        let plain = object.0.iter().filter(|field| !is_nested(field.1)).filter_map(|field| as_text(field.1));
        let own = self.lists.entry(path[..list].to_vec()).or_default();
        own.words += scale * plain.map(|text| words(&text)).filter(|&words| words > 1.0).sum::<f64>();
        own.has_text |= has_text;
        if path.len() >= MOST_LEVELS {
            return;
        }
        for (name, raw) in &object.0 {
            path.push(name.to_string());
            if let Some(inner) = Object::new(raw) {
                self.visit(&inner, path, list, scale);
            // The lists within a record that has its text are its links, tags and formatting.
            } else if let Some(records) = elements(raw).filter(|_| !has_text || list == 0) {
                let share = scale * (records.len() as f64 / JUDGED_RECORDS as f64).max(1.0);
                for record in records.into_iter().take(JUDGED_RECORDS).filter_map(Object::new) {
                    self.visit(&record, path, path.len(), share);
                }
            }
            path.pop();
        }
    }
}
