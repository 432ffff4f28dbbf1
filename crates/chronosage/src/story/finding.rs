//! One thing that happened.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::history::Turn;

/// What kind of thing a line of the story tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StoryKind {
    /// A topic's life began.
    Arose,
    /// A topic's life ended.
    Faded,
    /// A topic's share rose sharply.
    Grew,
    /// A topic's share fell sharply.
    Shrank,
    /// A topic entered a new era.
    Turned,
    /// A word took another's place.
    Replaced,
    /// Words rose together.
    Surged,
    /// Words fell together.
    Dwindled,
    /// The one line of a story that has no finding.
    Nothing,
}

impl StoryKind {
    /// As the tables write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Arose => "arose",
            Self::Faded => "faded",
            Self::Grew => "grew",
            Self::Shrank => "shrank",
            Self::Turned => "turned",
            Self::Replaced => "replaced",
            Self::Surged => "surged",
            Self::Dwindled => "dwindled",
            Self::Nothing => "nothing",
        }
    }
}

impl fmt::Display for StoryKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for StoryKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: StoryKind,
    pub topic: Option<usize>,
    /// The spans that the sentence compares.
    pub turn: Turn,
    /// In tokens, each counted once for each doubling or halving of its rate.
    pub moved: f64,
    /// The words that the sentence names, each list with its chief one first.
    pub rising: Vec<usize>,
    pub falling: Vec<usize>,
    pub text: String,
}

impl Finding {
    /// The first after the move.
    pub fn period(&self) -> usize {
        self.turn.after.start
    }

    pub fn words(&self) -> impl Iterator<Item = usize> {
        self.rising.iter().chain(&self.falling).copied()
    }
}

/// The rising words and the falling ones, of words that all go one way.
pub fn one_way(words: Vec<usize>, is_rise: bool) -> (Vec<usize>, Vec<usize>) {
    if is_rise { (words, Vec::new()) } else { (Vec::new(), words) }
}
