//! Topics that arose, faded, grew or shrank.

use std::ops::Range;
use std::sync::Arc;

use super::finding::{Finding, StoryKind, one_way};
use super::prose;
use super::scene::Scene;
use crate::history::{Search, Series, Turn, slack};
use crate::math::Running;
use crate::math::scalar::{Z_95, ln};
use crate::model::{Model, Tracked};

/// A share must move this many times over.
const SHARP: f64 = 1.5;
/// A topic arises or fades where its life starts or ends, if its share moves this many times over.
const FROM_NOTHING: f64 = 4.0;
/// In nats, beyond the choice among all topics and periods.
const LEAST_EVIDENCE: f64 = 5.0;
/// A move is the sources' if their shifting mix makes this part of it.
const BY_MIX: f64 = 0.6;
/// Such a move says little about the world, and is told only where little else happened.
const OF_SOURCES: f64 = 1e-4;

/// A topic's share, as `trends` gives it.
struct Shares {
    series: Series,
    /// Of the topic's tokens in each period.
    variances: Running,
}

impl Shares {
    fn new(model: &Model, topic: usize) -> Self {
        let tokens = model.written_period_sizes();
        let intervals = &model.findings.shares;
        let in_tokens = |(slot, tokens): (usize, &f32)| {
            let width = intervals.high.values(slot)[topic] - intervals.low.values(slot)[topic];
            (intervals.share.values(slot)[topic] * tokens, (width * tokens / (2.0 * Z_95 as f32)).powi(2))
        };
        let (counts, variances): (Vec<f32>, Vec<f32>) =
            model.grid().dated().indexes().zip(&tokens).map(in_tokens).unzip();
        let dispersion = variances.iter().sum::<f32>() / counts.iter().sum::<f32>().max(1.0);
        Self {
            series: Series::new(&counts, &Arc::new(Running::new(tokens)), dispersion),
            variances: Running::new(variances),
        }
    }

    /// Half the square of the step in deviations.
    fn evidence(&self, turn: &Turn) -> f64 {
        let variance = |periods| self.variances.over(periods) / self.series.exposures.over(periods).powi(2);
        0.5 * self.series.step(turn).powi(2) / (variance(&turn.before) + variance(&turn.after))
    }
}

pub fn moves(scene: &Scene, tracked: &Tracked) -> Vec<Finding> {
    let model = scene.model;
    let shares = Shares::new(model, tracked.topic);
    let all = shares.series.all();
    let needed = ln((model.topic_count() * all.len()) as f64) + LEAST_EVIDENCE;
    let levels = Search::new(&[&shares.series], &shares.series.exposures, &all).stretches(needed);
    let turns =
        levels.array_windows().map(|[before, after]| Turn { before: before.clone(), after: after.clone() });
    let is_sharp = |turn: &Turn| {
        let growth = shares.series.growth(turn);
        growth.max(1.0 / growth) >= SHARP
            && shares.evidence(turn) >= needed
            && stands_out(scene, tracked.topic, turn, growth)
    };
    turns
        .map(|turn| scene.near(&turn))
        .filter(is_sharp)
        .filter_map(|turn| describe(scene, tracked, &shares.series, &turn))
        .collect()
}

/// Whether a topic moves sharply against most of the others. Else it only makes room for one that comes, or fills it again.
fn stands_out(scene: &Scene, topic: usize, turn: &Turn, growth: f64) -> bool {
    let model = scene.model;
    let share = |other: usize, periods: &Range<usize>| {
        let tokens = |period: usize| {
            f64::from(model.findings.shares.share.values(model.slot(period).index())[other])
                * scene.written_tokens.at(period)
        };
        (periods.clone().map(tokens).sum::<f64>() + 0.5) / scene.written_tokens.over(periods)
    };
    let is_outrun = |&other: &usize| {
        let lead = growth * share(other, &turn.before) / share(other, &turn.after);
        if growth > 1.0 { lead >= SHARP } else { lead <= 1.0 / SHARP }
    };
    let others = (0..model.topic_count()).filter(|&other| other != topic);
    2 * others.filter(is_outrun).count() >= model.topic_count()
}

/// A sentence on the sources, if they account for the move.
fn caveat(scene: &Scene, topic: usize, shares: &Series, turn: &Turn) -> Option<String> {
    let mix = scene.model.clues.shares_by_mix.iter().find(|mix| mix.topic == topic)?;
    let mean = |periods: &Range<usize>| {
        let tokens = periods.clone().map(|period| f64::from(mix.rates[period]) * scene.tokens.at(period));
        tokens.sum::<f64>() / scene.tokens.over(periods)
    };
    if ln(mean(&turn.after) / mean(&turn.before)) / ln(shares.growth(turn)) >= BY_MIX {
        return Some(format!(" A shift in the mix of “{}” makes most of that.", mix.column));
    }
    mix.is_one_level.then(|| format!(" The topic is mostly one “{}”.", mix.column))
}

/// None if no word of the topic shows the move in the whole text: then tokens only passed between topics.
fn describe(scene: &Scene, tracked: &Tracked, shares: &Series, turn: &Turn) -> Option<Finding> {
    let model = scene.model;
    let topic = tracked.topic;
    let is_rise = shares.step(turn) > 0.0;
    let own_words =
        tracked.tracks.iter().map(|track| track.word).chain(model.usual_lists()[topic].iter().copied());
    let steps = own_words.map(|word| (word, scene.weigh(&model.series(topic, word, &scene.tokens), turn)));
    let words = scene.leading(steps, turn, is_rise);
    words.first()?;
    let kind = kind(&model.findings.lives[topic], turn, shares.growth(turn));
    let caveat = caveat(scene, topic, shares, turn);
    let text = format!(
        "{} {} {kind}, from {} of the text {} to {} {}, with {} use of {}.{}",
        prose::when(model, turn.after.start),
        prose::topic(model, topic),
        prose::percent(shares.rate(&turn.before)),
        prose::span(model, &turn.before),
        prose::percent(shares.rate(&turn.after)),
        prose::span(model, &turn.after),
        if is_rise { "more" } else { "less" },
        prose::words(model, &words),
        caveat.as_deref().unwrap_or_default(),
    );
    let moved =
        scene.moved(scene.weigh(shares, turn), &scene.tokens, turn) * caveat.map_or(1.0, |_| OF_SOURCES);
    let (rising, falling) = one_way(words, is_rise);
    Some(Finding { kind, topic: Some(topic), turn: turn.clone(), moved, rising, falling, text })
}

fn kind(life: &[bool], turn: &Turn, growth: f64) -> StoryKind {
    let cut = turn.after.start;
    let is_near = |edge: usize| edge.abs_diff(cut) <= slack(life.len()) && (1..life.len()).contains(&edge);
    let birth = life.iter().position(|&is_present| is_present);
    let end = life.iter().rposition(|&is_present| is_present).map(|last| last + 1);
    match growth > 1.0 {
        true if growth >= FROM_NOTHING && birth.is_some_and(is_near) => StoryKind::Arose,
        true => StoryKind::Grew,
        false if growth <= 1.0 / FROM_NOTHING && end.is_some_and(is_near) => StoryKind::Faded,
        false => StoryKind::Shrank,
    }
}
