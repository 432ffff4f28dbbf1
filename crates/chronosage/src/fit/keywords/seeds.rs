//! What the keywords and the labels say before any pass.

use super::rests::Rests;
use crate::corpus::Documents;
use crate::fit::job::Job;
use crate::math::blocks::{add_scaled, flat, flat_mut, zeros};
use crate::math::{Matrix, SparseRows, dispatch};

/// The part of a topic's counts that stays as the keywords first gave it.
const HELD: f32 = 0.5;
/// In tokens: what every word has in every topic; and the parts of a word's count that all topics share by their size, and
/// that its own topics get besides. Little is known of a topic from a few keywords, so it stays near the background.
const EVEN_SMOOTHING: f32 = 0.6;
const BACKGROUND_SMOOTHING: f32 = 0.3;
const KEYWORD_SMOOTHING: f32 = 0.2;
/// In a first sharing out: the weight of the rest, against about four for a keyword; and that of any other topic.
const REST_WEIGHT: f32 = 4.0;
const STRAY_WEIGHT: f32 = 0.01;
/// A labelled document counts as this many others.
const LABEL_WEIGHT: f32 = 4.0;
/// A word marks a topic if this part of its labelled documents are that topic's beyond chance, counting so many more that are not.
const LEAST_SURPLUS: f32 = 0.4;
const DOUBT: f32 = 2.0;
/// A topic that the text does not support learns nothing. It has this part of its first counts, and next to no smoothing.
const UNSUPPORTED_HELD: f32 = 0.3;
const NOTHING: f32 = 1e-6;

/// What a label says of a document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Topic(usize),
    /// None of the codebook's.
    Other,
}

pub struct Seeds {
    /// n[w,k] and n[d,k] of the first sharing out.
    pub first: Matrix,
    pub documents: SparseRows,
    /// What is added to every pass's counts, and its sum by topic without the labelled documents.
    fixed: Matrix,
    pub fixed_smoothing: Vec<f64>,
    pub beta: f32,
    /// By topic: the part of `first` that is mixed in, and that of a pass's counts.
    held: Vec<f32>,
    learned: Vec<f32>,
}

impl Seeds {
    pub fn new(
        documents: &Documents,
        rarities: &[f32],
        labels: &[Option<Label>],
        is_supported: &[bool],
        rests: &Rests,
        job: Job,
    ) -> Self {
        let topics = rests.topics;
        let mut owners = vec![Vec::new(); documents.words()];
        for (topic, own) in job.outline.keywords.iter().enumerate() {
            own.words().into_iter().for_each(|word| owners[word].push(topic));
        }

        let marks = marks(documents, rarities, labels, &owners, rests.named);
        let (first, by_document) = share_out(documents, labels, &marks, rests, job);

        let can_learn = |topic: usize| is_supported.get(topic) != Some(&false);
        let beta = job.plan.beta.map_or(EVEN_SMOOTHING, |beta| beta as f32);
        let sizes = first.column_sums();
        let shares: Vec<f32> = sizes.iter().map(|size| (size / sizes.iter().sum::<f64>()) as f32).collect();
        let word_tokens: Vec<f32> =
            (0..documents.words()).map(|word| first.values(word).iter().sum()).collect();
        let mut fixed = Matrix::from_fn(documents.words(), topics, |word, topic| {
            let shared = beta + BACKGROUND_SMOOTHING * word_tokens[word] * shares[topic];
            let own = KEYWORD_SMOOTHING * (word_tokens[word] + 1.0) / owners[word].len().max(1) as f32;
            let shared = if can_learn(topic) { shared } else { NOTHING };
            if owners[word].contains(&topic) { shared + own } else { shared }
        });
        let fixed_smoothing = fixed.column_sums();
        for (bag, label) in documents.bags.iter().zip(labels) {
            if let Some(Label::Topic(topic)) = *label {
                bag.iter().for_each(|(word, count)| fixed.values_mut(word)[topic] += LABEL_WEIGHT * count);
            }
        }

        let parts =
            |topic: usize| if can_learn(topic) { (HELD, 1.0 - HELD) } else { (UNSUPPORTED_HELD, 0.0) };
        let (held, learned) = (0..topics).map(parts).unzip();
        Self { first, documents: by_document, fixed, fixed_smoothing, beta, held, learned }
    }

