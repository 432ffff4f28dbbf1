//! Words that take the place of others.
//!
//! One must fall as the other rises, by about as much. Among hundreds of changes many pairs do that by chance, so the two
//! must also keep the same company in their documents, clearly more than either does with any other word.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::clues::Replacement;
use super::series::Turn;
use super::track::{Track, slack};
use crate::corpus::Documents;
use crate::math::blocks::{add_scaled, dot, flat_mut, zeros};
use crate::math::{Block, SparseRow, SparseRows, best};

/// In each topic, this many rising words and as many falling ones are compared: those that move the most text.
const MOST_WORDS: usize = 40;
/// Each of the two must move this many times over.
const LEAST_GROWTH: f64 = 3.0;
/// And neither's step may be more than this many times the other's.
const MOST_MISMATCH: f64 = 2.5;
/// Company is counted among the commonest words, in a sample of the documents that has about this many words.
const COMPANIONS: usize = 2048;
const SAMPLED_WORDS: usize = 20_000;
/// The cosine of the two words' company, and its lead over that of any other partner.
const LEAST_LIKENESS: f32 = 0.3;
const LEAST_LEAD: f32 = 0.1;

/// A topic's largest falling and rising words, and the pairs of them whose counts mirror each other.
struct Candidates {
    topic: usize,
    olds: Vec<usize>,
    news: Vec<usize>,
    /// Places among those.
    pairs: Vec<(usize, usize)>,
}

impl Candidates {
    fn new(topic: usize, tracks: &[Track]) -> Self {
        let by_size = best(tracks.iter().map(|track| track.moved() as f32).enumerate(), usize::MAX);
        let by_size = || by_size.iter().map(|&(place, _)| &tracks[place]);
        let olds: Vec<(&Track, Turn)> =
            by_size().filter_map(|track| Some((track, track.fall()?))).take(MOST_WORDS).collect();
        let news: Vec<&Track> = by_size().filter(|track| track.is_rise).take(MOST_WORDS).collect();
        let mut pairs = Vec::new();
        for (old_place, (old, fall)) in olds.iter().enumerate() {
            let mirrors = news.iter().enumerate().filter(|entry| is_mirrored(old, fall, entry.1));
            pairs.extend(mirrors.map(|(new_place, _)| (old_place, new_place)));
        }
        let olds = olds.iter().map(|old| old.0.word).collect();
        Self { topic, olds, news: news.iter().map(|new| new.word).collect(), pairs }
    }

    fn words(&self) -> impl Iterator<Item = usize> {
        self.olds.iter().chain(&self.news).copied()
    }

    /// `company` is that of each of the words.
    fn confirm(&self, company: &[Vec<Block>], level: Level) -> Vec<Replacement> {
        let (olds, news) = company.split_at(self.olds.len());
        let likeness = |old: usize, new: usize| {
            let is_itself = self.olds[old] == self.news[new];
            if is_itself { 0.0 } else { dispatch!(level, simd => dot(simd, &olds[old], &news[new])) }
        };
        let is_clear = |&&(old, new): &&(usize, usize)| {
            let own = likeness(old, new);
            let other_olds = (0..olds.len()).filter(|&other| other != old).map(|other| likeness(other, new));
            let other_news = (0..news.len()).filter(|&other| other != new).map(|other| likeness(old, other));
            own >= LEAST_LIKENESS && other_olds.chain(other_news).all(|other| own >= other + LEAST_LEAD)
        };
        let words = |&(old, new): &(usize, usize)| Replacement {
            topic: self.topic,
            old: self.olds[old],
            new: self.news[new],
        };
        self.pairs.iter().filter(is_clear).map(words).collect()
    }
}

/// `tracks` gives a topic's.
pub fn replacements(
    topics: usize,
    tracks: impl Fn(usize) -> Vec<Track> + Sync,
    Documents { bags, word_counts, .. }: &Documents,
    level: Level,
) -> Vec<Replacement> {
    let all = (0..topics).into_par_iter().map(|topic| Candidates::new(topic, &tracks(topic)));
    let candidates: Vec<Candidates> = all.filter(|topic| !topic.pairs.is_empty()).collect();
    let samples = sample(candidates.iter().flat_map(Candidates::words), bags, word_counts);
    let confirm = |topic: &Candidates| {
        let documents = |word: usize| samples[word].iter().map(|&document| bags.row(document as usize));
        let company = topic.words().map(|word| company(documents(word), topic.words(), word_counts));
        topic.confirm(&centre(company.collect(), level), level)
    };
    candidates.par_iter().flat_map_iter(confirm).collect()
}

fn is_mirrored(old: &Track, fall: &Turn, new: &Track) -> bool {
    let within = fall.before.start..new.onset.after.end;
    if fall.after.start.abs_diff(new.period()) > slack(old.series.all().end)
        || !within.contains(&new.period())
    {
        return false;
    }
    let turn = Turn::at(new.period(), &within);
    let mismatch = -old.series.step(&turn) / new.series.step(&turn);
    old.series.growth(&turn) <= 1.0 / LEAST_GROWTH
        && new.series.growth(&turn) >= LEAST_GROWTH
        && (1.0 / MOST_MISMATCH..MOST_MISMATCH).contains(&mismatch)
}

/// By word: for those that are wanted, documents that use it, from all over the corpus.
fn sample(wanted: impl Iterator<Item = usize>, bags: &SparseRows, word_counts: &[u32]) -> Vec<Vec<u32>> {
    let mut users: Vec<Option<Vec<u32>>> = vec![None; word_counts.len()];
    wanted.for_each(|word| users[word] = Some(Vec::new()));
    for (document, bag) in (0..).zip(bags.iter()) {
        bag.iter().for_each(|(word, _)| users[word].iter_mut().for_each(|users| users.push(document)));
    }
    let thin = |users: Option<Vec<u32>>| {
        let users = users.unwrap_or_default();
        let words: usize = users.iter().map(|&document| bags.row(document as usize).len()).sum();
        users.into_iter().step_by(words.div_ceil(SAMPLED_WORDS).max(1)).collect()
    };
    users.into_par_iter().map(thin).collect()
}

/// The square root of each companion's share of these documents. Words that are being compared are no companions, since
/// each has only its own time.
fn company<'a>(
    documents: impl Iterator<Item = SparseRow<'a>>,
    compared: impl Iterator<Item = usize>,
    word_counts: &[u32],
) -> Vec<Block> {
    let companions = COMPANIONS.min(word_counts.len());
    let mut blocks = zeros(companions);
    let counts = flat_mut(&mut blocks);
    documents.flat_map(|bag| bag.within(0..companions)).for_each(|(word, count)| counts[word] += count);
    compared.filter(|&word| word < companions).for_each(|word| counts[word] = 0.0);
    let total = counts.iter().sum::<f32>().max(1.0);
    counts.iter_mut().for_each(|count| *count = (*count / total).sqrt());
    blocks
}

/// Takes away what all of a topic's words have in common, and leaves vectors of length 1.
fn centre(mut company: Vec<Vec<Block>>, level: Level) -> Vec<Vec<Block>> {
    dispatch!(level, simd => {
        let mut mean = vec![Block::default(); company[0].len()];
        for one in &company {
            add_scaled(simd, &mut mean, 1.0 / company.len() as f32, one);
        }
        for one in &mut company {
            add_scaled(simd, one, -1.0, &mean);
            let length = dot(simd, one, one).sqrt().max(f32::MIN_POSITIVE);
            flat_mut(one).iter_mut().for_each(|value| *value /= length);
        }
    });
    company
}
