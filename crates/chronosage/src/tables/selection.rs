//! The options that all tables share.

use std::ops::Range;

use crate::error::{Error, Result, quoted};
use crate::model::Model;

/// Which part of a table to give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct Selection {
    /// Only this topic
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub topic: Option<usize>,

    /// At most this many entries in each list
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<usize>,

    /// The first period, and the one after the last.
    #[cfg_attr(feature = "cli", arg(skip))]
    span: Option<(usize, usize)>,
}

impl Selection {
    /// Words in a list, unless `top` says otherwise.
    pub(crate) const WORDS: usize = 10;

    /// Every topic, with lists of this length.
    pub fn top(top: usize) -> Self {
        Self { top: Some(top), ..Self::default() }
    }

    /// One topic, with lists of the usual length.
    pub fn topic(topic: usize) -> Self {
        Self { topic: Some(topic), ..Self::default() }
    }

    /// The same, from one of a model's periods to another, for [`Model::changes`], [`Model::story`], [`Model::quotes`]
    /// and [`Model::plot`].
    /// Each is a period's label or a date, and `None` leaves that end open.
    pub fn between(self, model: &Model, since: Option<&str>, until: Option<&str>) -> Result<Self> {
        if since.or(until).is_none() {
            return Ok(self);
        }
        model.require_dates()?;
        let periods = &model.header.outline.strata.periods;
        let refuse = |problem: String| {
            let labels = &periods.labels;
            Error::Setting(format!(
                "{problem}; the model's periods run from {} to {}",
                labels[0],
                labels[labels.len() - 1]
            ))
        };
        let named = |written: &str| {
            periods.named(written).ok_or_else(|| refuse(format!("{} is no period or date", quoted(written))))
        };
        let start = since.map(named).transpose()?.map_or(0, |named| named.start);
        let end = until.map(named).transpose()?.map_or(periods.len(), |named| named.end);
        if start >= end {
            return Err(refuse("no period lies in that time".into()));
        }
        Ok(Self { span: Some((start, end)), ..self })
    }

    pub(crate) fn with_top(self, top: Option<usize>) -> Self {
        Self { top, ..self }
    }

    /// None for all time, which takes in undated text.
    pub(crate) fn span(self) -> Option<Range<usize>> {
        self.span.map(|(start, end)| start..end)
    }

    pub(crate) fn topics(self, model: &Model) -> Result<Range<usize>> {
        match (self.topic, model.topic_count()) {
            _ if self.top == Some(0) => Err(Error::Setting("--top must be at least 1".into())),
            (None, count) => Ok(0..count),
            (Some(topic), count) if topic < count => Ok(topic..topic + 1),
            (Some(topic), count) => {
                Err(Error::Setting(format!("there is no topic {topic}; they run from 0 to {}", count - 1)))
            }
        }
    }
}
