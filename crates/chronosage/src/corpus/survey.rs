//! A column of dates that is spread over many machines, in a form small enough to bring together.

use std::collections::BTreeMap;

use super::chunk::Chunk;
use super::dating::{DateColumn, Dating, Weight};
use super::periods::Period;
use super::preparation::Preparation;
use crate::error::{Error, Result};
use crate::read::{DateForm, Input, Record};
use crate::strings::Interner;
use crate::text::Lexer;

/// Each distinct date of some records, without its time of day, with its rows and tokens.
pub fn survey_dates(
    records: &[Record],
    input: &Input,
    preparation: &Preparation,
) -> Result<Vec<(String, [u64; 2])>> {
    let mut form = DateForm::new(input.date_format.as_deref())?;
    let values: Vec<_> = records.iter().map(|record| form.parse(record.date.trim())).collect();
    form.learn(&values);
    let chunk = Chunk::lex(
        &mut Lexer::new(Interner::default(), preparation.rules()),
        &records.iter().map(|record| record.text).collect(),
    );
    let mut sums = BTreeMap::<String, [u64; 2]>::new();
    for ((record, value), tokens) in records.iter().zip(values).zip(chunk.rows()) {
        let shorter = form.without_time(value).filter(|_| preparation.period != Period::Label);
        let sum = sums.entry(shorter.unwrap_or_else(|| record.date.trim().into())).or_default();
        *sum = [sum[0] + 1, sum[1] + tokens.len() as u64];
    }
    Ok(sums.into_iter().collect())
}

/// `input`, with the order of day and month that these surveyed dates show, so that any batch can be read alone.
/// Fails if one of them cannot be read.
pub fn settle_dates(dates: &[&str], input: &Input, preparation: &Preparation) -> Result<Input> {
    let column = DateColumn::of(dates.iter().copied());
    let mut form = DateForm::new(input.date_format.as_deref())?.for_survey();
    let is_parsed = preparation.period != Period::Label || preparation.range()?.is_set();
    let values = column.parse(is_parsed.then_some(&form));
    form.learn(&values);
    column.read(&values, std::slice::from_ref(&form), input.skip_bad_dates).map_err(without_row)?;
    Ok(Input { date_format: input.date_format.clone().or(form.order_name()), ..input.clone() })
}

/// The periods of surveyed dates, each with its rows and tokens.
pub fn date_survey(dates: &[(&str, [u64; 2])], input: &Input, preparation: &Preparation) -> Result<Dating> {
    let form = DateForm::new(input.date_format.as_deref())?.for_survey();
    let column = DateColumn::of(dates.iter().map(|date| date.0));
    let weights = dates.iter().map(|&(_, [rows, tokens])| Weight { rows, tokens });
    column.make_periods(preparation, form, input.skip_bad_dates, weights, None).map_err(without_row)
}

fn without_row(error: Error) -> Error {
    if let Error::Input { problem, .. } = error { Error::input(problem) } else { error }
}
