//! From the best passages to a few short and varied quotes.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::pool::{Candidate, Passage, Place, Pool};
use super::wording::Wording;
use crate::math::best;
use crate::model::Model;
use crate::text::plain;

/// Characters shown on each side of a word.
const CONTEXT: usize = 120;
/// A text is shown whole up to this many bytes.
const WHOLE_BYTES: usize = 3 * CONTEXT;
/// About as many tokens as are shown on each side.
const AROUND: usize = 10;
/// What is left of a passage's score for each chosen one from its period.
const SAME_PERIOD: f32 = 0.85;

pub struct Quote {
    pub passage: Arc<Passage>,
    /// The topic's, of the passage.
    pub share: f32,
    pub text: String,
    /// The bytes of the place's word in it, or else of the topic's likeliest.
    pub mark: Range<usize>,
    score: f32,
    wording: Wording,
}

/// A text's known words, each with the stretch between spaces that holds it.
type Located = [(usize, Range<usize>)];

/// For each place.
pub fn quotes(model: &Model, places: &[Place], pools: &[Pool], most: usize) -> Vec<Vec<Quote>> {
    let numbered = pools
        .iter()
        .enumerate()
        .flat_map(|(place, pool)| pool.candidates.iter().map(move |one| (place, one)));
    let mut wanted: Vec<(usize, &Candidate)> = numbered.collect();
    wanted.sort_by_key(|entry| entry.1.passage.row);
    let cut_row = |lexer: &mut _, uses: &[(usize, &Candidate)]| {
        let text = plain(&uses[0].1.passage.cells[2], model.header.outline.pipeline.rules).0;
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let words = model.lexicon().locate(lexer, &text);
        let cut = |&(place, candidate): &(usize, &Candidate)| {
            (place, quote(model, places[place], candidate, &text, &words))
        };
        uses.iter().map(cut).collect::<Vec<_>>()
    };
    let by_row = wanted.par_chunk_by(|a, b| a.1.passage.row == b.1.passage.row);
    let cuts: Vec<_> = by_row.map_init(|| model.lexicon().lexer(), cut_row).collect();
    let mut by_place: Vec<Vec<Quote>> = places.iter().map(|_| Vec::new()).collect();
    cuts.into_iter().flatten().for_each(|(place, quote)| by_place[place].push(quote));
    by_place.into_par_iter().map(|quotes| vary(quotes, most)).collect()
}

/// Takes the best, and then each time the best of what adds to those taken.
fn vary(mut waiting: Vec<Quote>, most: usize) -> Vec<Quote> {
    let mut chosen = Vec::new();
    while chosen.len() < most
        && let Some(place) =
            (0..waiting.len()).rev().max_by(|&a, &b| waiting[a].score.total_cmp(&waiting[b].score))
    {
        let next = waiting.remove(place);
        waiting.retain_mut(|other| {
            other.score *= 1.0 - other.wording.likeness(&next.wording);
            other.score *= if other.passage.slot == next.passage.slot { SAME_PERIOD } else { 1.0 };
            !other.wording.is_copy_of(&next.wording)
        });
        chosen.push(next);
    }
    chosen
}

fn quote(model: &Model, place: Place, candidate: &Candidate, text: &str, words: &Located) -> Quote {
    let Candidate { score, share, passage } = candidate;
    let own = words.get(passage.tokens.clone()).unwrap_or(words);
    let anchor = anchor(model, place, passage, own).or_else(|| anchor(model, place, passage, words));
    let mark =
        anchor.map_or(0..0, |(word, stretch)| narrow(text, stretch.clone(), model.vocabulary.get(*word)));
    let shown = if text.len() > WHOLE_BYTES { around(text, &mark) } else { 0..text.len() };
    let is_sentence_start = shown.start == 0 || text[..shown.start].ends_with(". ");
    let opening = if is_sentence_start { "" } else { "… " };
    let closing = if shown.end == text.len() || text[..shown.end].ends_with('.') { "" } else { " …" };
    let within = words.iter().filter(|word| shown.contains(&word.1.start)).map(|word| word.0 as u32);
    let shift = |byte: usize| byte.min(shown.end) - shown.start + opening.len();
    Quote {
        passage: Arc::clone(passage),
        share: *share,
        text: [opening, &text[shown.clone()], closing].concat(),
        mark: shift(mark.start)..shift(mark.end),
        score: *score,
        wording: Wording::new(&within.collect::<Vec<_>>()),
    }
}

