//! What an updated model takes over from the old one, since only the old texts could show it.

use fearless_simd::Level;
use rayon::prelude::*;

use crate::corpus::{Regrid, Seen, Slot, as_taken, is_taken};
use crate::findings::Distance;
use crate::history::SharesByMix;
use crate::model::{Header, Model, SAFE_ROWS};

/// `model` has the sums of all the text, but knows only the new rows.
pub fn inherit(model: &mut Model, old: &Model, regrid: &Regrid, level: Level) {
    model.header = header(model, old);
    add_rows(model, old, regrid);
    model.cooccurrence = std::mem::take(&mut model.cooccurrence).following(&old.cooccurrence);
    model.rare_words = rare_words(model, old);
    add_distances(model, old, regrid);

    // The mix of a new period is taken to be that of the nearest.
    let continued = |mix: &SharesByMix| SharesByMix {
        rates: regrid.to.dated().iter().map(|slot| mix.rates[regrid.nearest(slot).index()]).collect(),
        ..mix.clone()
    };
    model.clues.shares_by_mix = old.clues.shares_by_mix.iter().map(continued).collect();
    model.clues.replacements.clone_from(&old.clues.replacements);
    model.findings.keep_causes(&old.findings);
    model.findings.set_causes_aside(regrid.to);
    model.describe_changes(level);
}

fn header(model: &Model, old: &Model) -> Header {
    let mut header =
        Header { outline: model.header.outline.clone(), fingerprint: None, ..old.header.clone() };
    header.version.clone_from(&model.header.version);
    header.topics = model.topic_count();
    header.settings.topics = Some(header.topics);
    for names in [&mut header.names, &mut header.classes].into_iter().filter(|names| !names.is_empty()) {
        names.resize(header.topics, String::new());
    }
    header
}

/// A new row follows the old ones, unless the fit left it out and so has kept its place.
fn add_rows(model: &mut Model, old: &Model, regrid: &Regrid) {
    let vacant = old.keys.iter().map(|&key| if is_taken(key) { 0 } else { as_taken(key) });
    let mut vacant = Seen::new(&Vec::from_iter(vacant));
    let first = old.keys.len() as u32;
    let mut order: Vec<u32> = (0..first).collect();
    for (row, &key) in (first..).zip(&model.keys).filter(|row| is_taken(*row.1)) {
        match vacant.claim(key) {
            Some(place) => order[place as usize] = row,
            None => order.push(row),
        }
    }
    let filled = order[..old.keys.len()].iter().filter(|&&row| row >= first).count();
    let census = &mut model.header.outline.census;
    census.documents -= filled;
    census.rows_out_of_range = census.rows_out_of_range.saturating_sub(filled);

    let keys = [&old.keys[..], &model.keys].concat();
    model.keys = order.iter().map(|&row| keys[row as usize]).collect();
    let both = old.rows.as_ref().zip(model.rows.as_ref()).map(|(old, new)| old.followed_by(new, regrid));
    model.rows = both.map(|rows| rows.select(&Vec::from_iter(order.into_iter().map(Some))).into_owned());
    if model.rows.is_none() {
        model.keys.par_sort_unstable();
    }
}

/// A word is safe once the old rows or the new have shown it to be.
fn rare_words(model: &Model, old: &Model) -> Vec<u32> {
    let was_rare =
        |word: &u32| *word as usize >= old.vocabulary.len() || old.rare_words.binary_search(word).is_ok();
    // Its count over its dispersion is at most its number of units.
    let is_rare = |word: &u32| {
        let is_split = model.header.outline.pipeline.passage_words.is_some() || model.grid().periods() == 0;
        is_split
            || (model.word_counts[*word as usize] as f32)
                < SAFE_ROWS as f32 * model.findings.dispersion[*word as usize]
    };
    model.rare_words.iter().copied().filter(was_rare).filter(is_rare).collect()
}

/// Distances do not add up, so a period keeps those of the larger part of its text.
fn add_distances(model: &mut Model, old: &Model, regrid: &Regrid) {
    let Some((new, earlier)) = model.by_level.as_mut().zip(old.by_level.as_ref()) else { return };
    let is_mostly_old = |slot: Slot| {
        let before = regrid.source(slot).map_or(0.0, |slot| old.sizes.values(slot.index()).iter().sum());
        2.0 * before >= model.sizes.values(slot.index()).iter().sum::<f32>()
    };
    let moved = earlier.distances.iter().map(|one| Distance { slot: regrid.slot(one.slot), ..*one });
    new.distances.retain(|one| !is_mostly_old(one.slot));
    new.distances.extend(moved.filter(|one| is_mostly_old(one.slot)));
    new.distances.sort_by_key(|one| one.slot);
}
