//! Topics that would explain what the old ones leave of some new text.

use crate::corpus::{Documents, Grid};
use crate::error::Result;
use crate::fit::checkpoint::Checkpoint;
use crate::fit::e_step::{Keep, Pass, Schedule};
use crate::fit::lda;
use crate::fit::memory::MOST_NEW_TOPICS;
use crate::math::{Matrix, SparseRows, best};
use crate::model::document::Rule;
use crate::model::factors::Factors;
use crate::plan::Plan;
use crate::runtime::{Runtime, Stage};

/// The sampler gets the documents with this part of their tokens novel, and in any case this part of all of them.
const NOVEL: f32 = 0.1;
const LEAST_TAKEN: f32 = 0.05;
/// In tokens. A few words can all be novel by chance.
const TOO_SHORT: f32 = 5.0;
/// The sampler has few topics to tell apart.
const SWEEPS: usize = 40;
const ROUNDS: usize = 3;
const PASS: Pass = Pass {
    rule: Rule::Collapsed { passes: 4 },
    cell_floor: f32::MAX,
    stratum_floor: None,
    keep: Keep::ToResume,
};
/// The part of a topic that is the corpus's own words, so that it can gain any.
const BACKGROUND: f32 = 0.05;
/// Two topics are parts of one subject if their words, or their documents, have this cosine.
const ALIKE: f32 = 0.5;

pub struct NewTopic {
    /// By word, in the text that it was fitted to.
    pub counts: Vec<f32>,
    pub tokens: f32,
}

/// The old topics, with no time and no levels. They learn nothing here.
pub struct Ground<'a> {
    /// Words x topics.
    pub rates: Matrix,
    pub alpha: &'a [f32],
    pub background: Vec<f32>,
    pub plan: &'a Plan,
    pub runtime: &'a Runtime,
}

impl NewTopic {
    fn of(word_topics: &Matrix, topic: usize) -> Self {
        let counts: Vec<f32> = (0..word_topics.rows()).map(|word| word_topics.values(word)[topic]).collect();
        Self { tokens: counts.iter().sum(), counts }
    }

    fn absorb(&mut self, other: &Self) {
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, added)| *count += added);
        self.tokens += other.tokens;
    }

    pub fn rate(&self, word: usize, background: &[f32]) -> f32 {
        (1.0 - BACKGROUND) * self.counts[word] / self.tokens.max(1.0) + BACKGROUND * background[word]
    }
}

