//! A record's fields as cells. A field within another is named by its dotted path.

use std::borrow::Cow;

use super::object::{Object, as_text};
use super::shape::{MOST_LEVELS, Shape};
use crate::error::{Result, quoted};
use crate::read::columns::names::key;
use crate::read::rows::Rows;
use crate::read::sample::Sample;
use crate::strings::Interner;

/// Names are remembered up to this many, since an export may use ids as names.
const MOST_NAMES: usize = 100_000;

/// Gives `visit` each field's path and value, and goes into those for which it returns true.
fn walk<'a>(
    object: &Object<'a>,
    path: &mut String,
    level: usize,
    visit: &mut dyn FnMut(&str, &'a str) -> bool,
) {
    let start = path.len();
    for (name, raw) in &object.0 {
        path.push_str(name);
        if visit(path, raw)
            && level < MOST_LEVELS
            && let Some(inner) = Object::new(raw)
        {
            path.push('.');
            walk(&inner, path, level + 1, visit);
        }
        path.truncate(start);
    }
}

/// Records may leave out a field, so the header is every field of the first ones.
pub fn sample(shape: &Shape, objects: &[Object]) -> Result<Sample> {
    let mut sample = Sample::with_header(Vec::new());
    let mut names = Interner::default();
    let mut keys = Interner::default();
    let mut column_of_name: Vec<usize> = Vec::new();
    let mut column_of_key: Vec<usize> = Vec::new();
    let mut add = |record: Object, outer: &Object| {
        let earlier = sample.header.len();
        let mut cells = Vec::new();
        let mut visit = |name: &str, raw: &str| {
            if raw.starts_with('{') {
                return true;
            }
            let id = names.intern(name) as usize;
            if id == column_of_name.len() {
                // Another row's spelling of a known field is that field.
                let key_id = keys.intern(&key(name)) as usize;
                let known = column_of_key.get(key_id).copied().filter(|&column| column < earlier);
                column_of_name.push(known.unwrap_or(sample.header.len()));
                column_of_key.resize(column_of_key.len().max(key_id + 1), sample.header.len());
                sample.header.extend(known.is_none().then(|| name.to_owned()));
            }
            cells.push((column_of_name[id], as_text(raw).map_or_default(Cow::into_owned)));
            false
        };
        [&record, outer].into_iter().for_each(|object| walk(object, &mut String::new(), 0, &mut visit));
        Ok(sample.push(cells))
    };
    for object in objects {
        if !shape.each_record(object.clone(), &mut add)? {
            break;
        }
    }
    Ok(sample)
}

/// What a path is to the columns in use.
#[derive(Clone, Copy)]
struct Use {
    column: Option<usize>,
    leads_to_one: bool,
}

/// Finds the columns in use among a record's fields.
pub struct Fields {
    header: Interner,
    names: Interner,
    uses: Vec<Use>,
    /// The name after the last one met.
    next: usize,
    path: String,
}

impl Fields {
    pub fn new(header: &[String]) -> Self {
        let mut known = Interner::default();
        header.iter().for_each(|name| _ = known.intern(name));
        Self { header: known, names: Interner::default(), uses: Vec::new(), next: 0, path: String::new() }
    }

    fn use_of(&mut self, name: &str, rows: &Rows) -> Use {
        // Records mostly have their fields in one order, which spares a look-up.
        let is_next = self.next < self.uses.len() && self.names.strings.get(self.next) == name;
        if let Some(id) = if is_next { Some(self.next) } else { self.names.find(name).map(|id| id as usize) }
        {
            self.next = id + 1;
            return self.uses[id];
        }
        let named = |column: usize| rows.columns.header[column].as_str();
        let is_known = self.header.find(name).is_some();
        let is_meant =
            |&column: &usize| if is_known { named(column) == name } else { key(named(column)) == key(name) };
        let is_within = |column: usize| {
            named(column).match_indices('.').any(|(dot, _)| key(&named(column)[..dot]) == key(name))
        };
        let found = Use {
            column: rows.columns.in_use().find(is_meant),
            leads_to_one: rows.columns.in_use().any(is_within),
        };
        if self.uses.len() < MOST_NAMES {
            self.names.intern(name);
            self.uses.push(found);
        }
        found
    }

    pub fn push(&mut self, record: Object, outer: &Object, rows: &mut Rows) -> Result<()> {
        let mut path = std::mem::take(&mut self.path);
        let mut found = Vec::with_capacity(4);
        self.next = 0;
        for object in [&record, outer] {
            walk(object, &mut path, 0, &mut |name, raw| {
                let Use { column, leads_to_one } = self.use_of(name, rows);
                found.extend(column.map(|column| (column, as_text(raw))));
                leads_to_one
            });
        }
        self.path = path;
        if let Some((column, _)) =
            found.iter().find(|cell| cell.1.is_none() && rows.columns.is_needed(cell.0))
        {
            let name = quoted(&rows.columns.header[*column]);
            return Err(rows.error(format!(
                "the field {name} must hold text or a number; name a field within it by its path"
            )));
        }
        rows.push(|column| {
            found.iter().find(|cell| cell.0 == column).and_then(|cell| cell.1.as_deref()).unwrap_or("")
        })
    }
}
