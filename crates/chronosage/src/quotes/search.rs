//! One pass over the texts, which keeps the best passages for each place and nothing else.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::excerpt::{Quote, quotes};
use super::pool::{Candidate, Passage, Place, Pool};
use super::wording::Wording;
use crate::corpus::{Encoded, Stratum};
use crate::error::Result;
use crate::math::blocks::{flat, zeros};
use crate::math::{SparseRow, SparseRows, best, dispatch};
use crate::model::document::Rule;
use crate::model::{Model, Recogniser};
use crate::read::{Texts, no_column};
use crate::runtime::Runtime;

/// A passage can stand for this many of its topics, if they have this many of its tokens.
const MOST_TOPICS: usize = 6;
const LEAST_TOKENS: f32 = 0.01;
/// In tokens. A few words can be all one topic and still show nothing of it.
const TOO_SHORT: f32 = 4.0;

pub struct Request<'a> {
    pub places: &'a [Place],
    /// If given, only rows of these periods are quoted.
    pub periods: Option<Range<usize>>,
    /// How many quotes each place gets at most, and among how many of its best passages they are chosen.
    pub most: usize,
    pub among: usize,
}

/// A passage of a batch that could stand for a place.
struct Offer {
    place: usize,
    passage: usize,
    score: f32,
    share: f32,
}

/// The quotes for each place, best first, if these are the fitted texts.
pub fn find(model: &Model, texts: Texts, request: &Request, runtime: &Runtime) -> Result<Vec<Vec<Quote>>> {
    let numbers: HashMap<Place, usize> = request.places.iter().copied().zip(0..).collect();
    let mut pools = vec![Pool::new(request.among); request.places.len()];
    let recogniser = Recogniser::new(model, texts);
    let mut met = recogniser.none_met();
    let mut has_levels = false;
    let weigh = |batch: &Encoded| {
        let bags = batch.words.bags();
        (offers(model, batch, &bags, request, &numbers, runtime), recogniser.marks(batch, &bags))
    };
    recogniser.encoding().stream(texts, runtime, weigh, |batch, (mut offers, marks)| {
        let fitted_rows = met.add(&marks);
        offers.retain(|offer| fitted_rows[batch.sources[offer.passage] as usize].is_some());
        has_levels |= !batch.levels.0.is_empty();
        take(batch, &offers, &mut pools);
        Ok(())
    })?;
    recogniser.check_part(&met)?.inspect(|line| runtime.note(line));
    if let Some(column) = model.input().by.as_ref().filter(|_| model.focus().is_some() && !has_levels) {
        return Err(no_column(column));
    }
    runtime.install(|| Ok(quotes(model, request.places, &pools, request.most)))
}

/// By passage.
fn offers(
    model: &Model,
    batch: &Encoded,
    bags: &SparseRows,
    request: &Request,
    numbers: &HashMap<Place, usize>,
    runtime: &Runtime,
) -> Vec<Offer> {
    let stratum_of = |passage: usize| batch.stratum(batch.sources[passage] as usize);
    let slot_of = |passage: usize| stratum_of(passage).slot;
    let mut wanted = SparseRows::default();
    for (passage, bag) in bags.iter().enumerate() {
        let is_own = model.focus().is_none() || stratum_of(passage).level.is_some();
        let is_wanted = is_own && request.could_quote(model.grid().period_of(slot_of(passage)), bag);
        wanted.push_row(bag.iter().filter(|_| is_wanted));
    }
    let mut offers = Vec::new();
    let rule = Rule::settling(model.settings().model);
    model.factors.solve_each(runtime.level, rule, &wanted, &stratum_of, &mut |passage, counts| {
        let bag = bags.row(passage);
        let period = model.grid().period_of(slot_of(passage));
        let main = flat(counts).iter().copied().enumerate().filter(|entry| entry.1 > LEAST_TOKENS);
        let topics = best(main, MOST_TOPICS);
        let typicalities = typicalities(model, stratum_of(passage), bag, &topics, runtime);
        for (&(topic, count), typicality) in topics.iter().zip(typicalities) {
            let share = (count / bag.sum()).min(1.0);
            let score = count / (bag.sum() + TOO_SHORT) * typicality;
            for (word, uses) in bag.iter().map(|(word, uses)| (Some(word), uses)).chain([(None, 1.0)]) {
                let times = [None].into_iter().chain(period.map(Some));
                let places = times.filter_map(|period| numbers.get(&(topic, period, word)));
                let score = score * (1.0 + 0.1 * uses.min(3.0));
                offers.extend(places.map(|&place| Offer { place, passage, score, share }));
            }
        }
    });
    offers
}

impl Request<'_> {
    /// A quick test, which spares most passages the work of finding their topics.
    fn could_quote(&self, period: Option<usize>, bag: SparseRow) -> bool {
        let is_in_time = |periods: &Range<usize>| period.is_some_and(|period| periods.contains(&period));
        let has_word = |place: &Place| place.2.is_none_or(|word| bag.get(word) > 0.0);
        self.periods.as_ref().is_none_or(is_in_time) && self.places.iter().any(has_word)
    }
}

/// For each topic: how near a passage's words are to its own in that period, as the root of Bhattacharyya's coefficient.
/// A passage of rare words that all happen to be one topic's gets little.
fn typicalities(
    model: &Model,
    stratum: Stratum,
    bag: SparseRow,
    topics: &[(usize, f32)],
    runtime: &Runtime,
) -> Vec<f32> {
    let mut sums = vec![0.0; topics.len()];
    let mut chances = zeros(model.topic_count());
    dispatch!(runtime.level, simd => for (word, count) in bag.iter() {
        model.factors.gather(simd, stratum, word, &mut chances);
        let weight = count * model.factors.shared(stratum.slot, word);
        for (sum, &(topic, _)) in sums.iter_mut().zip(topics) {
            *sum += (weight * flat(&chances)[topic]).sqrt();
        }
    });
    let root_of_length = bag.sum().sqrt();
    sums.iter().map(|sum| (sum / root_of_length).sqrt()).collect()
}

/// Copies out of a batch only the passages that some pool takes.
fn take(batch: &Encoded, offers: &[Offer], pools: &mut [Pool]) {
    let words: Vec<&[u32]> = batch.words.rows().collect();
    let mut rows: Vec<Option<Arc<[String; 3]>>> = vec![None; batch.slots.len()];
    let mut copy_out = |passage: usize| {
        let row = batch.sources[passage] as usize;
        let earlier = batch.sources.partition_point(|&other| (other as usize) < row)..passage;
        let start: usize = words[earlier].iter().map(|words| words.len()).sum();
        let columns = [&batch.rows.ids, &batch.rows.dates, &batch.rows.texts];
        let cells =
            rows[row].get_or_insert_with(|| Arc::new(columns.map(|column| column.get(row).to_owned())));
        Arc::new(Passage {
            row: batch.rows.first_row + row,
            slot: batch.slots[row],
            tokens: start..start + words[passage].len(),
            wording: Wording::new(words[passage]),
            cells: Arc::clone(cells),
        })
    };
    for offers in offers.chunk_by(|a, b| a.passage == b.passage) {
        let mut copied = None;
        for &Offer { place, passage, score, share } in offers {
            if pools[place].would_take(score) {
                let passage = Arc::clone(copied.get_or_insert_with(|| copy_out(passage)));
                pools[place].offer(Candidate { score, share, passage });
            }
        }
    }
}
