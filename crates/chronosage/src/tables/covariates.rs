//! The topics' shares, by the texts' other columns.

use rayon::prelude::*;

use super::row::row;
use super::selection::Selection;
use super::time::TrendRow;
use crate::covariates::{Coefficient, Design, LevelShares, Observations, Regression, Share};
use crate::error::{Error, Result, quoted_list};
use crate::math::best;
use crate::math::scalar::false_discovery_rates;
use crate::model::{LEAST_SHARE, Model};
use crate::read::Texts;
use crate::runtime::{Runtime, Stage};
use crate::strings::thousands;

row! {
    /// A topic's part of a level's tokens in a period.
    LevelTrendRow<'a> {
        /// The topic's number.
        topic: usize,
        /// The period's label; none for a model without dates.
        period: Option<&'a str>,
        /// From 0 to 1.
        share: f32,
        /// The lower end of the 95% interval.
        low: f32,
        /// Its upper end.
        high: f32,
        /// The level.
        level: String,
    }
}

row! {
    /// How a topic's share of a row differs with a term, at the same time and with the other terms the same.
    EffectRow {
        /// The topic's number.
        topic: usize,
        /// `party=Republican`, or `age`.
        term: String,
        /// The difference in share from the reference, or for one unit more of a number. None if the term cannot be
        /// told from time and the other terms.
        estimate: Option<f32>,
        /// The lower end of the 95% interval. None if the term rests on about one unit of evidence.
        low: Option<f32>,
        /// Its upper end.
        high: Option<f32>,
        /// The least false-discovery rate, among this term's topics, at which it is a finding.
        fdr: Option<f32>,
        /// The cluster-robust standard error.
        error: Option<f32>,
        /// The level that it is compared with.
        reference: Option<String>,
    }
}

impl Model {
    /// [`Model::trends`] within each level of a column, where that level has text. A column other than that of the fit
    /// comes from the `texts`.
    pub fn trends_by(
        &self,
        column: &str,
        texts: Option<Texts>,
        selection: Selection,
        runtime: &Runtime,
    ) -> Result<Vec<LevelTrendRow<'_>>> {
        let topics = selection.topics(self)?;
        let shares = self.level_shares(column, texts, runtime)?;
        let mut rows = Vec::new();
        for topic in topics {
            for (level, name) in shares.names.iter().enumerate().take(selection.top.unwrap_or(usize::MAX)) {
                rows.extend(self.grid().shown().indexes().filter_map(|period| {
                    let Share { value, low, high } = shares.get(level, period, topic)?;
                    let period = self.period_labels().get(period).map(String::as_str);
                    Some(LevelTrendRow { topic, period, share: value, low, high, level: name.clone() })
                }));
            }
        }
        Ok(rows)
    }

    /// [`Model::trends`] as they would be if each level of a column had its overall part of the text in every period.
    pub fn trends_at_fixed_mix(
        &self,
        column: &str,
        texts: Option<Texts>,
        selection: Selection,
        runtime: &Runtime,
    ) -> Result<Vec<TrendRow<'_>>> {
        let places = self.topic_periods(selection)?;
        let shares = self.level_shares(column, texts, runtime)?.at_fixed_mix(self.topic_count());
        let row = |(topic, number, period): (usize, usize, _)| {
            let part = |part: fn(&Share) -> f32| shares[number].as_ref().map(|shares| part(&shares[topic]));
            TrendRow {
                topic,
                period,
                share: part(|share| share.value),
                low: part(|share| share.low),
                high: part(|share| share.high),
            }
        };
        Ok(places.map(row).collect())
    }

    fn level_shares(&self, column: &str, texts: Option<Texts>, runtime: &Runtime) -> Result<LevelShares> {
        if texts.is_none() && self.is_by(column) {
            return LevelShares::of_model(self);
        }
        let rows = Observations::new(self, &[column.into()], texts, runtime)?;
        LevelShares::of_rows(self, column, &rows, runtime)
    }

    /// Each topic's share of a row, as [`Model::documents`] has it, regressed on some columns and the period. A column of
    /// numbers gives a slope, and any other a term for each level but one. A column other than that of the fit comes
    /// from the `texts`. With `top`, only the surest rows are kept.
    pub fn effects(
        &self,
        on: &[impl AsRef<str>],
        texts: Option<Texts>,
        selection: Selection,
        runtime: &Runtime,
    ) -> Result<Vec<EffectRow>> {
        let topics = selection.topics(self)?;
        let names: Vec<String> = on.iter().map(|name| name.as_ref().into()).collect();
        if names.is_empty() || (1..names.len()).any(|place| names[..place].contains(&names[place])) {
            return Err(Error::Setting("--on takes one column or more, each of them once".into()));
        }
        let rows = Observations::new(self, &names, texts, runtime)?;
        let usable = || (0..rows.lengths.len()).filter(|&row| rows.lengths[row] > 0);
        let columns: Vec<_> = names
            .iter()
            .zip(&rows.columns)
            .map(|(name, column)| (&name[..], column, self.is_by(name)))
            .collect();
        let design = Design::new(&columns, usable())?;
        if let left_out @ 1.. = usable().count() - design.rows.len() {
            runtime.note(&format!("Rows left out for an empty cell: {}.", thousands(left_out as u64)));
        }

        let regression = Regression::new(&design, &rows, self.grid().all().len());
        let shares = rows.kept.as_ref().map_or(&rows.shares, |kept| &kept.shares);
        let fit = |topic: usize| {
            runtime.step(Stage::Summarising, 0, None).report()?;
            let share = |row: usize| {
                Some(shares.row(row).get(topic)).filter(|&share| rows.kept.is_some() || share > LEAST_SHARE)
            };
            Ok(regression.fit(|row| share(row).unwrap_or(0.0)))
        };
        let fits: Vec<_> = runtime.install(|| (0..self.topic_count()).into_par_iter().map(fit).collect())?;
        note_gaps(&design, &fits, runtime);

        let mut table = tabulate(&design, &fits);
        table.retain(|row| topics.contains(&row.topic));
        let Some(top) = selection.top else { return Ok(table) };
        let surest = best(table.iter().map(|row| -row.fdr.unwrap_or(2.0)).enumerate(), top);
        Ok(surest.into_iter().map(|(place, _)| table[place].clone()).collect())
    }
}

