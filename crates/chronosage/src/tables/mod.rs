//! The answers that a model gives, as typed rows that the command, the report and Python all share.

mod documents;
mod info;
mod names;
mod time;
mod topics;
mod word;
mod write;

use std::borrow::Cow;

pub use self::documents::DocumentRow;
pub(crate) use self::info::extend;
pub use self::names::Naming;
pub use self::time::{ChangeRow, PeriodRow, TimelineRow, TrendRow};
pub use self::topics::{Ranking, TopicRow};
pub use self::word::WordRow;
#[cfg(feature = "cli")]
pub(crate) use self::write::safe_json;
pub use self::write::{Format, TableWriter, printable};
use crate::error::{Error, Result};
use crate::model::Model;

/// One value of a table.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value.
    Empty,
    /// A whole number.
    Count(u64),
    /// Always finite.
    Number(f32),
    /// Text, which may be a user's.
    Text(Cow<'a, str>),
}

/// A line of a table.
pub trait Row {
    /// The names of the columns.
    const COLUMNS: &'static [&'static str];

    /// The values, in the order of the columns.
    fn cells(&self) -> Vec<Cell<'_>>;
}

pub(crate) trait ToCell {
    fn cell(&self) -> Cell<'_>;
}

macro_rules! cells {
    ($($kind:ty: $value:ident => $cell:expr;)*) => {$(
        impl ToCell for $kind {
            fn cell(&self) -> Cell<'_> {
                let $value = self;
                $cell
            }
        }
    )*};
}

cells! {
    usize: count => Cell::Count(*count as u64);
    u64: count => Cell::Count(*count);
    f32: number => if number.is_finite() { Cell::Number(*number) } else { Cell::Empty };
    &str: text => Cell::Text(Cow::Borrowed(text));
    String: text => Cell::Text(Cow::Borrowed(text));
    Cow<'_, str>: text => Cell::Text(Cow::Borrowed(text));
    Vec<&str>: words => Cell::Text(words.join(" ").into());
}

impl<T: ToCell> ToCell for Option<T> {
    fn cell(&self) -> Cell<'_> {
        self.as_ref().map_or(Cell::Empty, T::cell)
    }
}

/// Defines a struct whose fields are a table's columns.
macro_rules! row {
    ($(#[$about:meta])* $name:ident $(<$life:lifetime>)? { $($(#[$doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name $(<$life>)? { $($(#[$doc])* pub $field: $kind,)* }

        impl $(<$life>)? $crate::tables::Row for $name $(<$life>)? {
            const COLUMNS: &'static [&'static str] = &[$(stringify!($field)),*];

            fn cells(&self) -> Vec<$crate::tables::Cell<'_>> {
                vec![$($crate::tables::ToCell::cell(&self.$field)),*]
            }
        }
    };
}
pub(crate) use row;

/// Which part of a table to give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Selection {
    /// Only this topic
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub topic: Option<usize>,

    /// At most this many entries in each list
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<usize>,
}

impl Selection {
    /// Words in a list, unless `top` says otherwise.
    pub(crate) const WORDS: usize = 10;

    /// Every topic, with lists of this length.
    pub fn top(top: usize) -> Self {
        Self { topic: None, top: Some(top) }
    }

    /// One topic, with lists of the usual length.
    pub fn topic(topic: usize) -> Self {
        Self { topic: Some(topic), top: None }
    }

    pub(crate) fn topics(self, model: &Model) -> Result<std::ops::Range<usize>> {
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

/// The `top` entries with the highest scores, best first; ties go to the lower index.
pub(crate) fn best(entries: impl Iterator<Item = (usize, f32)>, top: usize) -> Vec<(usize, f32)> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let (mut kept, mut floor) = (Vec::new(), f32::NEG_INFINITY);
    for entry in entries {
        if entry.1 >= floor {
            kept.push(entry);
            if kept.len() > top.saturating_mul(4).max(64) {
                floor = kept.select_nth_unstable_by(top, order).1.1;
                kept.truncate(top);
            }
        }
    }
    kept.sort_unstable_by(order);
    kept.truncate(top);
    kept
}