    /// A pass's n[w,k], held to the first ones and smoothed.
    pub fn blend(&self, counts: &Matrix) -> Matrix {
        let mut blend = self.fixed.clone();
        for word in 0..blend.rows() {
            let first = self.first.values(word).iter().zip(&self.held);
            let learned = counts.values(word).iter().zip(&self.learned);
            for (sum, ((first, held), (count, part))) in
                blend.values_mut(word).iter_mut().zip(first.zip(learned))
            {
                *sum += held * first + part * count;
            }
        }
        blend
    }
}

/// Words x keyword topics: what a token weighs in the first sharing out. Beside the keywords, there are the words that
/// are mostly in one topic's labelled documents.
fn marks(
    documents: &Documents,
    rarities: &[f32],
    labels: &[Option<Label>],
    owners: &[Vec<usize>],
    named: usize,
) -> SparseRows {
    let mut uses = Matrix::zeros(documents.words(), named + 1);
    for (bag, label) in documents.bags.iter().zip(labels) {
        let column = match *label {
            Some(Label::Topic(topic)) => topic,
            Some(Label::Other) => named,
            None => continue,
        };
        bag.iter().for_each(|(word, _)| uses.values_mut(word)[column] += 1.0);
    }
    let sizes = uses.column_sums();
    let all = sizes.iter().sum::<f64>() + 1.0;

    let mut marks = SparseRows::default();
    for (word, owners) in owners.iter().enumerate() {
        let total: f32 = uses.values(word).iter().sum();
        let strength = |topic: usize| {
            let usual = (sizes[topic] / all) as f32;
            let surplus = (uses.values(word)[topic] - usual * total) / (1.0 - usual) / (total + DOUBT);
            if owners.contains(&topic) {
                1.0 / owners.len() as f32
            } else if surplus >= LEAST_SURPLUS {
                surplus
            } else {
                0.0
            }
        };
        marks.push_row(
            (0..named).map(|topic| (topic, strength(topic) * rarities[word])).filter(|entry| entry.1 > 0.0),
        );
    }
    marks
}

/// n[w,k] and n[d,k], with each document divided by its label or else by its words' `marks`.
fn share_out(
    documents: &Documents,
    labels: &[Option<Label>],
    marks: &SparseRows,
    rests: &Rests,
    job: Job,
) -> (Matrix, SparseRows) {
    let Rests { named, topics, .. } = *rests;
    let mut by_word = Matrix::zeros(documents.words(), topics);
    let mut by_document = SparseRows::default();
    let mut shares = zeros(topics);
    for (document, bag) in documents.bags.iter().enumerate() {
        let weights = &mut flat_mut(&mut shares)[..topics];
        let label = labels.get(document).copied().flatten();
        weights.fill(0.0);
        if let Some(Label::Topic(topic)) = label {
            weights[topic] = 1.0;
        } else {
            weights[..named].fill(STRAY_WEIGHT);
            rests.of(documents.slots[document]).inspect(|&rest| weights[rest] = REST_WEIGHT);
        }
        for (word, count) in bag.iter().filter(|_| label.is_none()) {
            marks.row(word).iter().for_each(|(topic, mark)| weights[topic] += count * mark);
        }

        let total: f32 = weights.iter().sum();
        dispatch!(job.runtime.level, simd => for (word, count) in bag.iter() {
            add_scaled(simd, by_word.row_mut(word), count / total, &shares);
        });
        let main = flat(&shares).iter().enumerate().filter(|entry| *entry.1 > STRAY_WEIGHT);
        by_document.push_row(main.map(|(topic, weight)| (topic, weight / total * bag.sum())));
    }
    (by_word, by_document)
}
