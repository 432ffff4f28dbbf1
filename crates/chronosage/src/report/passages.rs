//! The passages behind a topic, a period and a word.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::corpus::{Encoded, Encoding, Fingerprint};
use crate::error::{Error, Result};
use crate::math::best;
use crate::math::blocks::flat;
use crate::model::Model;
use crate::model::document::Rule;
use crate::read::Texts;
use crate::runtime::Runtime;
use crate::text::plain;

/// Characters shown on each side of a word.
const CONTEXT: usize = 120;
/// A text is shown whole up to this many bytes.
const WHOLE_BYTES: usize = 3 * CONTEXT;
const MOST_IN_A_PLACE: usize = 4;

/// A topic, in a period or in all, with a word or with none.
pub type Place = (usize, Option<usize>, Option<usize>);

/// What the page gets.
#[derive(Default, Serialize)]
pub struct Passages {
    /// Id, date and text.
    texts: Vec<[String; 3]>,
    /// By "topic period word": a text's number, and the part to mark, counted as JavaScript does.
    places: std::collections::BTreeMap<String, Vec<[usize; 3]>>,
}

#[derive(Clone)]
struct Candidate {
    score: f32,
    row: usize,
    /// The passage's tokens among its row's.
    tokens: Range<usize>,
    /// Id, date and text.
    source: Arc<[String; 3]>,
}

/// Finds the best passages for each place, in about `budget` bytes, if these are the fitted texts.
pub fn find(
    model: &Model,
    texts: Texts,
    places: &[Place],
    budget: usize,
    runtime: &Runtime,
) -> Result<Passages> {
    let numbers: HashMap<Place, usize> = places.iter().copied().zip(0..).collect();
    let mut kept = vec![Vec::<Candidate>::new(); places.len()];
    let mut fingerprint = Fingerprint::default();
    let mut rows = 0;
    let encoding = Encoding { fitted: Some(model.preparation()), ..model.encoding() };
    encoding.stream(
        texts,
        runtime,
        |batch| candidates(model, batch, &numbers, runtime),
        |batch, (found, sum)| {
            (fingerprint.0, rows) = (fingerprint.0.wrapping_add(sum.0), rows + batch.slots.len());
            let mut sources = vec![None; batch.slots.len()];
            for (place, score, row, tokens) in found {
                let list = &mut kept[place];
                let number = batch.rows.first_row + row;
                let at = list.partition_point(|other| other.score >= score);
                if at < MOST_IN_A_PLACE && list.iter().all(|other| other.row != number) {
                    let cells = || {
                        [&batch.rows.ids, &batch.rows.dates, &batch.rows.texts]
                            .map(|column| column.get(row).to_owned())
                    };
                    let source = Arc::clone(sources[row].get_or_insert_with(|| Arc::new(cells())));
                    list.insert(at, Candidate { score, row: number, tokens, source });
                    list.truncate(MOST_IN_A_PLACE);
                }
            }
            Ok(())
        },
    )?;
    if model
        .header
        .fingerprint
        .is_some_and(|fitted| fitted != fingerprint.0 || rows != model.census().documents)
    {
        let difference = match model.census().documents {
            fitted if fitted != rows => format!("they have {rows} rows, and it had {fitted}"),
            _ => "their words, dates or order differ".into(),
        };
        return Err(Error::Corpus(format!(
            "these are not the texts that the model was fitted on: {difference}"
        )));
    }
    let bytes = |most: usize| {
        kept.iter()
            .flat_map(|list| list.iter().take(most))
            .map(|one| 60 + one.source[2].len().min(2 * CONTEXT + 30))
            .sum::<usize>()
    };
    let most = (2..=MOST_IN_A_PLACE).rfind(|&most| bytes(most) <= budget).unwrap_or(1);
    for (list, &(_, period, word)) in kept.iter_mut().zip(places) {
        list.truncate(most + usize::from(most == 1 && period.zip(word).is_none()));
    }
    runtime.install(|| Ok(excerpts(model, places, &kept)))
}

/// A place that a passage could stand for, with the passage's score, its row and its tokens there.
type Offer = (usize, f32, usize, Range<usize>);

