//! How far apart the levels' wording is.
//!
//! For two levels with word rates p and p′ it is Σ (p − p′)² / 4q, with q the word's rate in all levels. A level's p² is
//! estimated only from products of different lots of units, so that chance adds nothing to it, however thin the text.

use crate::corpus::{Grid, Slot};
use crate::math::blocks::flat;
use crate::math::{Block, Matrix};

/// The levels with the lowest ids, which a fit gives to the largest, are also measured two at a time.
pub const PAIRED_LEVELS: usize = 8;
/// In tokens. With fewer a level has only scraps of a topic, whose words are whatever lies near.
const LEAST_TOKENS: f64 = 20.0;
/// A lot with under a token has no wording.
const LEAST_LOT: f32 = 1.0;
/// Rounds of taking out each lot's mean product.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distance {
    /// None for the average over all pairs. The lower id is first.
    pub levels: Option<[usize; 2]>,
    /// None for the average over the topics.
    pub topic: Option<usize>,
    pub slot: Slot,
    pub value: f32,
    /// The standard error.
    pub error: f32,
}

/// One topic in one period.
#[derive(Clone)]
pub struct Products {
    /// Each lot's tokens.
    pub sizes: Vec<Block>,
    /// Σ c c′ / q over the words: lots x lots.
    pub sums: Matrix,
}

/// A level's lots in a topic.
struct Side {
    /// Each with its part of the level's tokens.
    lots: Vec<(usize, f64)>,
    /// The part of all pairs of tokens that lie in different lots.
    apart: f64,
    weight: f64,
}

/// An estimate, with the terms that its variance is worked out from. Those of several topics add up.
struct Estimate {
    value: f64,
    /// What each pair of lots adds, and what each lot adds beyond its level's average.
    by_pair: Vec<f64>,
    by_lot: Vec<f64>,
    tokens: f64,
}

/// All the distances of a period. `products` are by topic, and `levels` by lot.
pub fn measure_distances(products: &[Products], levels: &[usize], slot: Slot, grid: Grid) -> Vec<Distance> {
    let mut present = levels.to_vec();
    present.sort_unstable();
    present.dedup();
    let paired = || present.iter().copied().filter(|&level| level < PAIRED_LEVELS && grid.levels() > 2);
    let pairs = paired()
        .flat_map(|first| paired().filter(move |&second| second > first).map(move |second| [first, second]));

    let mut distances = Vec::new();
    for pair in [None].into_iter().chain(pairs.map(Some)) {
        let chosen = pair.as_ref().map_or(&present[..], |pair| pair);
        let mut overall = Estimate::zero(levels.len());
        for (topic, products) in products.iter().enumerate() {
            let sides: Vec<Side> =
                chosen.iter().filter_map(|&level| Side::new(products, levels, level)).collect();
            if sides.len() > 1 {
                let estimate = Estimate::new(products, &sides);
                distances.push(estimate.distance(pair, Some(topic), slot, 1.0));
                overall.add_weighted(&estimate);
            }
        }
        distances.extend((overall.tokens > 0.0).then(|| overall.distance(pair, None, slot, overall.tokens)));
    }
    distances
}

impl Side {
    fn new(products: &Products, levels: &[usize], level: usize) -> Option<Self> {
        let sizes = flat(&products.sizes);
        let own = || (0..levels.len()).filter(|&lot| levels[lot] == level && sizes[lot] >= LEAST_LOT);
        let tokens: f64 = own().map(|lot| f64::from(sizes[lot])).sum();
        let lots: Vec<(usize, f64)> = own().map(|lot| (lot, f64::from(sizes[lot]) / tokens)).collect();
        let apart = 1.0 - lots.iter().map(|lot| lot.1 * lot.1).sum::<f64>();
        let weight = tokens * apart.sqrt();
        (lots.len() > 1 && weight >= LEAST_TOKENS).then_some(Self { lots, apart, weight })
    }
}

impl Estimate {
    fn zero(lots: usize) -> Self {
        Self { value: 0.0, by_pair: vec![0.0; lots * lots], by_lot: vec![0.0; lots], tokens: 0.0 }
    }

    /// Pairs of levels count by the product of their weights. Each lot's coefficients add up to zero, so what all the
    /// lots have in common cancels.
    fn new(products: &Products, sides: &[Side]) -> Self {
        let width = products.sums.rows();
        let tokens: f64 = sides.iter().map(|side| side.weight).sum();
        let pairs = sides.iter().map(|side| side.weight * (tokens - side.weight)).sum::<f64>() / 2.0;
        let lots: Vec<(&Side, usize, f64)> = sides
            .iter()
            .flat_map(|side| side.lots.iter().map(move |&(lot, part)| (side, lot, part)))
            .collect();
        let coefficient = |(side, _, part): (&Side, usize, f64),
                           (other, _, other_part): (&Side, usize, f64)| {
            let in_pairs = |side: &Side, part: f64| side.weight * part * (1.0 - part) / side.apart;
            match std::ptr::eq(side, other) {
                true => side.weight * (tokens - side.weight) * part * other_part / side.apart,
                false => -in_pairs(side, part) * in_pairs(other, other_part),
            }
        };

        let centred = Centred::new(products, lots.iter().map(|lot| lot.1).collect());
        // Centring takes a degree of freedom for each lot.
        let freedom = ((lots.len() - 1) as f64 / (lots.len() - 3) as f64).sqrt();
        let mut estimate = Self { tokens, ..Self::zero(width) };
        for &one in &lots {
            for &other in lots.iter().filter(|other| other.1 != one.1) {
                let term = coefficient(one, other) / pairs / 4.0 * centred.get(one.1, other.1);
                estimate.value += term;
                estimate.by_pair[one.1 * width + other.1] = term * freedom;
                estimate.by_lot[one.1] += 2.0 * term;
            }
        }
        for side in sides {
            let sum: f64 = side.lots.iter().map(|lot| estimate.by_lot[lot.0]).sum();
            for &(lot, part) in &side.lots {
                estimate.by_lot[lot] = (estimate.by_lot[lot] - part * sum) / side.apart.sqrt();
            }
        }
        estimate
    }

