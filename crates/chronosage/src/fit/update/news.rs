//! What an update read, and what is new in it, for a person.

use foldhash::HashSet;

use crate::corpus::{Regrid, Slot, thin_periods};
use crate::findings::Change;
use crate::math::best;
use crate::math::scalar::Z_95;
use crate::model::Model;
use crate::strings::{percent, thousands};

pub const NO_ROWS: &str = "Nothing is new: the model has all these rows already.";
const WORDS_SHOWN: usize = 8;
const MOVES_SHOWN: usize = 5;
/// In standard errors. Among twenty topics, chance moves one so far in about one update of fifty.
const SURE: f32 = 3.3;
/// A share that moves by less is no news, however sure.
const LEAST_RATIO: f32 = 1.25;
/// In a period whose shares are compared. With fewer, one row can be a move.
const LEAST_ROWS: u64 = 20;

pub fn tell(old: &Model, model: &Model, regrid: &Regrid) -> Vec<String> {
    let added = |slot: Slot| {
        let before = regrid.source(slot).map_or(0, |slot| old.census().period_tokens[slot.index()]);
        model.census().period_tokens[slot.index()].saturating_sub(before)
    };
    let touched: Vec<usize> =
        regrid.to.dated().iter().filter(|&slot| added(slot) > 0).map(Slot::index).collect();

    let mut lines: Vec<String> =
        (old.topic_count()..model.topic_count()).map(|topic| new_topic(old, model, topic)).collect();
    if lines.is_empty() {
        lines.push("No new topic.".into());
    }
    lines.push(new_words(old, model));
    lines.extend(rising_words(old, model, regrid, &touched));
    if let Some((before, after)) = periods_to_compare(model, &touched) {
        lines.extend(moves(model, old.topic_count(), before, after));
    }
    lines
}

fn new_topic(old: &Model, model: &Model, topic: usize) -> String {
    let added = (model.census().tokens - old.census().tokens) as f64;
    let share = percent(model.written_sizes.column_sums()[topic] / added);
    format!("New topic {topic}, {share} of the new text: {}.", spelled(model, &model.usual_lists()[topic]))
}

fn spelled(model: &Model, words: &[usize]) -> String {
    Vec::from_iter(words.iter().take(WORDS_SHOWN).map(|&word| model.vocabulary.get(word))).join(", ")
}

/// The most widely used come first.
fn new_words(old: &Model, model: &Model) -> String {
    let uses = |word: usize| (word, model.word_counts[word] as f32 / model.findings.dispersion[word]);
    let new = old.vocabulary.len()..model.vocabulary.len();
    let words: Vec<usize> = best(new.clone().map(uses), WORDS_SHOWN).iter().map(|entry| entry.0).collect();
    match new.len() {
        0 => "No new word.".into(),
        1 => format!("New word: {}.", spelled(model, &words)),
        2..=WORDS_SHOWN => format!("New words: {}.", spelled(model, &words)),
        count => format!("{} new words, led by: {}.", thousands(count as u64), spelled(model, &words)),
    }
}

/// Old words that now change within a topic, peak in the new text, and were not at their height before.
fn rising_words(old: &Model, model: &Model, regrid: &Regrid, touched: &[usize]) -> Option<String> {
    let was_last = old.period_labels().len().checked_sub(1);
    let is_known = |change: &&Change| {
        Some(change.peak) == was_last
            || touched.binary_search(&regrid.slot(old.slot(change.peak)).index()).is_ok()
    };
    let mut known: HashSet<usize> =
        old.findings.changes.iter().filter(is_known).map(|change| change.word).collect();
    let peaking =
        model.findings.unexplained().iter().filter(|change| touched.binary_search(&change.peak).is_ok());
    let fresh =
        peaking.map(|change| change.word).filter(|&word| word < old.vocabulary.len() && known.insert(word));
    let words: Vec<usize> = fresh.take(WORDS_SHOWN).collect();
    (!words.is_empty()).then(|| format!("Words at a new peak: {}.", spelled(model, &words)))
}

/// The last period with new text, and the last before it with none; or, if there is no such, the first after it. Both
/// must have text enough.
fn periods_to_compare(model: &Model, touched: &[usize]) -> Option<(usize, usize)> {
    let census = model.census();
    let is_thin = thin_periods(&census.period_tokens);
    let has_enough = |period: &usize| !is_thin[*period] && census.period_documents[*period] >= LEAST_ROWS;
    let is_old = |period: &usize| has_enough(period) && touched.binary_search(period).is_err();
    let last = touched.iter().copied().rfind(has_enough)?;
    let earlier = (0..last).rfind(is_old).map(|before| (before, last));
    earlier.or_else(|| (last..is_thin.len()).find(is_old).map(|after| (last, after)))
}

/// Of the first so many topics.
fn moves(model: &Model, topics: usize, before: usize, after: usize) -> Vec<String> {
    let shares = &model.findings.shares;
    let share = |period: usize, topic: usize| shares.share.values(period)[topic];
    let error = |period: usize, topic: usize| {
        (shares.high.values(period)[topic] - shares.low.values(period)[topic]) / (2.0 * Z_95 as f32)
    };
    let step = |topic: usize| {
        let [from, to] = [before, after].map(|period| share(period, topic));
        let is_sure = (to - from).abs() > SURE * error(before, topic).hypot(error(after, topic));
        (is_sure && from.max(to) >= LEAST_RATIO * from.min(to)).then_some((topic, (to - from).abs()))
    };
    let [first, second] = [before, after].map(|period| &model.period_labels()[period]);
    let sentence = |(topic, _): (usize, f32)| {
        let [from, to] = [before, after].map(|period| f64::from(share(period, topic)));
        let verb = if to > from { "rose" } else { "fell" };
        format!(
            "Topic {topic} ({}) {verb} from {} in {first} to {} in {second}.",
            model.name(topic),
            percent(from),
            percent(to)
        )
    };
    let lines: Vec<String> =
        best((0..topics).filter_map(step), MOVES_SHOWN).into_iter().map(sentence).collect();
    if lines.is_empty() { vec![format!("No clear move in share from {first} to {second}.")] } else { lines }
}