/// `fits` are topics x terms.
fn tabulate(design: &Design, fits: &[Vec<Option<Coefficient>>]) -> Vec<EffectRow> {
    let rates_of = |term: usize| {
        let p_value = |fit: &Vec<Option<Coefficient>>| {
            fit[term].and_then(|one| one.doubt).map_or(1.0, |doubt| doubt.p_value)
        };
        false_discovery_rates(&Vec::from_iter(fits.iter().map(p_value)), fits.len())
    };
    let rates: Vec<Vec<f64>> = (0..design.terms.len()).map(rates_of).collect();

    let mut rows = Vec::new();
    for (topic, fit) in fits.iter().enumerate() {
        for ((term, coefficient), rates) in design.terms.iter().zip(fit).zip(&rates) {
            let sure = coefficient.and_then(|one| Some((one.estimate, one.doubt?)));
            // A share can differ between levels by no more than the whole.
            let most = if term.reference.is_some() { 1.0 } else { f64::INFINITY };
            rows.push(EffectRow {
                topic,
                term: term.name.clone(),
                estimate: coefficient.map(|one| one.estimate as f32),
                low: sure.map(|(estimate, doubt)| (estimate - doubt.margin).max(estimate.min(-most)) as f32),
                high: sure.map(|(estimate, doubt)| (estimate + doubt.margin).min(estimate.max(most)) as f32),
                fdr: sure.map(|_| rates[topic] as f32),
                error: sure.map(|(_, doubt)| doubt.error as f32),
                reference: term.reference.clone(),
            });
        }
    }
    rows
}

fn note_gaps(design: &Design, fits: &[Vec<Option<Coefficient>>], runtime: &Runtime) {
    let note = |lack: &str, has: fn(Option<Coefficient>) -> bool| {
        let terms = design.terms.iter().enumerate().filter(|entry| fits.iter().all(|fit| has(fit[entry.0])));
        let names: Vec<&String> = terms.map(|entry| &entry.1.name).collect();
        if !names.is_empty() {
            runtime.note(&format!("{lack}: {}.", quoted_list(&names)));
        }
    };
    note("No estimate, since they cannot be told from time or from the other terms", |one| one.is_none());
    note("No interval, since they rest on too few sources", |one| one.is_some_and(|one| one.doubt.is_none()));
}
