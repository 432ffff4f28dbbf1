//! How well a model predicts text that it was not fitted to, and that text's labels.

use std::collections::BTreeMap;

use fearless_simd::Level;

use crate::corpus::{Encoded, KeywordTopic, Stratum, label_key};
use crate::error::{Error, Result};
use crate::math::blocks::{add_scaled, dot, flat, zeros};
use crate::math::scalar::{exp, ln};
use crate::math::{SparseRows, best, dispatch};
use crate::model::Model;
use crate::model::document::Rule;
use crate::model::factors::Factors;
use crate::read::{Needs, Texts};
use crate::runtime::Runtime;
use crate::settings::ModelKind;

/// Documents in two halves: one that gives their topic shares, and one to be predicted.
#[derive(Default)]
pub struct Halves {
    pub seen: SparseRows,
    pub hidden: SparseRows,
    pub strata: Vec<Stratum>,
}

impl Halves {
    /// For each document, the log likelihood of its hidden half.
    pub fn score(&self, factors: &Factors, model: ModelKind, level: Level) -> Vec<f64> {
        let mut scores = vec![0.0; self.strata.len()];
        let mut shares = zeros(factors.topics());
        let mut row = zeros(factors.topics());
        // In Naive Bayes the prior is already part of the posterior.
        let prior_weight = if model == ModelKind::NaiveBayes { 0.0 } else { 1.0 };
        factors.solve_each(
            level,
            Rule::settling(model),
            &self.seen,
            &|document| self.strata[document],
            &mut |document, counts| {
                let stratum = self.strata[document];
                shares.copy_from_slice(counts);
                dispatch!(level, simd => {
                    factors.load_prior(simd, stratum, &mut row);
                    add_scaled(simd, &mut shares, prior_weight, &row);
                    let total: f32 = flat(&shares).iter().sum();
                    for (word, count) in self.hidden.row(document).iter() {
                        factors.gather(simd, stratum, word, &mut row);
                        let chance = dot(simd, &row, &shares) / total * factors.shared(stratum.slot, word);
                        scores[document] += f64::from(count) * ln(f64::from(chance.max(f32::MIN_POSITIVE)));
                    }
                });
            },
        );
        scores
    }

    pub fn hidden_tokens(&self) -> f64 {
        self.hidden.iter().map(|bag| f64::from(bag.sum())).sum()
    }

    /// The first, third and so on of each passage's known tokens are seen.
    fn alternate(batch: &Encoded) -> Self {
        let mut halves = Self::default();
        let mut words = Vec::new();
        for (tokens, &row) in batch.words.rows().zip(&batch.sources) {
            for (first, half) in [&mut halves.seen, &mut halves.hidden].into_iter().enumerate() {
                words.clear();
                words.extend(tokens.iter().skip(first).step_by(2));
                half.push_tally(&mut words);
            }
            halves.strata.push(batch.stratum(row as usize));
        }
        halves
    }
}

/// How many rows have each label and each likeliest topic.
#[derive(Default)]
pub struct Confusion(BTreeMap<(String, usize), f64>);

impl Confusion {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn totals<K: Ord>(&self, key: impl Fn(&str, usize) -> K) -> BTreeMap<K, f64> {
        let mut totals = BTreeMap::new();
        self.0
            .iter()
            .for_each(|((label, topic), count)| *totals.entry(key(label, *topic)).or_default() += count);
        totals
    }

    /// Accuracy and macro F1, given each topic's class.
    pub fn agreement(&self, classes: &[String]) -> (f64, f64) {
        let class = |topic: usize| label_key(&classes[topic]);
        let actual = self.totals(|label, _| label.to_owned());
        let guessed = self.totals(|_, topic| class(topic));
        let hits = self.totals(|label, topic| (class(topic) == label).then(|| label.to_owned()));
        let hits = |label: &String| hits.get(&Some(label.clone())).copied().unwrap_or(0.0);
        let f1 = |(label, count): (&String, &f64)| {
            2.0 * hits(label) / (count + guessed.get(label).unwrap_or(&0.0))
        };
        let only_guessed =
            guessed.keys().filter(|label| !label.is_empty() && !actual.contains_key(*label)).count();
        let accuracy = actual.keys().map(hits).sum::<f64>() / actual.values().sum::<f64>();
        (accuracy, actual.iter().map(f1).sum::<f64>() / (actual.len() + only_guessed) as f64)
    }

