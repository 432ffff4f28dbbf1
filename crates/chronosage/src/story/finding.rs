//! One thing that happened.

use std::fmt;

use serde::{Serialize, Serializer};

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
    /// The first after the move.
    pub period: usize,
    /// In tokens, each counted once for each doubling or halving of its rate.
    pub moved: f64,
    /// Those that the sentence names, the chief one first.
    pub words: Vec<usize>,
    pub text: String,
}
