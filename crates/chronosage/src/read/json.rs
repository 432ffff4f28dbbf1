//! JSON Lines: one object a line.

use std::borrow::Cow;
use std::fmt;
use std::io::{BufRead, Read};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::columns::key;
use super::source::Source;
use super::{MAX_RECORD_BYTES, Rows};
use crate::error::{Error, Result, quoted};
use crate::strings::Interner;

pub fn read_lines(source: Source, rows: &mut Rows) -> Result<()> {
    // Objects may leave out a field, so the header is every field of the first thousand.
    let sample = String::from_utf8_lossy(&source.sample).into_owned();
    let objects = sample.lines().take(1000).filter_map(|line| serde_json::from_str::<Object>(line).ok());
    let mut fields = Fields::new(objects, rows)?;
    let decoding = source.decoding;
    let (mut reader, mut bytes) = (source.into_reader(), Vec::new());
    for line in 1.. {
        bytes.clear();
        match reader.by_ref().take(MAX_RECORD_BYTES as u64 + 1).read_until(b'\n', &mut bytes) {
            Ok(0) => break,
            Ok(read) if read > MAX_RECORD_BYTES => return Err(rows.too_long()),
            Ok(_) => {}
            Err(cause) => return Err(Error::io(rows.path)(cause)),
        }
        let text = decoding.text(&bytes, line).map_err(|problem| rows.error(problem))?.trim();
        if !text.is_empty() {
            let object = serde_json::from_str(text).map_err(|cause| {
                let cause = cause.to_string().replace("line 1 column", "column");
                rows.error(format!("line {line} is not one JSON object: {cause}"))
            })?;
            fields.push(object, rows)?;
        }
    }
    Ok(())
}

/// Maps field names to the columns in use.
struct Fields {
    names: Interner,
    column_of_name: Vec<Option<usize>>,
}

impl Fields {
    fn new<'a>(sample: impl Iterator<Item = Object<'a>>, rows: &mut Rows) -> Result<Self> {
        let (mut keys, mut header) = (Interner::default(), Vec::new());
        for object in sample {
            let known = header.len();
            for (name, _) in object.0 {
                // Another row's spelling of a known field is that field.
                if keys.find(&key(&name.0)).is_none_or(|id| id as usize >= known) {
                    keys.intern(&key(&name.0));
                    header.push(name.0.into_owned());
                }
            }
        }
        // With no object to go by, the first line's own error says more than a missing column would.
        if !header.is_empty() {
            rows.start(header)?;
        }
        Ok(Self { names: Interner::default(), column_of_name: Vec::new() })
    }

    fn column(&mut self, name: &str, rows: &Rows) -> Option<usize> {
        let id = self.names.intern(name) as usize;
        if id == self.column_of_name.len() {
            let header = &rows.columns.header;
            let exact = header.iter().position(|known| known == name);
            let column = exact.or_else(|| header.iter().position(|known| key(known) == key(name)));
            self.column_of_name.push(column.filter(|&column| rows.columns.in_use().any(|used| used == column)));
        }
        self.column_of_name[id]
    }

    fn push(&mut self, object: Object, rows: &mut Rows) -> Result<()> {
        if rows.columns.header.is_empty() {
            return Err(rows.error("the object has no fields"));
        }
        let mut cells = Vec::with_capacity(4);
        for (name, value) in object.0 {
            if let Some(column) = self.column(&name.0, rows) {
                let cell = as_text(value)
                    .map_err(|_| rows.error(format!("the field {} must hold text or a number", quoted(&name.0))))?;
                cells.push((column, cell));
            }
        }
        rows.push(|column| cells.iter().find(|cell| cell.0 == column).map_or("", |cell| &cell.1))
    }
}

fn as_text(value: &RawValue) -> serde_json::Result<Cow<'_, str>> {
    let raw = value.get();
    Ok(match raw.as_bytes()[0] {
        b'n' => Cow::Borrowed(""),
        b'"' if !raw.contains('\\') => Cow::Borrowed(&raw[1..raw.len() - 1]),
        b'"' | b'{' => Cow::Owned(serde_json::from_str(raw)?),
        b'[' => Cow::Owned(serde_json::from_str::<Vec<String>>(raw)?.join(" ")),
        _ => Cow::Borrowed(raw),
    })
}

/// An object's fields, their values left unparsed.
struct Object<'a>(Vec<(Name<'a>, &'a RawValue)>);

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
