//! An object's fields, parsed no further than is asked.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::values::Scan;

/// Each field's name, and its value as written.
#[derive(Clone, Default)]
pub struct Object<'a>(pub Vec<(Cow<'a, str>, &'a str)>);

/// An outermost object and its text. Python's `NaN` and `Infinity` are not JSON, and are mended to null.
pub fn parse<'a>(text: &'a str, mended: &'a mut String) -> serde_json::Result<(&'a str, Object<'a>)> {
    match serde_json::from_str(text) {
        Err(_) if text.contains("NaN") || text.contains("Infinity") => {
            *mended = without_nan(text);
            Ok((mended, serde_json::from_str(mended)?))
        }
        parsed => Ok((text, parsed?)),
    }
}

fn without_nan(text: &str) -> String {
    let (mut scan, mut mended, mut copied) = (Scan::default(), String::new(), 0);
    for (at, byte) in text.bytes().enumerate() {
        scan.step(byte);
        let starts_here = |word: &&str| text.as_bytes()[at..].starts_with(word.as_bytes());
        if !scan.in_string
            && at >= copied
            && let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(starts_here)
        {
            mended.extend([&text[copied..at], "null"]);
            copied = at + word.len();
        }
    }
    mended + &text[copied..]
}

impl<'a> Object<'a> {
    /// None for any other kind of value.
    pub fn new(raw: &'a str) -> Option<Self> {
        raw.trim_start().starts_with('{').then(|| serde_json::from_str(raw).ok()).flatten()
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|field| &*field.0)
    }
}

/// None for anything but an array.
pub fn elements(raw: &str) -> Option<Vec<&str>> {
    let values: Vec<&RawValue> = raw.starts_with('[').then(|| serde_json::from_str(raw).ok())??;
    Some(values.into_iter().map(RawValue::get).collect())
}

pub fn is_nested(raw: &str) -> bool {
    raw.starts_with(['[', '{'])
}

/// A value as a cell. A list gives its strings, and the `text` of its objects, as chats keep formatted messages.
pub fn as_text(raw: &str) -> Option<Cow<'_, str>> {
    let Some(pieces) = elements(raw) else { return scalar(raw) };
    let is_mixed =
        pieces.iter().any(|piece| is_nested(piece)) && pieces.iter().any(|piece| !is_nested(piece));
    let text = |piece| scalar(Object::new(piece).map_or(Some(piece), |object| object.get("text"))?);
    let texts: Vec<Cow<str>> = pieces.into_iter().map(text).collect::<Option<_>>()?;
    Some(texts.join(if is_mixed { "" } else { " " }).into())
}

fn scalar(raw: &str) -> Option<Cow<'_, str>> {
    match raw.strip_circumfix('"', '"') {
        Some(text) if memchr::memchr(b'\\', text.as_bytes()).is_none() => Some(text.into()),
        Some(_) => serde_json::Deserializer::from_str(raw).deserialize_bytes(Lenient).ok().map(Cow::Owned),
        None if raw == "null" => Some("".into()),
        None => (!is_nested(raw)).then_some(raw.into()),
    }
}

/// Reads a string that may hold half of a surrogate pair, as a post cut in the middle of an emoji does.
struct Lenient;

impl Visitor<'_> for Lenient {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        // The strict check is many times faster.
        Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), String::from))
    }
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<Name, &RawValue>()? {
            self.0.push((name.0, value.get()));
        }
        Ok(self)
    }
}