fn candidates(
    model: &Model,
    batch: &Encoded,
    numbers: &HashMap<Place, usize>,
    runtime: &Runtime,
) -> (Vec<Offer>, Fingerprint) {
    let bags = batch.words.bags();
    let row_of = |passage: usize| batch.sources[passage] as usize;
    let mut found = Vec::new();
    let mut sum = Fingerprint::default();
    let mut before = (0, 0);
    model.factors.solve_each(
        runtime.level,
        Rule::settling(model.settings().model),
        &bags,
        &|passage| batch.slots[row_of(passage)],
        &mut |passage, counts| {
            let row = row_of(passage);
            let bag = bags.row(passage);
            let slot = batch.slots[row];
            let length = bag.sum();
            sum.add(batch.rows.first_row + row, slot, bag);
            let start = if before.0 == row { before.1 } else { 0 };
            before = (row, start + length as usize);
            for (topic, count) in
                best(flat(counts).iter().copied().enumerate().filter(|entry| entry.1 > 0.01), 6)
            {
                // A few words can be all one topic and still show nothing of it.
                let score = count / (length + 4.0);
                for (word, uses) in bag.iter().map(|(word, uses)| (Some(word), uses)).chain([(None, 1.0)]) {
                    let places = [None]
                        .into_iter()
                        .chain(model.grid().period_of(slot).map(Some))
                        .filter_map(|period| numbers.get(&(topic, period, word)));
                    found
                        .extend(places.map(|&place| {
                            (place, score * (1.0 + 0.1 * uses.min(3.0)), row, start..before.1)
                        }));
                }
            }
        },
    );
    (found, sum)
}

fn excerpts(model: &Model, places: &[Place], kept: &[Vec<Candidate>]) -> Passages {
    let mut wanted: Vec<_> = kept
        .iter()
        .zip(places)
        .flat_map(|(list, place)| list.iter().enumerate().map(move |(rank, one)| (one, *place, rank)))
        .collect();
    wanted.sort_by_key(|entry| entry.0.row);
    let by_row: Vec<_> = wanted.chunk_by(|a, b| a.0.row == b.0.row).collect();
    let cut_row = |lexer: &mut _, uses: &&[(&Candidate, Place, usize)]| {
        let text = plain(&uses[0].0.source[2], model.header.outline.pipeline.rules).0;
        let words = model.lexicon().locate(lexer, &text);
        let cut = |(candidate, (topic, _, word), _): &(&Candidate, Place, usize)| {
            let near = || words.get(candidate.tokens.clone()).unwrap_or(&words).iter().chain(&words);
            let sought = word.iter().chain(&model.usual_lists()[*topic]);
            let found = sought
                .into_iter()
                .find_map(|&word| near().take(candidate.tokens.len()).find(|token| token.0 == word));
            let found = word.and_then(|word| near().find(|token| token.0 == word)).or(found);
            let mark =
                found.map(|(word, stretch)| narrow(&text, stretch.clone(), model.vocabulary.get(*word)));
            let start = near().next().map_or(0, |token| token.1.start);
            excerpt(&text, mark.unwrap_or(start..start))
        };
        uses.iter().map(cut).collect::<Vec<_>>()
    };
    let cuts: Vec<_> = by_row.par_iter().map_init(|| model.lexicon().lexer(), cut_row).collect();
    let mut passages = Passages::default();
    for (uses, cuts) in by_row.into_iter().zip(cuts) {
        let first = passages.texts.len();
        for (&(candidate, (topic, period, word), rank), (text, [start, end])) in uses.iter().zip(cuts) {
            let number = passages.texts[first..]
                .iter()
                .position(|known| known[2] == text)
                .map_or(passages.texts.len(), |at| first + at);
            if number == passages.texts.len() {
                let [id, date, _] = &*candidate.source;
                passages.texts.push([
                    if id.is_empty() { (candidate.row + 1).to_string() } else { id.clone() },
                    date.clone(),
                    text,
                ]);
            }
            let [period, word] =
                [period, word].map(|index| index.map_or(String::new(), |index| index.to_string()));
            let list = passages.places.entry(format!("{topic} {period} {word}")).or_default();
            list.resize(list.len().max(rank + 1), [0; 3]);
            list[rank] = [number, start, end];
        }
    }
    passages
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

/// The text around a mark, and the mark's place in it in UTF-16 units.
fn excerpt(text: &str, mark: Range<usize>) -> (String, [usize; 2]) {
    let mut before = &text[..mark.start];
    let mut after = &text[mark.end..];
    let mut ends = ["", ""];
    if text.len() > WHOLE_BYTES {
        if let Some((start, _)) = before.char_indices().rev().nth(CONTEXT) {
            let rest = &before[start..];
            let sentence =
                rest.find(". ").map(|at| &rest[at + 2..]).filter(|sentence| sentence.len() > CONTEXT / 3);
            (before, ends[0]) = sentence
                .map_or((rest.split_once(' ').map_or(rest, |parts| parts.1), "… "), |sentence| {
                    (sentence, "")
                });
        }
        if let Some((end, _)) = after.char_indices().nth(2 * CONTEXT - before.chars().count().min(CONTEXT)) {
            (after, ends[1]) = (after[..end].rsplit_once(' ').map_or(&after[..end], |parts| parts.0), " …");
        }
    }
    let marked = &text[mark];
    let marked = marked.char_indices().nth(CONTEXT).map_or(marked, |(end, _)| &marked[..end]);
    let start = ends[0].encode_utf16().count() + before.encode_utf16().count();
    ([ends[0], before, marked, after, ends[1]].concat(), [start, start + marked.encode_utf16().count()])
}
