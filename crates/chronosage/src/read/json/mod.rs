//! JSON: lines, an array, or a document with its records somewhere inside.

mod fields;
mod object;
mod shape;
mod values;

use self::fields::Fields;
use self::object::Object;
use self::shape::Shape;
use super::input::Input;
use super::rows::Rows;
use super::sample::{SAMPLE_BYTES, Sample};
use super::source::Source;
use crate::error::{Error, Result};

/// Whether a text starts as JSON does. Twitter's archive puts an assignment before it.
pub fn is_json(sample: &[u8]) -> bool {
    match sample.trim_ascii_start() {
        [b'{', ..] => true,
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b']' | b'[', ..]),
        other => other.starts_with(values::ASSIGNMENT),
    }
}

pub fn read(source: Source, rows: &mut Rows) -> Result<()> {
    let mut table = Table::default();
    values::each(source, &mut |text, line| {
        let text = text.map_err(|problem| rows.error(problem).at_row(table.next_row()))?;
        table.add(text, line, rows)
    })?;
    if table.reading.is_none() { table.start(true, rows) } else { Ok(()) }
}

/// Holds the first values back, until there are enough to find the records and their columns by.
#[derive(Default)]
struct Table {
    held: Vec<String>,
    held_bytes: usize,
    values: usize,
    reading: Option<(Shape, Fields)>,
}

impl Table {
    fn next_row(&self) -> usize {
        self.values + 1
    }

    fn add(&mut self, text: &str, line: u64, rows: &mut Rows) -> Result<()> {
        if self.reading.is_none() && (self.held.len() >= Sample::ROWS || self.held_bytes >= SAMPLE_BYTES) {
            self.start(false, rows)?;
        }
        let row = self.next_row();
        self.values += 1;
        let invalid = |cause: serde_json::Error| {
            let line = line + cause.line().saturating_sub(1) as u64;
            let cause = cause.to_string();
            let cause = cause.split(" at line ").next().unwrap_or("");
            Error::input(format!("line {line} is not valid in a JSON object: {cause}")).at_row(row)
        };
        let mut mended = String::new();
        let (text, object) = object::parse(text, &mut mended).map_err(invalid)?;
        match &mut self.reading {
            Some((shape, fields)) => push(shape, fields, object, rows),
            None => {
                self.held_bytes += text.len();
                self.held.push(text.to_owned());
                Ok(())
            }
        }
    }

    fn start(&mut self, is_whole: bool, rows: &mut Rows) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        let objects: Vec<Object> = held.iter().filter_map(|value| Object::new(value)).collect();
        let like = rows.needs.like.filter(|_| rows.input.text.is_empty());
        let shape = Shape::find(&objects, rows.input.text.first(), like.and_then(|like| like.text.first()))?;
        let mut sample = fields::sample(&shape, &objects)?;
        sample.is_whole &= is_whole;
        if sample.rows == 0 && is_whole {
            return rows.pass_over_empty();
        }
        let mut fields = Fields::new(&sample.header);
        let input = within(rows.input, &shape.prefix());
        rows.start_as(sample, &input)?;
        objects.into_iter().try_for_each(|object| push(&shape, &mut fields, object, rows))?;
        self.reading = Some((shape, fields));
        Ok(())
    }
}

fn push(shape: &Shape, fields: &mut Fields, object: Object, rows: &mut Rows) -> Result<()> {
    shape.each_record(object, &mut |record, outer| fields.push(record, outer, rows).map(|()| true)).map(drop)
}

/// The options, with paths that start at the records and no longer at the top.
fn within(input: &Input, prefix: &str) -> Input {
    let mut input = input.clone();
    let Input { text, date, id, group, label, by, other_columns, .. } = &mut input;
    for name in text.iter_mut().chain(other_columns).chain([date, id, group, label, by].into_iter().flatten())
    {
        *name = name.trim_prefix(prefix).to_owned();
    }
    input
}
