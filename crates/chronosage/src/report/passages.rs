//! The quotes, as the page gets them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::part::Part;
use crate::error::Result;
use crate::model::Model;
use crate::quotes::{self, Place, Quote, Request};
use crate::read::Texts;
use crate::runtime::Runtime;

pub const MOST_IN_A_PLACE: usize = 4;
/// Bytes of passages before they are packed: so many, and so many more for each topic.
const ROOM: usize = 8_000_000;
const ROOM_A_TOPIC: usize = 110_000;
/// Besides its text, a quote takes about this many.
const OVERHEAD: usize = 40;

#[derive(Default, Serialize)]
struct Passages {
    /// Id, date and text.
    texts: Vec<[String; 3]>,
    /// By "topic period word": a text's number, and the part to mark, counted as JavaScript does.
    places: BTreeMap<String, Vec<[usize; 3]>>,
}

/// Gives each part the passages of its places. Returns how many a place could have.
pub fn add(parts: &mut [Part], model: &Model, texts: Texts, runtime: &Runtime) -> Result<usize> {
    let mut places: Vec<Place> = parts.iter().flat_map(|part| part.places.iter().copied()).collect();
    places.sort_unstable();
    places.dedup();
    let request =
        Request { places: &places, periods: None, most: MOST_IN_A_PLACE, among: MOST_IN_A_PLACE + 2 };
    let found = quotes::find(model, texts, &request, runtime)?;
    let bytes = |most: usize| {
        let kept = found.iter().flat_map(|quotes| quotes.iter().take(most));
        kept.map(|quote| OVERHEAD + quote.text.len()).sum::<usize>()
    };
    let room = ROOM + ROOM_A_TOPIC * model.topic_count();
    let most = (2..=MOST_IN_A_PLACE).rfind(|&most| bytes(most) <= room).unwrap_or(1);
    let fill = |part: &mut Part| {
        let own =
            part.places.iter().filter_map(|&place| Some((place, &found[places.binary_search(&place).ok()?])));
        part.data["passages"] = json!(gather(own, most));
    };
    runtime.install(|| {
        parts.par_iter_mut().for_each(fill);
        Ok(most)
    })
}

fn gather<'a>(found: impl Iterator<Item = (Place, &'a Vec<Quote>)>, most: usize) -> Passages {
    let mut passages = Passages::default();
    let mut numbers: HashMap<(usize, &str), usize> = HashMap::default();
    for ((topic, period, word), quotes) in found.filter(|entry| !entry.1.is_empty()) {
        let entry = |quote: &'a Quote| {
            let number = *numbers.entry((quote.passage.row, &quote.text)).or_insert_with(|| {
                passages.texts.push([quote.passage.id(), quote.passage.cells[1].clone(), quote.text.clone()]);
                passages.texts.len() - 1
            });
            let units = |bytes: usize| quote.text[..bytes].encode_utf16().count();
            [number, units(quote.mark.start), units(quote.mark.end)]
        };
        let list = quotes.iter().take(most).map(entry).collect();
        let [period, word] = [period, word].map(|index| index.map_or_default(|index| index.to_string()));
        passages.places.insert(format!("{topic} {period} {word}"), list);
    }
    passages
}
