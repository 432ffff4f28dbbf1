//! Rows with their topics, their units of evidence and some of their columns.

use std::borrow::Cow;

use crate::corpus::{Basis, Categories, Encoded, Encoding, Slot, is_constant_within, passages_by_row};
use crate::error::{Error, Result, quoted};
use crate::math::SparseRows;
use crate::model::{Model, Recogniser, Rows};
use crate::read::{Input, Needs, Texts, no_column};
use crate::runtime::Runtime;

/// Smaller shares of a row add up to under a thousandth of most topics.
const TRACE: f32 = 1e-4;

/// By input row.
#[derive(Default)]
pub struct Observations<'a> {
    pub slots: Vec<Slot>,
    pub units: Vec<u32>,
    pub lengths: Vec<u32>,
    /// Rows x topics.
    pub shares: SparseRows,
    pub columns: Vec<Categories>,
    /// What the model keeps of the rows, if these are the fitted ones.
    pub kept: Option<Cow<'a, Rows>>,
}

/// The cells that tell the rows' sources.
#[derive(Default)]
struct Sources {
    given: Categories,
    as_fitted: Categories,
}

impl<'a> Observations<'a> {
    /// Without texts, the only column is that of the model's levels.
    pub fn new(model: &'a Model, names: &[String], texts: Option<Texts>, runtime: &Runtime) -> Result<Self> {
        match texts {
            Some(texts) => Self::read(model, names, texts, runtime),
            None => Self::of_model(model, names),
        }
    }

    fn of_model(model: &'a Model, names: &[String]) -> Result<Self> {
        let refuse = |problem: String| Error::Setting(format!("{problem}; give the texts with --texts"));
        if let Some(other) = names.iter().find(|name| !model.is_by(name)) {
            return Err(refuse(format!("the model does not keep the column {}", quoted(other))));
        }
        let rows = model.rows.as_ref().ok_or_else(|| refuse("the model keeps no results by row".into()))?;
        let mut column = Categories::default();
        (0..rows.slots.len()).for_each(|row| {
            column.push_label(rows.levels.get(row).map_or("", |level| &model.levels()[level]))
        });
        Ok(Self {
            slots: rows.slots.clone(),
            units: rows.units.clone(),
            lengths: rows.lengths.clone(),
            shares: rows.shares.clone(),
            columns: vec![column; names.len()],
            kept: Some(Cow::Borrowed(rows)),
        })
    }

    fn read(model: &'a Model, names: &[String], texts: Texts, runtime: &Runtime) -> Result<Self> {
        let input = Input { other_columns: names.to_vec(), ..texts.input() };
        let outline = &model.header.outline;
        let group_column = outline.group_column();
        let recogniser = Recogniser::new(model, texts);
        let mut met = recogniser.none_met();
        let usual = recogniser.encoding();
        let encoding = Encoding { needs: Needs { wished: group_column, ..usual.needs }, ..usual };

        let mut found = Self { columns: vec![Categories::default(); names.len()], ..Self::default() };
        let mut sources = Sources::default();
        let mut fitted_rows = Vec::new();
        let work = |batch: &Encoded| {
            let bags = batch.words.bags();
            (model.shares(runtime.level, batch), recogniser.marks(batch, &bags), bags)
        };
        encoding.stream(texts.with_input(&input), runtime, work, |batch, (shares, marks, bags)| {
            fitted_rows.extend(met.add(&marks));
            for (row, passages) in passages_by_row(&batch.sources).enumerate() {
                found.lengths.push(passages.map(|passage| bags.row(passage).sum() as u32).sum());
                found
                    .shares
                    .push_row(shares.values(row).iter().copied().enumerate().filter(|entry| entry.1 > TRACE));
            }
            sources.add(batch, group_column, outline.grouped_by.is_some());
            found.add_columns(batch, names)
        })?;

        let is_fitted = recogniser.check(&met).is_ok();
        if !is_fitted {
            runtime
                .note("These are not the texts that the model was fitted on, so their topics were inferred.");
        }
        found.kept = model.rows.as_ref().filter(|_| is_fitted).map(|rows| rows.select(&fitted_rows));
        let passed_over =
            fitted_rows.iter().zip(&mut found.lengths).filter(|row| is_fitted && row.0.is_none());
        passed_over.for_each(|(_, length)| *length = 0);
        // Blocks of one speech are no sample of its party.
        let is_of_dates = |column: &Categories| {
            is_constant_within(units_of(&sources.as_fitted).into_iter().zip(&column.of_row))
        };
        let are_too_fine = outline.grouped_by == Some(Basis::Order) && found.columns.iter().any(is_of_dates);
        let kept_units =
            found.kept.as_ref().map(|rows| &rows.units).filter(|units| !units.is_empty() && !are_too_fine);
        found.units = match (kept_units, group_column) {
            _ if sources.given.names.len() > 0 || input.has_no_group() => units_of(&sources.given),
            (Some(units), _) => units.clone(),
            (None, Some(name)) if sources.as_fitted.names.len() == 0 => {
                let problem = format!(
                    "the fit's groups came from the column {}, which these texts lack; name another with --group, or give --group none",
                    quoted(name)
                );
                return Err(Error::input(problem));
            }
            (None, _) => units_of(&sources.as_fitted),
        };
        Ok(found)
    }

    fn add_columns(&mut self, batch: &Encoded, names: &[String]) -> Result<()> {
        self.slots.extend(&batch.slots);
        for (column, name) in self.columns.iter_mut().zip(names).filter(|_| !batch.slots.is_empty()) {
            let cells = batch.rows.other(Some(name)).ok_or_else(|| no_column(name))?;
            cells.iter().for_each(|cell| column.push_label(cell));
        }
        Ok(())
    }
}

impl Sources {
    /// Groups that were found in the dates or the order are taken as the dates.
    fn add(&mut self, batch: &Encoded, column: Option<&String>, were_found: bool) {
        let rows = &batch.rows;
        rows.groups.iter().for_each(|cell| self.given.push_exact(cell));
        let cells = match column {
            Some(name) => rows.other(Some(name)),
            None => were_found.then_some(&rows.dates),
        };
        cells.iter().flat_map(|cells| cells.iter()).for_each(|cell| self.as_fitted.push_label(cell));
        self.as_fitted.fill_to(self.given.of_row.len());
    }
}

/// A row with no group is a unit of its own.
fn units_of(groups: &Categories) -> Vec<u32> {
    let alone = groups.names.len() as u32..;
    groups.of_row.iter().zip(alone).map(|(group, own)| group.unwrap_or(own)).collect()
}
