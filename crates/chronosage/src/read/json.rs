//! JSON Lines, and an array of objects.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::columns::key;
use super::rows::Rows;
use super::source::Source;
use super::{MAX_RECORD_BYTES, too_long};
use crate::error::{Result, quoted};
use crate::strings::Interner;

/// Objects may leave out a field, so the header is every field of the first so many.
const HEADER_OBJECTS: usize = 1000;
/// As deep as `serde_json` reads.
const MAX_NESTING: usize = 127;

pub fn read_lines(source: Source, rows: &mut Rows) -> Result<()> {
    let sample = String::from_utf8_lossy(&source.sample);
    let objects =
        sample.lines().take(HEADER_OBJECTS).filter_map(|line| serde_json::from_str::<Object>(line).ok());
    let mut fields = Fields::new(objects, rows)?;
    source.lines(|text, line| match text.map_err(|problem| rows.error(problem))? {
        "" => Ok(()),
        text => {
            let object = serde_json::from_str(text).map_err(|cause| {
                let cause = cause.to_string().replace("line 1 column", "column");
                rows.error(format!("line {line} is not one JSON object: {cause}"))
            })?;
            fields.push(object, rows)
        }
    })
}

pub fn read_array(source: Source, rows: &mut Rows) -> Result<()> {
    let mut first = Vec::new();
    // The sample may end in the middle of the array, which is no fault.
    let _ = elements(&source.sample[..], &mut |raw| {
        first.push(raw);
        first.len() < HEADER_OBJECTS
    });
    let mut fields = Fields::new(first.iter().filter_map(|raw| serde_json::from_str(raw.get()).ok()), rows)?;
    let (decoding, mut outcome) = (source.decoding, Ok(()));
    let read = elements(source.into_reader(), &mut |raw| {
        let object = decoding.text(raw.get().as_bytes(), 1).and_then(|text| {
            serde_json::from_str(text).map_err(|_| "this element of the array is not an object".into())
        });
        outcome = object.map_err(|problem| rows.error(problem)).and_then(|object| fields.push(object, rows));
        outcome.is_ok()
    });
    outcome.and(read.map_err(|cause| match cause.to_string() {
        cause if cause.contains("unicode") => {
            rows.error(format!("{cause}; name the file's encoding with --encoding"))
        }
        cause => rows.error(format!("the JSON array cannot be read: {cause}")),
    }))
}

/// Gives `take` one element after another, while it returns true.
fn elements(text: impl Read, take: &mut dyn FnMut(Box<RawValue>) -> bool) -> serde_json::Result<()> {
    let unused = Cell::new(0);
    let mut parser = serde_json::Deserializer::from_reader(BufReader::new(Metered { text, unused: &unused }));
    parser.deserialize_seq(Elements { take, unused: &unused })?;
    parser.end()
}

/// Counts the bytes since the last whole element.
struct Metered<'a, R> {
    text: R,
    unused: &'a Cell<usize>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.text.read(buffer)?;
        self.unused.set(self.unused.get() + read);
        if self.unused.get() > MAX_RECORD_BYTES { Err(io::Error::other(too_long())) } else { Ok(read) }
    }
}

struct Elements<'a> {
    take: &'a mut dyn FnMut(Box<RawValue>) -> bool,
    unused: &'a Cell<usize>,
}

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> std::result::Result<(), A::Error> {
        while array.next_element()?.is_some_and(&mut *self.take) {
            self.unused.set(0);
        }
        Ok(())
    }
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
            self.column_of_name
                .push(column.filter(|&column| rows.columns.in_use().any(|used| used == column)));
        }
        self.column_of_name[id]
    }

    fn push(&mut self, object: Object, rows: &mut Rows) -> Result<()> {
        if rows.columns.header.is_empty() {
            return Err(rows.error("the object has no fields"));
        }
        let mut cells = Vec::with_capacity(4);
        for (name, value) in object.0 {
            if is_too_deep(value.get()) {
                return Err(rows.error(format!("the field {} is nested past the limit of {MAX_NESTING} levels; flatten it or leave it out", quoted(&name.0))));
            }
            if let Some(column) = self.column(&name.0, rows) {
                let cell = as_text(value).map_err(|_| {
                    rows.error(format!("the field {} must hold text or a number", quoted(&name.0)))
                })?;
                cells.push((column, cell));
            }
        }
        rows.push(|column| cells.iter().find(|cell| cell.0 == column).map_or("", |cell| &cell.1))
    }
}

fn is_too_deep(raw: &str) -> bool {
    let opens = || memchr::memchr2_iter(b'[', b'{', raw.as_bytes()).count();
    let too_deep = |cause: serde_json::Error| cause.to_string().starts_with("recursion");
    raw.starts_with(['[', '{'])
        && opens() > MAX_NESTING
        && serde_json::from_str::<serde_json::Value>(raw).is_err_and(too_deep)
}

/// Reads a string that may hold half of a surrogate pair, as a post cut in the middle of an emoji does.
struct Lenient;

impl Visitor<'_> for Lenient {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> std::result::Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

fn as_text(value: &RawValue) -> serde_json::Result<Cow<'_, str>> {
    let raw = value.get();
    Ok(match raw.as_bytes()[0] {
        b'n' => Cow::Borrowed(""),
        b'"' if !raw.contains('\\') => Cow::Borrowed(&raw[1..raw.len() - 1]),
        b'"' | b'{' => Cow::Owned(serde_json::Deserializer::from_str(raw).deserialize_bytes(Lenient)?),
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
