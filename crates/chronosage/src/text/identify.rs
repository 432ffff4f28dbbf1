//! Which languages a corpus is in.
//!
//! A detector asked about a mixture names one language at best. So runs of words are first sorted by their
//! script and by the stop list that suits them, and it is asked about each heap.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use icu_properties::props::Script;
use whatlang::{Detector, Lang};

use super::language::Language;
use super::words::script;

/// In a script that many languages share, a guess counts only if its stop list takes this share of the words.
/// Prose has 30% or more, and titles about 20%.
const LEAST_COVER: f64 = 0.05;
const LEAST_STOP_WORDS: usize = 5;
/// Function words of a language with this share of the text are already enough to head a topic.
const LEAST_SHARE: f64 = 0.03;
/// With less identified than this, the main language is still unknown.
const LEAST_IDENTIFIED: f64 = 0.2;
const SHARED_SCRIPTS: [Script; 4] = [Script::Latin, Script::Cyrillic, Script::Arabic, Script::Devanagari];
/// These have no stop list, and the detector takes short text in other languages for them.
const UNLIKELY: [Lang; 7] = [Lang::Aka, Lang::Cym, Lang::Jav, Lang::Sna, Lang::Tuk, Lang::Uzb, Lang::Zul];
/// The detector knows Serbian only in Cyrillic. In Latin letters these words tell it from Croatian.
const SERBIAN: [&str; 7] = ["šta", "ko", "gde", "pre", "posle", "takođe", "uvek"];
const CROATIAN: [&str; 7] = ["tijekom", "tko", "gdje", "prije", "poslije", "također", "uvijek"];

/// The languages of these runs of neighbouring words in lower case, the commonest first.
pub fn identify(runs: &[Vec<String>]) -> Option<Language> {
    let lists = Lists::new(runs);
    let words = runs.iter().map(Vec::len).sum::<usize>() as f64;
    let mut found: Vec<Language> = Vec::new();
    let mut identified = 0;
    for (rank, (script, heap)) in heaps(runs, &lists).into_iter().enumerate() {
        let is_large = heap.len() >= LEAST_STOP_WORDS && heap.len() as f64 >= LEAST_SHARE * words;
        if (rank == 0 || is_large)
            && let Some(language) = name(script, &heap, &found, &lists)
        {
            identified += heap.len();
            found.push(language);
        }
    }
    Language::mixture(found).filter(|_| identified as f64 >= LEAST_IDENTIFIED * words)
}

/// The language of a heap, unless one of those `found` serves nearly as well.
fn name(script: Script, heap: &[&str], found: &[Language], lists: &Lists) -> Option<Language> {
    let guess = Detector::with_denylist(UNLIKELY.to_vec()).detect(&heap.join(" "))?;
    let count = |words: [&str; 7]| heap.iter().filter(|word| words.contains(word)).count();
    let is_serbian = guess.lang() == Lang::Hrv && count(SERBIAN) > count(CROATIAN);
    let guessed = Language::of(if is_serbian { Lang::Srp } else { guess.lang() });
    if !SHARED_SCRIPTS.contains(&script) {
        return guessed;
    }
    let english = Language::default();
    let cover = |language: Language| lists.cover(language, heap);
    let rival = found.iter().map(|&language| 3 * cover(language) / 2).max().unwrap_or(0);
    let least = LEAST_STOP_WORDS.max((LEAST_COVER * heap.len() as f64) as usize).max(rival);
    // On little text the detector mistakes a language for its neighbour, whose list then covers less.
    let best_covered = Language::all().zip(lists.covers(heap)).max_by_key(|entry| entry.1)?;
    let is_outdone = |&language: &Language| !guess.is_reliable() && 4 * best_covered.1 > 5 * cover(language);
    let guessed = guessed.map(|language| {
        if is_outdone(&language) && cover(language) >= least { best_covered.0 } else { language }
    });
    match guessed {
        Some(language) if cover(language) >= least && cover(language) > cover(english) => Some(language),
        _ if cover(english) >= least => Some(english),
        _ => guessed.filter(|&language| language == english && guess.is_reliable() && found.is_empty()),
    }
}

