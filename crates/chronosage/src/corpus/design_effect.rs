//! How much more words vary between clusters of rows than they would if the rows were independent.

use super::documents::Documents;

/// The commonest words, which have enough tokens to tell.
const WORDS: usize = 2000;
const LEAST_TOKENS: u32 = 10;
/// Words move together, in topics, so that only one in about this many makes their median surer.
const WORDS_A_TOPIC: f64 = 200.0;

#[derive(Clone, Copy, Debug)]
pub struct DesignEffect {
    /// The variance of a word's count over clusters, as a multiple of that over rows. It is the median over the words,
    /// so that those which really change do not count.
    pub ratio: f64,
    /// The ratio's standard deviation if the rows are independent.
    pub deviation: f64,
}

/// A document, with its cluster and its input row.
#[derive(Clone, Copy)]
pub struct Member {
    pub document: u32,
    pub cluster: u32,
    pub row: u32,
}

impl DesignEffect {
    /// Clusters are compared within a period or, where a period has only one, with its neighbours.
    pub fn measure(documents: &Documents, mut members: Vec<Member>) -> Option<Self> {
        let slot = |member: &Member| documents.slots[member.document as usize];
        members.sort_by_key(|member| (slot(member), member.cluster));
        // A corpus numbers its words from the commonest.
        let words =
            documents.word_counts.iter().take(WORDS).take_while(|&&count| count >= LEAST_TOKENS).count();
        let mut clusters = Squares::new(words);
        let mut rows = Squares::new(words);
        let mut freedom = 0;
        for period in members.chunk_by(|a, b| slot(a) == slot(b)) {
            period
                .chunk_by(|a, b| a.cluster == b.cluster)
                .for_each(|cluster| clusters.add(documents, cluster));
            period.chunk_by(|a, b| a.row == b.row).for_each(|row| rows.add(documents, row));
            if clusters.units > 1 {
                freedom += clusters.units - 1;
                clusters.close();
                rows.close();
            }
        }
        let ratio = |word: usize| clusters.variance(word) / rows.variance(word);
        let mut ratios: Vec<f64> = (0..words).map(ratio).filter(|ratio| ratio.is_finite()).collect();
        ratios.sort_by(f64::total_cmp);
        let independent = (ratios.len() as f64 / WORDS_A_TOPIC).max(1.0);
        let deviation = (2.0 / (freedom as f64 * independent)).sqrt();
        Some(Self { ratio: *ratios.get(ratios.len() / 2)?, deviation })
    }
}

/// Σ (c − b l)² for each word, with `c` its count in a unit, `l` the unit's length, and `b` its rate in the stratum.
struct Squares {
    /// In the open stratum, by word: Σ c, Σ c², Σ c l.
    sums: Vec<[f64; 3]>,
    units: usize,
    length: f64,
    length_squares: f64,
    /// Over the closed ones: the squares, and the tokens that they are worth.
    residuals: Vec<f64>,
    weight: f64,
    /// One unit's counts, and the words that have any.
    counts: Vec<f32>,
    present: Vec<usize>,
}

impl Squares {
    fn new(words: usize) -> Self {
        Self {
            sums: vec![[0.0; 3]; words],
            units: 0,
            length: 0.0,
            length_squares: 0.0,
            residuals: vec![0.0; words],
            weight: 0.0,
            counts: vec![0.0; words],
            present: Vec::new(),
        }
    }

    fn add(&mut self, documents: &Documents, unit: &[Member]) {
        let mut length = 0.0;
        for member in unit {
            let bag = documents.bags.row(member.document as usize);
            length += f64::from(bag.sum());
            for (word, count) in bag.iter().take_while(|entry| entry.0 < self.sums.len()) {
                if self.counts[word] == 0.0 {
                    self.present.push(word);
                }
                self.counts[word] += count;
            }
        }
        for word in self.present.drain(..) {
            let count = f64::from(std::mem::take(&mut self.counts[word]));
            let [sum, squares, products] = &mut self.sums[word];
            *sum += count;
            *squares += count * count;
            *products += count * length;
        }
        self.units += 1;
        self.length += length;
        self.length_squares += length * length;
    }

    fn close(&mut self) {
        for (residual, sums) in self.residuals.iter_mut().zip(&mut self.sums) {
            let [sum, squares, products] = std::mem::take(sums);
            let rate = sum / self.length;
            *residual += squares - 2.0 * rate * products + rate * rate * self.length_squares;
        }
        self.weight += self.length - self.length_squares / self.length;
        self.units = 0;
        self.length = 0.0;
        self.length_squares = 0.0;
    }

    fn variance(&self, word: usize) -> f64 {
        self.residuals[word] / self.weight
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Stream;
    use crate::testing::corpus;

    /// For 300 clusters of four rows in three years, of which this many in each are the same draw.
    fn effect(alike: usize) -> f64 {
        let mut stream = Stream::new(4, alike);
        let mut rows: Vec<(String, &str, &str)> = Vec::new();
        for row in 0..1200 {
            let fresh: String = (0..3).map(|_| format!("w{} ", stream.below(60))).collect();
            let text = if (1..alike).contains(&(row % 4)) { rows[row - 1].0.clone() } else { fresh };
            rows.push((text, ["2001", "2002", "2003"][row / 400], ""));
        }
        let members = (0..1200).map(|row| Member { document: row, cluster: row / 4, row }).collect();
        DesignEffect::measure(&corpus(&rows).documents, members).unwrap().ratio
    }

    #[test]
    fn the_effect_is_that_of_the_planted_likeness() {
        // With a rows alike among four, the variance of their sum is a² + 4 − a where it would be 4.
        for (alike, exact) in [(1, 1.0), (2, 1.5), (4, 4.0)] {
            assert!((effect(alike) / exact - 1.0).abs() < 0.05, "{} for {exact}", effect(alike));
        }
    }
}
