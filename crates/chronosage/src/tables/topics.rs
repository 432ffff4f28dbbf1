//! What each topic is about.

use super::row::row;
use super::selection::Selection;
use crate::error::Result;
use crate::math::best;
use crate::model::Model;

/// The weight of a word's lift against its probability, as Sievert and Shirley's readers preferred it.
const LIFT_WEIGHT: f32 = 0.4;
const FREX_EXCLUSIVITY: f32 = 0.5;

/// How to order a topic's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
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

row! {
    /// A word of a topic.
    TopicRow<'a> {
        /// From 0, by falling size.
        topic: usize,
        /// From 1.
        rank: usize,
        /// The word.
        word: &'a str,
        /// Higher is better; its meaning depends on the [`Ranking`].
        score: f32,
        /// The word's probability in the topic, over all time.
        probability: f32,
    }
}

impl Model {
    /// Each topic's best words; by default ten, by relevance, or as published for a `paper` fit.
    pub fn topics(&self, selection: Selection, ranking: Option<Ranking>) -> Result<Vec<TopicRow<'_>>> {
        let topics = selection.topics(self)?;
        let lists = self.top_words(topics.clone(), selection.top.unwrap_or(Selection::WORDS), ranking);
        let rows = topics.zip(lists).flat_map(|(topic, words)| {
            words.into_iter().zip(1..).map(move |((word, score), rank)| TopicRow {
                topic,
                rank,
                word: self.vocabulary.get(word),
                score,
                probability: self.timeless(topic, word),
            })
        });
        Ok(rows.collect())
    }

    /// p(w | k) over all time.
    pub(crate) fn timeless(&self, topic: usize, word: usize) -> f32 {
        self.overall().values(word)[topic]
    }

    /// [`Self::topic_lists`] under the model's own ranking.
    pub(crate) fn usual_lists(&self) -> &[Vec<usize>] {
        self.derived.lists.get_or_init(|| self.topic_lists(None))
    }

    /// Each topic's ten best words.
    pub(crate) fn topic_lists(&self, ranking: Option<Ranking>) -> Vec<Vec<usize>> {
        let lists = self.top_words(0..self.topic_count(), Selection::WORDS, ranking);
        lists.iter().map(|list| list.iter().map(|entry| entry.0).collect()).collect()
    }

    /// For each of these topics, its best words and their scores.
    pub(crate) fn top_words(
        &self,
        topics: std::ops::Range<usize>,
        top: usize,
        ranking: Option<Ranking>,
    ) -> Vec<Vec<(usize, f32)>> {
        let settings = self.settings();
        let ranking =
            match ranking.unwrap_or(if settings.paper { Ranking::Paper } else { Ranking::Relevance }) {
                Ranking::Paper if !settings.model.is_sage() => Ranking::Probability,
                ranking => ranking,
            };
        let (words, tokens) = (0..self.factors.words(), self.census().tokens.max(1) as f32);
        let weight = |word: usize| match ranking {
            Ranking::Relevance => libm::powf(tokens / self.word_counts[word] as f32, LIFT_WEIGHT),
            Ranking::Lift => tokens / self.word_counts[word] as f32,
            Ranking::Frex => {
                1.0 / (0..self.topic_count()).map(|topic| self.timeless(topic, word)).sum::<f32>()
            }
            Ranking::Probability | Ranking::Paper => 1.0,
        };
        let weights: Vec<f32> = words.clone().map(weight).collect();
        let overall = self.overall();
        let list = |topic: usize| {
            let weighted = words.clone().map(|word| overall.values(word)[topic] * weights[word]);
            match ranking {
                Ranking::Probability | Ranking::Lift => best(weighted.enumerate(), top),
                Ranking::Relevance => {
                    let rescale = |(word, score)| (word, libm::powf(score, 1.0 / (1.0 - LIFT_WEIGHT)));
                    best(weighted.enumerate(), top).into_iter().map(rescale).collect()
                }
                Ranking::Paper => {
                    let factors = words
                        .clone()
                        .map(|word| self.factors.base.values(word)[topic] / self.background[word]);
                    let positive = best(factors.enumerate().filter(|entry| entry.1 > 1.0), top);
                    positive.into_iter().map(|(word, factor)| (word, libm::logf(factor))).collect()
                }
                Ranking::Frex => {
                    let frequent = quantiles(words.clone().map(|word| self.timeless(topic, word)).collect());
                    let frex = |(exclusive, frequent): (f32, f32)| {
                        1.0 / (FREX_EXCLUSIVITY / exclusive + (1.0 - FREX_EXCLUSIVITY) / frequent)
                    };
                    best(quantiles(weighted.collect()).into_iter().zip(frequent).map(frex).enumerate(), top)
                }
            }
        };
        topics.map(list).collect()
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
