//! Words that only changed their spelling: "to-day" and "today", "defence" and "defense".
//!
//! Two words must look alike and be in the same topics, each must have its own time, and together they must hold nearly still.

use foldhash::HashMap;
use icu_normalizer::DecomposingNormalizerBorrowed;

use super::shape::MIN_CONTRAST;
use super::usage::Usage;
use crate::counts::Move;
use crate::strings::Strings;

/// Shorter words that differ in a letter are mostly different words.
const SHORTEST: usize = 5;
/// A longer one is no word, and its keys would take time in the square of its length.
const LONGEST: usize = 40;
/// The odds of one spelling against the other must move this many times, as from one in nine to seven in eight.
const SWITCH: f32 = 60.0;
/// The two together may move by this much, as the thing that they name may over the years that a reform takes.
const STILL: f32 = 2.0;
/// The cosine of two words' counts by topic. Topics drift between a spelling's eras, so it cannot be near 1.
const SAME_TOPICS: f32 = 0.5;
/// Letters that stand for one sound, or that print and scanners confuse, as they do the long s.
const INTERCHANGEABLE: [&str; 7] = ["eiy", "csz", "ckq", "fs", "uvw", "gj", "ij"];

pub struct Spellings<'a> {
    usage: &'a Usage<'a>,
    skeletons: Vec<Vec<char>>,
    /// The words with each skeleton, whole or less one letter.
    filed: HashMap<u32, Vec<u32>>,
}

impl<'a> Spellings<'a> {
    /// Only the words of `moves` can be asked about.
    pub fn new(usage: &'a Usage, vocabulary: &Strings, moves: &[Move]) -> Self {
        let skeletons: Vec<Vec<char>> = vocabulary.iter().map(skeleton).collect();
        let wanted = moves.iter().flat_map(|one| keys(&skeletons[one.word]));
        let mut filed: HashMap<u32, Vec<u32>> = wanted.map(|key| (key, Vec::new())).collect();
        for (word, letters) in (0..).zip(&skeletons) {
            keys(letters).for_each(|key| filed.get_mut(&key).into_iter().for_each(|words| words.push(word)));
        }
        Self { usage, skeletons, filed }
    }

    pub fn is_respelled(&self, one: &Move) -> bool {
        let own = &self.skeletons[one.word];
        let near = keys(own).flat_map(|key| &self.filed[&key]).map(|&other| other as usize);
        let mut alike = near.filter(|&other| other != one.word && look_alike(own, &self.skeletons[other]));
        alike.any(|other| self.share_topics(one.word, other) && self.take_turns(one, other))
    }

    fn share_topics(&self, one: usize, other: usize) -> bool {
        let table = &self.usage.counts.statistics.word_topics;
        let product =
            |a: usize, b: usize| table.values(a).iter().zip(table.values(b)).map(|(a, b)| a * b).sum::<f32>();
        product(one, other) >= SAME_TOPICS * product(one, one).sqrt() * product(other, other).sqrt()
    }

    /// Compares the periods in which the word is above its average with the others, in all topics.
    fn take_turns(&self, one: &Move, other: usize) -> bool {
        let high_and_low = |counts: &[f32]| {
            let sum = |is_high: bool| -> f32 {
                counts
                    .iter()
                    .zip(&one.ratios)
                    .filter(|entry| (*entry.1 > 1.0) == is_high)
                    .map(|entry| entry.0)
                    .sum()
            };
            // Half a token keeps a ratio finite.
            (sum(true) + 0.5, sum(false) + 0.5)
        };
        let (high_tokens, low_tokens) = high_and_low(&self.usage.tokens);
        let (high, low) = high_and_low(&self.usage.seen(one.word));
        let (other_high, other_low) = high_and_low(&self.usage.seen(other));
        let rise = |high: f32, low: f32| high / high_tokens / (low / low_tokens);
        let is_switch = high / other_high >= SWITCH * low / other_low
            && other_low > low
            && rise(other_high, other_low) < 1.0 / MIN_CONTRAST;
        let together = rise(high + other_high, low + other_low);
        is_switch && (1.0 / STILL..STILL).contains(&together)
    }
}

/// A word's letters and digits without their accents.
fn skeleton(word: &str) -> Vec<char> {
    let parted = DecomposingNormalizerBorrowed::new_nfd().normalize(word);
    parted.chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// With doubled letters single, and no silent e at the end.
fn plain(letters: &[char]) -> Vec<char> {
    let mut letters = letters.to_vec();
    letters.dedup_by(|next, letter| next == letter && letter.is_alphabetic());
    let is_long = letters.len() > SHORTEST;
    letters.pop_if(|last| is_long && *last == 'e');
    letters
}

/// Hashes that two skeletons share if they are one edit apart.
fn keys(letters: &[char]) -> impl Iterator<Item = u32> {
    let letters = plain(letters);
    let first_left_out = if (SHORTEST - 1..=LONGEST).contains(&letters.len()) { 0 } else { letters.len() };
    (first_left_out..=letters.len()).map(move |left_out| {
        let kept = letters.iter().enumerate().filter(|entry| entry.0 != left_out);
        kept.fold(0u32, |sum, (_, &letter)| {
            (sum.rotate_left(5) ^ u32::from(letter)).wrapping_mul(0x9e37_79b1)
        })
    })
}

/// The same but for marks and doubled letters, or one such edit apart as spelling reforms make.
fn look_alike(one: &[char], other: &[char]) -> bool {
    if one.len().min(other.len()) < SHORTEST {
        return one == other && one.iter().any(|letter| letter.is_alphabetic());
    }
    let before = one.iter().zip(other).take_while(|pair| pair.0 == pair.1).count();
    let after = one[before..]
        .iter()
        .rev()
        .zip(other[before..].iter().rev())
        .take_while(|pair| pair.0 == pair.1)
        .count();
    let is_vowel = |letter: char| "aeiou".contains(letter);
    let is_within = before > 0 && after > 0;
    match (&one[before..one.len() - after], &other[before..other.len() - after]) {
        _ if plain(one) == plain(other) => true,
        (['r', 'e'], ['e', 'r']) | (['e', 'r'], ['r', 'e']) => true,
        (&[a], &[b]) => {
            after > 0 && INTERCHANGEABLE.iter().any(|letters| letters.contains(a) && letters.contains(b))
        }
        // As in "labour", "anaemia", "judgement", "Theil" and "publick".
        (&[], &[added]) | (&[added], &[]) if is_within => {
            "eh".contains(added)
                || is_vowel(added) && (is_vowel(one[before - 1]) || is_vowel(one[one.len() - after]))
        }
        ([], ['k']) | (['k'], []) => before > 0 && one[before - 1] == 'c',
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_alike(pair: &str) -> bool {
        let (one, other) = pair.split_once(' ').map(|(one, other)| (skeleton(one), skeleton(other))).unwrap();
        look_alike(&one, &other) && keys(&one).any(|key| keys(&other).any(|own| own == key))
    }

    #[test]
    fn spellings_look_alike_and_forms_and_other_words_do_not() {
        let spellings = "to-day today,defence defense,labour labor,centre center,employe employee,programme program,\
                         inclosed enclosed,coöperation co-operation,organise organize,theil theyl,publick public";
        spellings.split(',').for_each(|pair| assert!(are_alike(pair), "{pair}"));
        let others = "nation nations,million billion,iran iraq,covid-19 covid-20,korea korean,telegraph telephone,\
                      paying playing,radio ratio,emigrants immigrants,states status";
        others.split(',').for_each(|pair| assert!(!are_alike(pair), "{pair}"));
    }
}