/// The use of the place's word, or else the word, around which the text is most like the topic.
fn anchor<'a>(
    model: &Model,
    (topic, _, sought): Place,
    passage: &Passage,
    words: &'a Located,
) -> Option<&'a (usize, Range<usize>)> {
    let weight = |word: usize| {
        let chance = model.factors.probability(passage.slot, topic, word);
        (chance.sqrt() - model.background[word].sqrt()).max(0.0)
    };
    let mut weights = vec![None; words.len()];
    let mut weight_at = |at: usize| *weights[at].get_or_insert_with(|| weight(words[at].0));
    let score = |at: usize| {
        let near = at.saturating_sub(AROUND)..words.len().min(at + AROUND + 1);
        // The word itself counts several times, so that the mark falls on a telling one.
        (at, near.map(&mut weight_at).sum::<f32>() + 3.0 * weight_at(at))
    };
    let uses = (0..words.len()).filter(|&at| sought.is_none_or(|word| word == words[at].0));
    best(uses.map(score), 1).pop().map(|(at, _)| &words[at])
}

/// The word itself, within the stretch between spaces that holds it.
fn narrow(text: &str, stretch: Range<usize>, word: &str) -> Range<usize> {
    let written = &text[stretch.clone()];
    let trimmed = written.trim_matches(|c: char| c.is_ascii_punctuation() || "“”‘’«»„—…".contains(c));
    let is_whole = trimmed.chars().all(char::is_alphabetic) && trimmed.chars().all(|c| c < '\u{e00}');
    let found = written.to_ascii_lowercase().find(word).filter(|_| !is_whole).map(|at| (at, word.len()));
    let (at, length) = found.unwrap_or((written.find(trimmed).unwrap_or(0), trimmed.len()));
    stretch.start + at..stretch.start + at + length
}

/// The bytes to show around a mark: whole sentences if they are near that length, and else whole words.
fn around(text: &str, mark: &Range<usize>) -> Range<usize> {
    let back = |characters: usize| {
        text[..mark.start].char_indices().rev().nth(characters).map_or(0, |entry| entry.0)
    };
    let after_first = |from: usize, gap: &str| {
        if from == 0 { Some(0) } else { Some(from + text[from..mark.start].find(gap)? + gap.len()) }
    };
    let sentence_start = after_first(back(CONTEXT), ". ").or_else(|| after_first(back(2 * CONTEXT), ". "));
    let start = sentence_start.or_else(|| after_first(back(CONTEXT), " ")).unwrap_or_else(|| back(CONTEXT));
    let Some((length, _)) = text[start..].char_indices().nth(WHOLE_BYTES) else { return start..text.len() };
    let after = text.get(mark.end..start + length).unwrap_or_default();
    let sentence_end = after.rfind(". ").map(|at| at + 1).filter(|&at| mark.end + at - start > CONTEXT);
    start..sentence_end.or_else(|| after.rfind(' ')).map_or(start + length, |at| mark.end + at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]
        #[test]
        fn what_is_shown_is_short_and_reaches_the_mark(before in "[aé漢 .]{0,600}", after in "[aé漢 .]{0,600}") {
            let text = format!("{before}mark{after}");
            let shown = &text[around(&text, &(before.len()..before.len() + 4))];
            prop_assert!(shown.contains("mark") && shown.chars().count() <= WHOLE_BYTES);
        }
    }
}
