//! Which words stand for a topic.

use std::ops::Range;

use crate::counts::LIST_WORDS;
use crate::math::{Matrix, best};
use crate::settings::Settings;

/// The weight of a word's lift against its probability, as Sievert and Shirley's readers preferred it.
const LIFT_WEIGHT: f32 = 0.4;
/// Even weights, as in stm's labels.
const FREX_EXCLUSIVITY: f32 = 0.5;

/// How to order a topic's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Ranking {
    /// Frequent in the topic and rarer elsewhere: probability times lift to the power 2/3
    Relevance,
    /// Probability in the topic
    Probability,
    /// The harmonic mean of the word's ranks by frequency and by exclusivity
    Frex,
    /// Probability in the topic over frequency in the corpus
    Lift,
    /// As published: SAGE's positive topic effects, LDA's probabilities
    Paper,
}

/// What the topics' words are ranked by.
#[derive(Clone, Copy)]
pub struct Profiles<'a> {
    /// p(w | k) over all time, and exp(m + η¹): words x topics.
    pub overall: &'a Matrix,
    pub base: &'a Matrix,
    /// exp(m)
    pub background: &'a [f32],
    pub word_counts: &'a [u32],
    pub settings: &'a Settings,
}

impl Profiles<'_> {
    /// Each topic's ten best words.
    pub fn lists(self, ranking: Option<Ranking>) -> Vec<Vec<usize>> {
        let lists = self.top_words(0..self.overall.columns(), LIST_WORDS, ranking);
        lists.iter().map(|list| list.iter().map(|entry| entry.0).collect()).collect()
    }

    /// For each of these topics, its best words and their scores; unasked, by relevance or as published.
    pub fn top_words(
        self,
        topics: Range<usize>,
        top: usize,
        ranking: Option<Ranking>,
    ) -> Vec<Vec<(usize, f32)>> {
        let usual = if self.settings.paper { Ranking::Paper } else { Ranking::Relevance };
        let ranking = match ranking.unwrap_or(usual) {
            Ranking::Paper if !self.settings.model.is_sage() => Ranking::Probability,
            ranking => ranking,
        };
        let weights = self.weights(ranking);
        topics.map(|topic| self.list(topic, top, ranking, &weights)).collect()
    }

    /// What each word's probability is multiplied by.
    fn weights(self, ranking: Ranking) -> Vec<f32> {
        let tokens = self.word_counts.iter().copied().map(u64::from).sum::<u64>() as f32;
        let rarity = |word: usize| tokens / self.word_counts[word] as f32;
        let weight = |word: usize| match ranking {
            Ranking::Relevance => libm::powf(rarity(word), LIFT_WEIGHT),
            Ranking::Lift => rarity(word),
            Ranking::Frex => 1.0 / self.overall.values(word).iter().sum::<f32>(),
            Ranking::Probability | Ranking::Paper => 1.0,
        };
        (0..self.word_counts.len()).map(weight).collect()
    }

    fn list(self, topic: usize, top: usize, ranking: Ranking, weights: &[f32]) -> Vec<(usize, f32)> {
        let words = 0..weights.len();
        let probabilities = words.clone().map(|word| self.overall.values(word)[topic]);
        let weighted = probabilities.clone().zip(weights).map(|(probability, weight)| probability * weight);
        match ranking {
            Ranking::Probability | Ranking::Lift => best(weighted.enumerate(), top),
            Ranking::Relevance => {
                let rescale = |(word, score)| (word, libm::powf(score, 1.0 / (1.0 - LIFT_WEIGHT)));
                best(weighted.enumerate(), top).into_iter().map(rescale).collect()
            }
            Ranking::Paper => {
                let factors = words.map(|word| self.base.values(word)[topic] / self.background[word]);
                let positive = best(factors.enumerate().filter(|entry| entry.1 > 1.0), top);
                positive.into_iter().map(|(word, factor)| (word, libm::logf(factor))).collect()
            }
            Ranking::Frex => {
                let frequent = quantiles(probabilities.collect());
                let exclusive = quantiles(weighted.collect());
                let frex = |(exclusive, frequent): (f32, f32)| {
                    1.0 / (FREX_EXCLUSIVITY / exclusive + (1.0 - FREX_EXCLUSIVITY) / frequent)
                };
                best(exclusive.into_iter().zip(frequent).map(frex).enumerate(), top)
            }
        }
    }
}

/// For each value, the share of the values that are no larger.
fn quantiles(mut values: Vec<f32>) -> Vec<f32> {
    let mut rising: Vec<(u32, u32)> = values.iter().map(|value| value.to_bits()).zip(0..).collect();
    rising.sort_unstable();
    let mut passed = 0;
    for ties in rising.chunk_by(|a, b| a.0 == b.0) {
        passed += ties.len();
        ties.iter().for_each(|tie| values[tie.1 as usize] = passed as f32 / rising.len() as f32);
    }
    values
}
