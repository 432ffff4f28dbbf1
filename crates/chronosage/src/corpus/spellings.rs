//! Every word as it was met, and which of them are forms of one word.

use std::borrow::Cow;

use rayon::prelude::*;

use super::chunk::DROPPED;
use crate::strings::Interner;
use crate::text::Pipeline;

pub struct Spellings {
    pub all: Interner,
    pub keys: Interner,
    /// For each of `all`; [`DROPPED`] for a stop word.
    pub key_of: Vec<u32>,
    /// For each of `all`, the one that it is shown as: "état" for "l'état".
    pub shown_as: Vec<u32>,
}

impl Spellings {
    pub fn new(mut all: Interner, pipeline: &Pipeline) -> Self {
        let mut shown_as = Vec::with_capacity(all.strings.len());
        for number in 0..all.strings.len() {
            let met = all.strings.get(number);
            let other = Some(pipeline.spelling(met)).filter(|shown| shown != met).map(Cow::into_owned);
            shown_as.push(other.map_or(number as u32, |shown| all.intern(&shown)));
        }
        shown_as.extend(shown_as.len() as u32..all.strings.len() as u32);
        let key = |spelling: usize| pipeline.usable_key(all.strings.get(spelling));
        let found: Vec<Option<String>> = (0..all.strings.len()).into_par_iter().map(key).collect();
        let mut keys = Interner::default();
        Self {
            key_of: found.iter().map(|key| key.as_ref().map_or(DROPPED, |key| keys.intern(key))).collect(),
            all,
            keys,
            shown_as,
        }
    }

    /// The number of a spelling, which may be new.
    pub fn add(&mut self, spelling: &str, pipeline: &Pipeline) -> u32 {
        let number = self.all.intern(spelling);
        if number as usize == self.key_of.len() {
            self.shown_as.push(number);
            self.key_of.push(self.keys.intern(&pipeline.key(spelling)));
        }
        number
    }
}
