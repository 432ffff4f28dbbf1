//! The options that all tables share.

use crate::error::{Error, Result};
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