/// The words by script and stop list, the largest heap first.
fn heaps<'a>(runs: &'a [Vec<String>], lists: &Lists) -> Vec<(Script, Vec<&'a str>)> {
    let mut by_script: BTreeMap<Script, Vec<Vec<&str>>> = BTreeMap::new();
    for run in runs {
        let mut words: Vec<&str> = run.iter().map(String::as_str).collect();
        words.sort_by_cached_key(|word| family(word));
        for piece in words.chunk_by(|left, right| family(left) == family(right)) {
            by_script.entry(family(piece[0])).or_default().push(piece.to_vec());
        }
    }
    let mut heaps = Vec::new();
    for (script, pieces) in by_script {
        let overall = lists.covers(&pieces.concat());
        let mut by_list: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for piece in pieces {
            // One stop word proves nothing, so such a piece goes with most of its script.
            let own = if SHARED_SCRIPTS.contains(&script) { lists.covers(&piece) } else { Vec::new() };
            let suits = |&list: &usize| (own.get(list).filter(|&&cover| cover > 1), overall[list]);
            let best = (0..overall.len()).max_by_key(suits).unwrap_or(0);
            by_list.entry(best).or_default().extend(piece);
        }
        heaps.extend(by_list.into_values().map(|heap| (script, heap)));
    }
    heaps.sort_by_key(|heap| Reverse(heap.1.len()));
    heaps
}

/// A word's script, with those of Japanese as one.
pub fn family(word: &str) -> Script {
    match word.chars().find(|letter| letter.is_alphabetic()).map_or(Script::Latin, script) {
        Script::Hiragana | Script::Katakana => Script::Han,
        other => other,
    }
}

/// For each word of the sample, the languages that have it in their stop list.
struct Lists<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> Lists<'a> {
    fn new(runs: &'a [Vec<String>]) -> Self {
        let mut lists: HashMap<&str, Vec<usize>> =
            runs.iter().flatten().map(|word| (&**word, Vec::new())).collect();
        for (index, language) in Language::all().enumerate() {
            for word in language.stop_words() {
                if let Some(known) = lists.get_mut(&*word).filter(|known| !known.contains(&index)) {
                    known.push(index);
                }
            }
        }
        Self(lists)
    }

    /// How many of these words each language's list has.
    fn covers(&self, words: &[&str]) -> Vec<usize> {
        let mut covers = vec![0; Language::all().count()];
        words.iter().flat_map(|word| &self.0[word]).for_each(|&index| covers[index] += 1);
        covers
    }

    fn cover(&self, language: Language, words: &[&str]) -> usize {
        Language::all().zip(self.covers(words)).find(|entry| entry.0 == language).map_or(0, |entry| entry.1)
    }
}

#[cfg(test)]
mod tests {
    fn codes(runs: &[&str]) -> Option<String> {
        let runs: Vec<Vec<String>> =
            runs.iter().map(|run| run.split(' ').map(String::from).collect()).collect();
        super::identify(&runs).map(String::from)
    }

    #[test]
    fn a_few_english_words_are_not_taken_for_german() {
        assert_ne!(codes(&["war die hat tax"]).as_deref(), Some("de"));
    }

    #[test]
    fn each_language_of_a_mixture_is_named() {
        let english = "the ships that were in the harbour have left for the winter";
        let french = "les navires sont dans le port et ils partent avec la marée pour une semaine";
        let russian = "корабли уже не стоят в порту и они вернутся только когда будет весна";
        assert_eq!(codes(&[english; 9]).unwrap(), "en");
        assert_eq!(codes(&[&[english; 20][..], &[french; 4], &[russian; 2]].concat()).unwrap(), "en,fr,ru");
    }
}