    /// The mutual information of labels and topics, over the mean of their entropies.
    pub fn normalised_mutual_information(&self) -> f64 {
        let rows: f64 = self.0.values().sum();
        let entropy =
            |counts: Vec<f64>| counts.iter().map(|count| count / rows * ln(rows / count)).sum::<f64>();
        let apart = entropy(self.totals(|label, _| label.to_owned()).into_values().collect())
            + entropy(self.totals(|_, topic| topic).into_values().collect());
        if apart > 0.0 {
            (2.0 - 2.0 * entropy(self.0.values().copied().collect()) / apart).max(0.0)
        } else {
            1.0
        }
    }
}

/// The document-completion perplexity, and the labels beside the topics.
pub fn measure(model: &Model, texts: Texts, runtime: &Runtime) -> Result<(f64, Confusion)> {
    let mut likelihood = 0.0;
    let mut tokens = 0.0;
    // With each row given its largest topic, and its largest keyword topic.
    let mut confusions = [Confusion::default(), Confusion::default()];
    let mut encoding = model.encoding();
    encoding.needs = Needs { labels: true, ..encoding.needs };
    let work = |batch: &Encoded| {
        let halves = Halves::alternate(batch);
        let shares = (batch.rows.labels.bytes() > 0).then(|| model.shares(runtime.level, batch));
        (halves.score(&model.factors, model.settings().model, runtime.level), halves.hidden_tokens(), shares)
    };
    let named = &model.header.outline.keywords;
    let choices = [usize::MAX, named.len().max(1)];
    // With no words to go by, a classifier names the commonest class.
    let commonest = choices.map(|topics| largest(model.factors.timeless_prior(), topics).0);
    encoding.stream(texts, runtime, work, |batch, (scores, hidden, shares)| {
        scores.iter().for_each(|score| likelihood += score);
        tokens += hidden;
        let labelled =
            batch.rows.labels.iter().map(label_key).enumerate().filter(|entry| !entry.1.is_empty());
        for ((row, label), shares) in labelled.zip(shares.iter().cycle()) {
            for ((confusion, topics), commonest) in confusions.iter_mut().zip(choices).zip(commonest) {
                let (topic, share) = largest(shares.values(row), topics);
                *confusion
                    .0
                    .entry((label.clone(), if share > 0.0 { topic } else { commonest }))
                    .or_default() += 1.0;
            }
        }
        Ok(())
    })?;
    let [of_all, of_named] = confusions;
    let confusion = if named.is_empty() { of_all } else { for_codebook(of_all, of_named, named) };
    if tokens == 0.0 && confusion.is_empty() {
        return Err(Error::Corpus("no held-out text has two words that the model knows".into()));
    }
    Ok((exp(-likelihood / tokens), confusion))
}

/// Among the first so many.
fn largest(values: &[f32], first: usize) -> (usize, f32) {
    best(values.iter().copied().enumerate().take(first), 1)[0]
}

/// Labels that name no keyword topic become the free topics' empty one. If there are none, no row is of a free topic.
fn for_codebook(of_all: Confusion, of_named: Confusion, named: &[KeywordTopic]) -> Confusion {
    let names: Vec<String> = named.iter().map(|topic| label_key(&topic.name)).collect();
    if of_all.0.keys().all(|(label, _)| names.contains(label)) {
        return of_named;
    }
    let mut merged = Confusion::default();
    for ((label, topic), rows) in of_all.0 {
        let label = if names.contains(&label) { label } else { String::new() };
        *merged.0.entry((label, topic.min(named.len()))).or_default() += rows;
    }
    merged
}
