//! Words that take the place of others.
//!
//! One must fall as the other rises, by about as much. Among hundreds of changes many pairs do that by chance, so the two
//! must also keep the same company, and suit each other better than either suits another word.

use fearless_simd::Level;
use foldhash::HashMap;
use rayon::prelude::*;

use super::clues::Replacement;
use super::company::Samples;
use super::series::Turn;
use super::track::{Track, slack};
use crate::corpus::Documents;
use crate::math::best;
use crate::math::scalar::ln;

/// In each topic this many words are compared: those that move the most text.
const MOST_WORDS: usize = 120;
/// Each of the two must move this many times over.
const LEAST_GROWTH: f64 = 4.0;
/// And neither's step may be more than this many times the other's.
const MOST_MISMATCH: f64 = 2.5;
/// Of their company. Words of one subject that are no substitutes are mostly below it.
const LEAST_LIKENESS: f32 = 0.8;
/// The likeness that a pair loses for each nat of mismatch.
const MISMATCH_COST: f32 = 0.15;
/// By which a pair must lead the next partner of either word, and the one after. The next is often the rest of a name.
const LEADS: [f32; 2] = [0.02, 0.08];

/// Two words whose counts mirror each other.
#[derive(Clone, Copy)]
struct Pair {
    words: Replacement,
    /// In nats.
    mismatch: f32,
}

/// A topic's words that move sharply, and the pairs among them.
struct Candidates {
    words: Vec<usize>,
    pairs: Vec<Pair>,
}

/// `tracks` gives a topic's.
pub fn replacements(
    topics: usize,
    tracks: impl Fn(usize) -> Vec<Track> + Sync,
    documents: &Documents,
    level: Level,
) -> Vec<Replacement> {
    let all = (0..topics).into_par_iter().map(|topic| Candidates::new(topic, &tracks(topic)));
    let candidates: Vec<Candidates> = all.filter(|topic| !topic.pairs.is_empty()).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let samples = Samples::new(candidates.iter().flat_map(Candidates::paired_words), documents);
    candidates.par_iter().flat_map_iter(|topic| topic.confirm(&samples, level)).collect()
}

impl Candidates {
    fn new(topic: usize, tracks: &[Track]) -> Self {
        let is_sharp = |track: &&Track| ln(track.series.growth(&track.onset)).abs() >= ln(LEAST_GROWTH);
        let sharp: Vec<&Track> = tracks.iter().filter(is_sharp).collect();
        let by_size = best(sharp.iter().map(|track| track.moved() as f32).enumerate(), MOST_WORDS);
        let largest = || by_size.iter().map(|&(place, _)| sharp[place]);
        let mut pairs = Vec::new();
        for old in largest() {
            for new in largest().filter(|new| new.is_rise) {
                let words = Replacement { topic, old: old.word, new: new.word };
                pairs.extend(mismatch(old, new).map(|mismatch| Pair { words, mismatch }));
            }
        }
        Self { words: sharp.iter().map(|track| track.word).collect(), pairs }
    }

    fn paired_words(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().flat_map(|pair| [pair.words.old, pair.words.new])
    }

    fn confirm(&self, samples: &Samples, level: Level) -> Vec<Replacement> {
        // Words that move sharply are no companions, since each has only its own time.
        let usual = samples.usual_company(self.words.iter().copied());
        let mut companies = HashMap::default();
        for word in self.paired_words() {
            companies.entry(word).or_insert_with(|| samples.company(word, &usual, level));
        }
        let score = |&Pair { words, mismatch }: &Pair| {
            let likeness = companies[&words.old].as_ref()?.likeness(companies[&words.new].as_ref()?, level);
            Some((words, likeness, likeness - MISMATCH_COST * mismatch))
        };
        let mut scored: Vec<(Replacement, f32, f32)> = self.pairs.iter().filter_map(score).collect();
        scored.sort_by(|a, b| b.2.total_cmp(&a.2));
        let is_clear = |&&(words, likeness, score): &&(Replacement, f32, f32)| {
            let leads = |is_rival: &dyn Fn(Replacement) -> bool| {
                let rivals = scored.iter().filter(|other| other.0 != words && is_rival(other.0));
                rivals.zip(LEADS).all(|(rival, lead)| score >= rival.2 + lead)
            };
            likeness >= LEAST_LIKENESS
                && leads(&|other| other.old == words.old)
                && leads(&|other| other.new == words.new)
        };
        scored.iter().filter(is_clear).map(|entry| entry.0).collect()
    }
}

/// None unless the one falls sharply as the other rises, and by about as much.
fn mismatch(old: &Track, new: &Track) -> Option<f32> {
    let fall = old.fall()?;
    let within = fall.before.start..new.onset.after.end;
    if fall.after.start.abs_diff(new.period()) > slack(old.series.all().end) || new.period() <= within.start {
        return None;
    }
    let turn = Turn::at(new.period(), &within);
    let is_sharp = old.series.growth(&turn) <= 1.0 / LEAST_GROWTH && new.series.growth(&turn) >= LEAST_GROWTH;
    let mismatch = ln(-old.series.step(&turn) / new.series.step(&turn)).abs();
    (is_sharp && mismatch <= ln(MOST_MISMATCH)).then_some(mismatch as f32)
}
