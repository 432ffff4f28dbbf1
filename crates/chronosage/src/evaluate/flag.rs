//! What may be wrong with a topic.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::tables::{Cell, ToCell};

/// Why a topic may not be worth reading. It is displayed and serialised as the tables write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flag {
    /// Nothing was found, which the tables leave blank.
    Sound,
    /// It shares most of its words with this larger topic.
    NearDuplicate(usize),
    /// It has next to no text.
    AlmostUnused,
    /// Its words are every topic's.
    Generic,
    /// Its words seldom meet in a document.
    Incoherent,
    /// Its keywords are too rare or have too little in common.
    Unsupported,
    /// Fewer than half of the fit's runs found it.
    Unstable,
}

impl fmt::Display for Flag {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sound => Ok(()),
            Self::NearDuplicate(larger) => write!(formatter, "near-duplicate of {larger}"),
            Self::AlmostUnused => formatter.write_str("junk: almost unused"),
            Self::Unsupported => {
                formatter.write_str("unsupported: its keywords are rare or have little in common")
            }
            Self::Unstable => formatter.write_str("unstable: most runs did not find it"),
            Self::Generic => formatter.write_str("junk: its words are every topic's"),
            Self::Incoherent => formatter.write_str("junk: its words seldom meet"),
        }
    }
}

impl Serialize for Flag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl ToCell for Flag {
    fn cell(&self) -> Cell<'_> {
        Cell::Text(self.to_string().into())
    }
}
