//! The quotes, as the page gets them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use crate::error::Result;
use crate::model::Model;
use crate::quotes::{self, Place, Quote, Request};
use crate::read::Texts;
use crate::runtime::Runtime;

const MOST_IN_A_PLACE: usize = 4;
/// Besides its text, a quote takes about this many bytes of the page.
const OVERHEAD: usize = 60;

#[derive(Default, Serialize)]
pub struct Passages {
    /// Id, date and text.
    texts: Vec<[String; 3]>,
    /// By "topic period word": a text's number, and the part to mark, counted as JavaScript does.
    places: BTreeMap<String, Vec<[usize; 3]>>,
}

/// The best for each place, in about `budget` bytes.
pub fn find(
    model: &Model,
    texts: Texts,
    places: &[Place],
    budget: usize,
    runtime: &Runtime,
) -> Result<Passages> {
    let request = Request { places, periods: None, most: MOST_IN_A_PLACE, among: MOST_IN_A_PLACE + 2 };
    let found = quotes::find(model, texts, &request, runtime)?;
    let bytes = |most: usize| {
        let kept = found.iter().flat_map(|quotes| quotes.iter().take(most));
        kept.map(|quote| OVERHEAD + quote.text.len()).sum::<usize>()
    };
    let most = (2..=MOST_IN_A_PLACE).rfind(|&most| bytes(most) <= budget).unwrap_or(1);

    let mut passages = Passages::default();
    let mut numbers: HashMap<(usize, &str), usize> = HashMap::default();
    for (quotes, &(topic, period, word)) in found.iter().zip(places).filter(|entry| !entry.0.is_empty()) {
        let most = most + usize::from(most == 1 && period.zip(word).is_none());
        let [period, word] = [period, word].map(|index| index.map_or_default(|index| index.to_string()));
        let list = passages.places.entry(format!("{topic} {period} {word}")).or_default();
        for quote in quotes.iter().take(most) {
            let number = *numbers.entry((quote.passage.row, &quote.text)).or_insert_with(|| {
                passages.texts.push(cells(quote));
                passages.texts.len() - 1
            });
            let units = |bytes: usize| quote.text[..bytes].encode_utf16().count();
            list.push([number, units(quote.mark.start), units(quote.mark.end)]);
        }
    }
    Ok(passages)
}

fn cells(quote: &Quote) -> [String; 3] {
    [quote.passage.id(), quote.passage.cells[1].clone(), quote.text.clone()]
}
