//! Merging and splitting topics. A chain that starts with too many finds every real topic, some of them
//! twice, nearly always; one that starts with the right number often keeps two real topics in one for ever.

use rayon::prelude::*;

use super::chain::Chain;
use crate::math::scalar::ln_gamma;

/// ln Γ(count + prior) − ln Γ(prior), looked up for small counts.
struct Rising {
    prior: f64,
    table: Vec<f64>,
}

impl Rising {
    fn new(prior: f64) -> Self {
        Self {
            prior,
            table: (0..2048).map(|count| ln_gamma(f64::from(count) + prior) - ln_gamma(prior)).collect(),
        }
    }

    fn of(&self, count: usize) -> f64 {
        self.table
            .get(count)
            .copied()
            .unwrap_or_else(|| ln_gamma(count as f64 + self.prior) - ln_gamma(self.prior))
    }

    /// What putting two counts together adds to the log likelihood.
    fn gain(&self, a: usize, b: usize) -> f64 {
        self.of(a + b) - self.of(a) - self.of(b)
    }

    /// Adds the gain of each pair of a row's counts, which are by rising topic. Whole numbers add up the same in
    /// any order.
    fn add_pairs(&self, counts: &[(usize, usize)], gains: &mut [i64]) {
        for (at, &(later, b)) in counts.iter().enumerate() {
            let gains = &mut gains[pair_index(0, later)..];
            counts[..at].iter().for_each(|&(earlier, a)| gains[earlier] += (self.gain(a, b) * UNITS) as i64);
        }
    }
}

/// A catch-all's α is this many times what is typical for its size.
const CATCH_ALL: f64 = 1.5;
/// Gains are counted in these parts of a nat.
const UNITS: f64 = 1024.0;
/// About the most gains that all threads hold together.
const MAX_GAINS: usize = 4_000_000;

fn pair_index(earlier: usize, later: usize) -> usize {
    later * later.saturating_sub(1) / 2 + earlier
}

impl Chain {
    /// Hands the tokens of a topic that is spread thinly over most documents to their other topics, and says
    /// whether there was one. It holds words that all topics share, and no merge is cheap enough to free its place.
    fn dissolve_catch_all(&mut self) -> bool {
        let topics = self.alpha.len();
        let (mut rising, least): (Vec<usize>, _) =
            ((0..topics).collect(), 1 + self.totals.iter().sum::<i64>() / (2 * topics) as i64);
        let spread = |topic: usize| self.alpha[topic] / self.totals[topic].max(least) as f64;
        rising.sort_by(|&a, &b| spread(a).total_cmp(&spread(b)));
        let (typical, widest) = (rising[(topics - 1) / 2], rising[topics - 1]);
        if spread(widest) <= CATCH_ALL * spread(typical) {
            return false;
        }
        self.for_each_document(|_, topics| {
            let others: Vec<u16> = topics.iter().copied().filter(|&topic| topic as usize != widest).collect();
            let own = topics.iter_mut().filter(|topic| **topic as usize == widest);
            own.zip(others.iter().cycle()).for_each(|(topic, &other)| *topic = other);
        });
        let number = |topic: usize| (topic - usize::from(topic > widest)) as u16;
        let numbers: Vec<u16> = (0..self.alpha.len())
            .map(|topic| number(if topic == widest { typical } else { topic }))
            .collect();
        let mut alpha = self.alpha.clone();
        alpha.remove(widest);
        self.renumber(&numbers, alpha);
        true
    }

    /// Gives half the documents of each of the largest topics a new topic. Where two real topics were in one, the
    /// halves drift apart; elsewhere they stay cheap to merge.
    pub fn split_largest(&mut self, count: usize) {
        let (mut alpha, mut falling): (_, Vec<usize>) = (self.alpha.clone(), (0..self.alpha.len()).collect());
        falling.sort_by_key(|&topic| -self.totals[topic]);
        let mut twins: Vec<u16> = (0..alpha.len() as u16).collect();
        for &topic in &falling[..count] {
            (twins[topic], alpha[topic]) = (alpha.len() as u16, alpha[topic] / 2.0);
            alpha.push(alpha[topic]);
        }
        self.for_each_document(|row, topics| {
            if row % 2 == 1 {
                topics.iter_mut().for_each(|topic| *topic = twins[usize::from(*topic)]);
            }
        });
        self.alpha = alpha;
        self.recount();
    }

    /// Merges the pairs of topics that cost the collapsed likelihood least, until this many are left. At most
    /// half can go at once.
    pub fn merge_down_to(&mut self, wanted: usize) {
        while self.alpha.len() > wanted && self.dissolve_catch_all() {}
        if self.alpha.len() == wanted {
            return;
        }
        let (topics, gains) = (self.alpha.len(), self.merge_gains());
        let mut pairs: Vec<(usize, usize)> =
            (0..topics).flat_map(|later| (0..later).map(move |earlier| (earlier, later))).collect();
        pairs.sort_by_key(|&(earlier, later)| -gains[pair_index(earlier, later)]);
        let (mut partner, mut left) = (vec![None; topics], topics);
        for (earlier, later) in pairs {
            if left > wanted && partner[earlier].is_none() && partner[later].is_none() {
                (partner[earlier], partner[later]) = (Some(later), Some(earlier));
                left -= 1;
            }
        }
        let (mut numbers, mut alpha) = (Vec::<u16>::new(), Vec::new());
        for topic in 0..topics {
            let number = partner[topic]
                .and_then(|partner| numbers.get(partner).copied())
                .unwrap_or(alpha.len() as u16);
            alpha.resize(alpha.len().max(usize::from(number) + 1), 0.0);
            alpha[usize::from(number)] += self.alpha[topic];
            numbers.push(number);
        }
        self.renumber(&numbers, alpha);
    }

    /// For each pair of topics, the change in ln p(w, z) if they were one, taking α as symmetric.
    fn merge_gains(&self) -> Vec<i64> {
        let (topics, words) = (self.alpha.len(), self.counts.words());
        let (in_word, in_topic) = (Rising::new(self.beta), Rising::new(self.beta * words as f64));
        let in_document = Rising::new(self.alpha.iter().sum::<f64>() / topics as f64);
        // Each part holds a number for every pair, so with very many topics there are few.
        let parts = rayon::current_num_threads().min((MAX_GAINS / pair_index(0, topics)).max(2));
        let add_part = |part: usize| {
            let (mut gains, mut counts) = (vec![0; pair_index(0, topics)], Vec::new());
            for word in (part..words).step_by(parts) {
                counts.clear();
                self.counts.for_each(word, |topic, count| counts.push((topic, count)));
                counts.sort_unstable();
                in_word.add_pairs(&counts, &mut gains);
            }
            for shard in self.shards.iter().skip(part).step_by(parts) {
                for row in shard.document_counts().iter() {
                    counts.clear();
                    counts.extend(row.iter().map(|(topic, count)| (topic, count as usize)));
                    in_document.add_pairs(&counts, &mut gains);
                }
            }
            gains
        };
        let sizes: Vec<_> = self.totals.iter().map(|&total| total as usize).enumerate().collect();
        let mut losses = vec![0; pair_index(0, topics)];
        in_topic.add_pairs(&sizes, &mut losses);
        let parts: Vec<Vec<i64>> = (0..parts).into_par_iter().map(add_part).collect();
        let net = |(pair, loss): (usize, &i64)| parts.iter().map(|gains| gains[pair]).sum::<i64>() - loss;
        losses.iter().enumerate().map(net).collect()
    }
}