impl Ground<'_> {
    /// From the documents whose words are most novel. They must all be undated and of no level, here and below.
    pub fn propose(&self, documents: &Documents, novelties: &[f32]) -> Result<Vec<NewTopic>> {
        let scores = documents.bags.iter().map(|bag| {
            bag.iter().map(|(word, count)| count * novelties[word]).sum::<f32>() / (bag.sum() + TOO_SHORT)
        });
        let scores: Vec<f32> = scores.collect();
        let least_taken = (LEAST_TAKEN * documents.usable().count() as f32).ceil() as usize;
        let least = best(scores.iter().copied().enumerate(), least_taken)
            .last()
            .map_or(0.0, |last| last.1.min(NOVEL));
        let strange = documents.only(|document| scores[document] > 0.0 && scores[document] >= least);
        if strange.tokens == 0 {
            return Ok(Vec::new());
        }

        // A topic for twice an old one's share, since a subject is better whole than in parts.
        let wanted = 0.5 * self.alpha.len() as f32 * strange.tokens as f32 / documents.tokens as f32;
        let topics = (wanted.ceil() as usize).clamp(2, MOST_NEW_TOPICS);
        let plan = Plan { topics, sweeps: SWEEPS, alpha: None, beta: None, ..self.plan.clone() };
        let sample = lda::sample(&strange, &plan, self.runtime, &mut Checkpoint::default())?;
        let found = (0..topics).map(|topic| NewTopic::of(&sample.word_counts, topic)).collect();
        Ok(merge_alike(found, &sample.document_counts, 0))
    }

    /// The largest cosine between a topic's words and an old one's.
    pub fn likeness(&self, topic: &NewTopic) -> f32 {
        let to_old = |old: usize| cosine(&topic.counts, &NewTopic::of(&self.rates, old).counts);
        (0..self.alpha.len()).map(to_old).fold(0.0, f32::max)
    }

    /// The old topics' shares, if they must explain all of these documents.
    pub fn shares(&self, documents: &Documents) -> Result<Vec<f32>> {
        let topics = self.alpha.len();
        let step = self.runtime.step(Stage::Refining, 0, None);
        let pass = Pass { rule: Rule::Collapsed { passes: 8 }, ..PASS };
        let (statistics, _) =
            Schedule::new(documents, topics).run_once(&self.factors(topics), pass, None, step)?;
        Ok(statistics.sizes.values(0).iter().map(|size| size / documents.tokens as f32).collect())
    }

    /// With room for more topics, which have an average α and no words yet.
    fn factors(&self, topics: usize) -> Factors {
        let mut alpha: Vec<f64> = self.alpha.iter().copied().map(f64::from).collect();
        alpha.resize(topics, alpha.iter().sum::<f64>() / self.alpha.len() as f64);
        Factors::timeless(
            self.rates.widened(self.rates.rows(), topics, |_, _| 0.0),
            &alpha,
            Grid::new(0, 0, topics),
        )
    }

    /// Lets the new topics learn from these documents, beside the old. Also returns n[d,k].
    pub fn refine(
        &self,
        mut found: Vec<NewTopic>,
        documents: &Documents,
    ) -> Result<(Vec<NewTopic>, SparseRows)> {
        let old = self.alpha.len();
        let topics = old + found.len();
        let mut factors = self.factors(topics);
        let schedule = Schedule::new(documents, topics);
        let mut counts = Default::default();
        for round in 0..ROUNDS {
            for word in 0..documents.words() {
                let rates = factors.base.values_mut(word)[old..].iter_mut();
                rates.zip(&found).for_each(|(rate, topic)| *rate = topic.rate(word, &self.background));
            }
            let step = self.runtime.step(Stage::Refining, round, Some(ROUNDS));
            let statistics = schedule.run(&factors, PASS, &mut counts, step)?;
            found = (old..topics).map(|topic| NewTopic::of(&statistics.word_topics, topic)).collect();
        }
        Ok((found, schedule.by_row(&counts)))
    }
}

/// `counts` are n[d,k], in which these topics are numbered from `first`.
pub fn merge_alike(found: Vec<NewTopic>, counts: &SparseRows, first: usize) -> Vec<NewTopic> {
    let mut merged: Vec<(NewTopic, Vec<f32>)> = Vec::new();
    for (topic, number) in found.into_iter().zip(first..) {
        let uses: Vec<f32> = counts.iter().map(|topics| topics.get(number)).collect();
        let is_alike = |other: &&mut (NewTopic, Vec<f32>)| {
            cosine(&other.0.counts, &topic.counts).max(cosine(&other.1, &uses)) >= ALIKE
        };
        match merged.iter_mut().find(is_alike) {
            Some((other, _)) => other.absorb(&topic),
            None => merged.push((topic, uses)),
        }
    }
    merged.into_iter().map(|entry| entry.0).collect()
}

/// Zero if either is all zeros.
fn cosine(left: &[f32], right: &[f32]) -> f32 {
    let (mut product, mut left_square, mut right_square) = (0.0, 0.0, 0.0);
    for (left, right) in left.iter().copied().map(f64::from).zip(right.iter().copied().map(f64::from)) {
        product += left * right;
        left_square += left * left;
        right_square += right * right;
    }
    (product / (left_square * right_square).sqrt().max(f64::MIN_POSITIVE)) as f32
}