    fn add_weighted(&mut self, other: &Self) {
        let terms = other.by_pair.iter().chain(&other.by_lot);
        self.by_pair
            .iter_mut()
            .chain(&mut self.by_lot)
            .zip(terms)
            .for_each(|(sum, term)| *sum += other.tokens * term);
        self.value += other.tokens * other.value;
        self.tokens += other.tokens;
    }

    /// The lots' own spread counts that of the pairs twice, as a jackknife does.
    fn distance(
        &self,
        levels: Option<[usize; 2]>,
        topic: Option<usize>,
        slot: Slot,
        divisor: f64,
    ) -> Distance {
        let of_pairs = 2.0 * self.by_pair.iter().map(|term| term * term).sum::<f64>();
        let of_lots: f64 = self.by_lot.iter().map(|term| term * term).sum();
        let error = of_pairs.max(of_lots - of_pairs).sqrt();
        Distance {
            levels,
            topic,
            slot,
            value: (self.value / divisor) as f32,
            error: (error / divisor) as f32,
        }
    }
}

/// The products of lots' rates, less what each lot has with all the others.
struct Centred<'a> {
    products: &'a Products,
    offsets: Vec<f64>,
}

impl<'a> Centred<'a> {
    fn new(products: &'a Products, lots: Vec<usize>) -> Self {
        let size = |lot: usize| f64::from(flat(&products.sizes)[lot]);
        let others = |lot: usize| lots.iter().copied().filter(move |&other| other != lot);
        let mut centred = Self { products, offsets: vec![0.0; products.sums.rows()] };
        let tokens: f64 = lots.iter().copied().map(size).sum();
        let mean_of = |centred: &Self, lot: usize| {
            others(lot).map(|other| size(other) * centred.get(lot, other)).sum::<f64>() / (tokens - size(lot))
        };

        // Half of each mean is near the answer. From zero, the first lot would take all that is common.
        let halves: Vec<f64> = lots.iter().map(|&lot| mean_of(&centred, lot) / 2.0).collect();
        lots.iter().zip(halves).for_each(|(&lot, half)| centred.offsets[lot] = half);
        for _ in 0..ROUNDS {
            for &lot in &lots {
                centred.offsets[lot] += mean_of(&centred, lot);
            }
        }
        centred
    }

    fn get(&self, lot: usize, other: usize) -> f64 {
        let sizes = flat(&self.products.sizes);
        let product = f64::from(self.products.sums.values(lot)[other] / sizes[lot] / sizes[other]);
        product - self.offsets[lot] - self.offsets[other]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::blocks::padded;
    use crate::math::random::Stream;

    const WORDS: usize = 200;
    const LOTS: [usize; 12] = [15, 30, 60, 20, 40, 25, 10, 80, 20, 30, 45, 15];

    /// Two levels of six lots. The second has `moved` of its tokens in the first tenth of the words, and the rest evenly.
    fn measure(moved: f32, stream: &mut Stream) -> Distance {
        let draw = |lot: usize| {
            let mut counts = [0.0; WORDS];
            for _ in 0..LOTS[lot] {
                let is_moved = lot >= 6 && stream.uniforms::<1>()[0] < moved;
                counts[stream.below(if is_moved { WORDS / 10 } else { WORDS })] += WORDS as f32;
            }
            counts
        };
        let counts: Vec<_> = (0..12).map(draw).collect();
        let product = |a: usize, b: usize| {
            counts[a].iter().zip(counts[b]).map(|(a, b)| a * b).sum::<f32>() / WORDS as f32
        };
        let products =
            Products { sizes: padded(&LOTS.map(|size| size as f32)), sums: Matrix::from_fn(12, 12, product) };
        measure_distances(
            &[products],
            &Vec::from_iter((0..12).map(|lot| lot / 6)),
            Slot::at(0),
            Grid::new(1, 2, 1),
        )[0]
    }

    #[test]
    fn thin_text_gives_the_true_distance_on_average_and_intervals_that_hold_it() {
        let mut stream = Stream::new(1, 0);
        for moved in [0.0, 0.2, 0.4] {
            // The rates differ by 9 parts in a tenth of the words, and by 1 in the rest.
            let truth = moved * moved * (0.1 * 81.0 + 0.9) / 4.0;
            let found: Vec<Distance> = (0..1000).map(|_| measure(moved, &mut stream)).collect();
            let mean = found.iter().map(|one| one.value).sum::<f32>() / 1000.0;
            let held = found.iter().filter(|one| (one.value - truth).abs() <= 1.96 * one.error).count();
            assert!(
                (mean - truth).abs() < 0.012 && (880..995).contains(&held),
                "{moved}: {mean} {truth} {held}"
            );
        }
    }
}
