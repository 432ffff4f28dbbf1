//! Cuts a stream into its outermost objects, so that only one is in memory at a time.

use std::io::BufRead;

use crate::error::{Error, Result};
use crate::read::record::{MAX_RECORD_BYTES, too_long};
use crate::read::source::{MAX_HELD_BYTES, Source, line_end};

/// What comes before the array in the files of Twitter's archive.
pub const ASSIGNMENT: &[u8] = b"window.YTD.";
/// As deep as `serde_json` reads.
const MAX_NESTING: usize = 128;

/// Takes an object's text, or what is wrong with it, and the line on which it starts.
pub type Take<'a> = &'a mut dyn FnMut(std::result::Result<&str, String>, u64) -> Result<()>;

/// Follows strings and brackets through JSON, a byte at a time.
#[derive(Default)]
pub struct Scan {
    depth: usize,
    pub in_string: bool,
    is_escaped: bool,
}

impl Scan {
    pub fn step(&mut self, byte: u8) {
        match (self.in_string, byte) {
            (true, _) if self.is_escaped => self.is_escaped = false,
            (true, b'\\') => self.is_escaped = true,
            (_, b'"') => self.in_string = !self.in_string,
            (false, b'{' | b'[') => self.depth += 1,
            (false, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }

    /// Steps through `bytes` until the brackets close or go too deep, and returns how many that took.
    fn until_closed(&mut self, bytes: &[u8]) -> Option<usize> {
        let stops = |&byte: &u8| {
            self.step(byte);
            self.depth == 0 || self.depth > MAX_NESTING
        };
        bytes.iter().position(stops).map(|last| last + 1)
    }
}

fn too_deep() -> String {
    format!("a field is nested past the limit of {} levels; flatten it or leave it out", MAX_NESTING - 1)
}

pub fn each(source: Source, take: Take) -> Result<()> {
    let end = line_end(&source.sample);
    let first_line =
        source.sample.trim_ascii_start().split(|&byte| byte == end).next().unwrap_or(&[]).trim_ascii();
    // A line as long as a record may be is a whole export, or else too long either way.
    let closes = Scan::default().until_closed(first_line).filter(|_| first_line.len() < MAX_RECORD_BYTES);
    let is_named_lines =
        matches!(&*source.ending(), "jsonl" | "ndjson") && first_line.len() > 1 && closes.is_none();
    if !first_line.starts_with(b"[")
        && (is_named_lines || first_line.starts_with(b"{") && closes == Some(first_line.len()))
    {
        each_line(source, take)
    } else {
        each_in_stream(source, take)
    }
}

/// Finding the end of a line is several times as fast as following the brackets.
fn each_line(source: Source, take: Take) -> Result<()> {
    source.lines(|text, line| match text {
        Ok("") => Ok(()),
        Ok(text) if is_too_deep(text.trim_start()) => take(Err(too_deep()), line),
        text => take(text, line),
    })
}

fn is_too_deep(text: &str) -> bool {
    let mut scan = Scan::default();
    let could_be = memchr::memchr2_iter(b'[', b'{', text.as_bytes()).nth(MAX_NESTING).is_some();
    could_be && scan.until_closed(text.as_bytes()).is_some() && scan.depth > 0
}

fn each_in_stream(source: Source, take: Take) -> Result<()> {
    let decoding = source.decoding;
    let path = source.path.clone();
    let has_assignment = source.sample.trim_ascii_start().starts_with(ASSIGNMENT);
    let mut reader = source.into_reader();
    if has_assignment {
        reader.skip_until(b'=').map_err(Error::io(&path))?;
    }
    let mut value = Vec::new();
    let mut line = 1;
    let mut in_array = false;
    while let Some(&byte) = reader.fill_buf().map_err(Error::io(&path))?.first() {
        if byte == b'{' {
            // An object on its own may be a whole export.
            let limit = if in_array { MAX_RECORD_BYTES } else { MAX_HELD_BYTES as usize };
            let problem = read_object(&mut reader, limit, &mut value).map_err(Error::io(&path))?;
            take(problem.map_or_else(|| decoding.text(&value, line), Err), line)?;
            line += memchr::memchr_iter(b'\n', &value).count() as u64;
            continue;
        }
        match (byte, in_array) {
            (b'[', false) | (b']', true) => in_array = !in_array,
            (b'\n', _) => line += 1,
            (b' ' | b'\t' | b'\r' | b',' | b';', _) => {}
            _ => return take(Err(format!("line {line} has something other than a JSON object")), line),
        }
        reader.consume(1);
    }
    if in_array {
        take(Err("the JSON array is never closed; the file may be cut short".into()), line)
    } else {
        Ok(())
    }
}

/// Reads the object that comes next into `value`, or says why it cannot be read.
fn read_object(
    reader: &mut impl BufRead,
    limit: usize,
    value: &mut Vec<u8>,
) -> std::io::Result<Option<String>> {
    let mut scan = Scan::default();
    value.clear();
    loop {
        let bytes = reader.fill_buf()?;
        let end = scan.until_closed(bytes);
        let length = end.unwrap_or(bytes.len());
        if value.len() + length > limit {
            let whole = || {
                format!(
                    "the JSON object is past the limit of {} MB; save its records as JSON Lines",
                    limit >> 20
                )
            };
            return Ok(Some(if limit == MAX_RECORD_BYTES { too_long() } else { whole() }));
        }
        value.extend_from_slice(&bytes[..length]);
        reader.consume(length);
        match end {
            Some(_) => return Ok((scan.depth > 0).then(too_deep)),
            None if length == 0 => {
                return Ok(Some("the JSON object is never closed; the file may be cut short".into()));
            }
            None => {}
        }
    }
}
