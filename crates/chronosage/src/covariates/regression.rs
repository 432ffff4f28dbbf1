//! Least squares with a constant for each period, and cluster-robust errors.
//!
//! With x̃ a row's terms less their mean in its period, an estimate is Σ z y, where z = (Σ x̃ x̃ᵀ)⁻¹ x̃. Its variance is
//! the sum over units of (Σ z e)², with the usual correction for a small sample (CR1).

use special::Beta;

use super::design::Design;
use super::observations::Observations;
use crate::math::SparseRow;

/// A term with a smaller part of its variance left over is made up of the periods and the terms before it.
const DEPENDENT: f64 = 1e-7;
/// With fewer degrees of freedom, the spread of a term's units says nothing.
const LEAST_FREEDOM: f64 = 0.5;
/// The periods' constants use up some of the units. Down to this part left, the usual correction is near enough.
const MOST_UNITS: f64 = 0.88;
/// Beyond this the t distribution is the normal one, and its series only takes longer.
const MOST_FREEDOM: f64 = 1e4;

pub struct Regression<'a> {
    design: &'a Design,
    /// By the design's rows.
    slots: Vec<usize>,
    /// Those rows, a unit after another.
    units: Vec<Vec<usize>>,
    /// By slot: its rows, and its mean of each term.
    sizes: Vec<f64>,
    means: Vec<Vec<f64>>,
    /// (Σ x̃ x̃ᵀ)⁻¹, and its product with each slot's means: by term.
    inverse: Vec<Vec<f64>>,
    offsets: Vec<Vec<f64>>,
    /// By term: none if it cannot be told from time and the others.
    support: Vec<Option<Support>>,
    correction: f64,
}

/// What a term rests on.
#[derive(Clone, Copy)]
struct Support {
    /// As many units of equal weight.
    units: f64,
    /// Those that are left when the periods' constants and the terms have been fitted.
    freedom: f64,
}

#[derive(Clone, Copy)]
pub struct Coefficient {
    pub estimate: f64,
    /// None where too few units have the term.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy)]
pub struct Doubt {
    pub error: f64,
    /// Half the 95% interval.
    pub margin: f64,
    pub p_value: f64,
}

impl<'a> Regression<'a> {
    /// There are so many `slots`.
    pub fn new(design: &'a Design, rows: &Observations, slots: usize) -> Self {
        let terms = design.terms.len();
        let slot_of: Vec<usize> = design.rows.iter().map(|&row| rows.slots[row].index()).collect();
        let mut sizes = vec![0.0; slots];
        slot_of.iter().for_each(|&slot| sizes[slot] += 1.0);

        let mut means = vec![vec![0.0; terms]; slots];
        let mut products = vec![vec![0.0; terms]; terms];
        for (values, &slot) in design.values.iter().zip(&slot_of) {
            for (term, value) in widened(values) {
                means[slot][term] += value / sizes[slot];
                widened(values).for_each(|(other, factor)| products[term][other] += value * factor);
            }
        }
        let squares: Vec<f64> = (0..terms).map(|term| products[term][term]).collect();
        for (means, size) in means.iter().zip(&sizes) {
            for (row, mean) in products.iter_mut().zip(means).filter(|entry| *entry.1 != 0.0) {
                row.iter_mut().zip(means).for_each(|(product, other)| *product -= size * mean * other);
            }
        }
        let (inverse, is_estimable, rank) = invert(products, &squares);
        let offsets = inverse.iter().map(|row| means.iter().map(|means| dot(row, means)).collect()).collect();

        let unit = |&place: &usize| rows.units[design.rows[place]];
        let mut order: Vec<usize> = (0..design.rows.len()).collect();
        order.sort_by_key(unit);
        let units: Vec<Vec<usize>> =
            order.chunk_by(|a, b| unit(a) == unit(b)).map(<[usize]>::to_vec).collect();
        let [count, clusters] = [order.len(), units.len()].map(|count| count as f64);
        let parameters = (rank + sizes.iter().filter(|&&size| size > 0.0).count()) as f64;
        let correction = clusters / (clusters - 1.0) * (count - 1.0) / (count - parameters);

        let mut regression = Self {
            design,
            slots: slot_of,
            units,
            sizes,
            means,
            inverse,
            offsets,
            support: Vec::new(),
            correction,
        };
        let left = regression.parts_left();
        let leverages = regression.leverages();
        regression.support = (0..terms)
            .map(|term| is_estimable[term].then(|| regression.support(term, &left, &leverages)))
            .collect();
        regression
    }

    /// z
    #[inline]
    fn weight(&self, term: usize, row: usize) -> f64 {
        let of_values =
            widened(self.design.values.row(row)).map(|(other, value)| self.inverse[term][other] * value);
        of_values.sum::<f64>() - self.offsets[term][self.slots[row]]
    }

    /// For each unit: the part of the variance of its own error that stays in its residuals, once its periods' means are
    /// taken out. Where a period has two units it is a half.
    fn parts_left(&self) -> Vec<f64> {
        let parts_of = |unit: &Vec<usize>| {
            let mut slots: Vec<usize> = unit.iter().map(|&row| self.slots[row]).collect();
            slots.sort_unstable();
            Vec::from_iter(
                slots.chunk_by(|a, b| a == b).map(|own| (own[0], own.len() as f64 / self.sizes[own[0]])),
            )
        };
        let parts: Vec<Vec<(usize, f64)>> = self.units.iter().map(parts_of).collect();
        let mut squares = vec![0.0; self.sizes.len()];
        parts.iter().flatten().for_each(|&(slot, part)| squares[slot] += part * part);

        let left = |own: &Vec<(usize, f64)>| {
            let rows = |&(slot, part): &(usize, f64)| part * self.sizes[slot];
            let weighted = own.iter().map(|entry| rows(entry) * (1.0 - 2.0 * entry.1 + squares[entry.0]));
            weighted.sum::<f64>() / own.iter().map(rows).sum::<f64>()
        };
        parts.iter().map(left).collect()
    }

    /// For each unit: the part of that variance which the terms take.
    fn leverages(&self) -> Vec<f64> {
        let of_term = |unit: &[usize], term: usize| {
            let centred = |&row: &usize| {
                f64::from(self.design.values.row(row).get(term)) - self.means[self.slots[row]][term]
            };
            let weight: f64 = unit.iter().map(|&row| self.weight(term, row)).sum();
            weight * unit.iter().map(centred).sum::<f64>() / unit.len() as f64
        };
        self.units.iter().map(|unit| (0..self.inverse.len()).map(|term| of_term(unit, term)).sum()).collect()
    }

    /// The units are Carter, Schnepel and Steigerwald's, for rows that are either independent or all alike within one.
    fn support(&self, term: usize, parts_left: &[f64], leverages: &[f64]) -> Support {
        let weigh = |unit: &Vec<usize>| {
            let weights = unit.iter().map(|&row| self.weight(term, row));
            weights.clone().sum::<f64>().powi(2).max(weights.map(|weight| weight * weight).sum())
        };
        let weights: Vec<f64> = self.units.iter().map(weigh).collect();
        let total: f64 = weights.iter().sum();
        let units = total * total / dot(&weights, &weights);
        let left = (dot(&weights, parts_left) / total / MOST_UNITS).min(1.0);
        let fitted = (units * dot(&weights, leverages) / total).max(1.0);
        Support { units, freedom: units * left - fitted }
    }

    /// By term. `outcome` gives an input row's.
    pub fn fit(&self, outcome: impl Fn(usize) -> f32) -> Vec<Option<Coefficient>> {
        let mut residuals: Vec<f64> = self.design.rows.iter().map(|&row| outcome(row).into()).collect();
        let mut means = vec![0.0; self.sizes.len()];
        residuals.iter().zip(&self.slots).for_each(|(value, &slot)| means[slot] += value / self.sizes[slot]);
        let mut products = vec![0.0; self.design.terms.len()];
        for ((residual, &slot), values) in
            residuals.iter_mut().zip(&self.slots).zip(self.design.values.iter())
        {
            *residual -= means[slot];
            widened(values).for_each(|(term, value)| products[term] += value * *residual);
        }

        let estimates: Vec<f64> = self.inverse.iter().map(|row| dot(row, &products)).collect();
        let of_means: Vec<f64> = self.means.iter().map(|means| dot(means, &estimates)).collect();
        for ((residual, &slot), values) in
            residuals.iter_mut().zip(&self.slots).zip(self.design.values.iter())
        {
            *residual -=
                widened(values).map(|(term, value)| estimates[term] * value).sum::<f64>() - of_means[slot];
        }

        let coefficient = |(term, estimate): (usize, f64)| {
            let support = self.support[term]?;
            let score = |unit: &Vec<usize>| {
                unit.iter().map(|&row| self.weight(term, row) * residuals[row]).sum::<f64>()
            };
            let error =
                (self.correction * self.units.iter().map(|unit| score(unit).powi(2)).sum::<f64>()).sqrt();
            let can_tell = support.freedom >= LEAST_FREEDOM && error.is_finite() && error > 0.0;
            Some(Coefficient { estimate, doubt: can_tell.then(|| Doubt::new(estimate, error, support)) })
        };
        estimates.iter().copied().enumerate().map(coefficient).collect()
    }
}

impl Doubt {
    /// By Student's t, with the error restored for what the fit took from the residuals.
    fn new(estimate: f64, error: f64, Support { units, freedom }: Support) -> Self {
        let deviation = error * (units / freedom).sqrt();
        let freedom = freedom.min(MOST_FREEDOM);
        let ln_beta = (freedom / 2.0).ln_beta(0.5);
        let point = 0.05_f64.inv_inc_beta(freedom / 2.0, 0.5, ln_beta);
        let p_value =
            (freedom / (freedom + (estimate / deviation).powi(2))).inc_beta(freedom / 2.0, 0.5, ln_beta);
        Self { error, margin: deviation * (freedom * (1.0 - point) / point).sqrt(), p_value }
    }
}

fn widened(values: SparseRow<'_>) -> impl Iterator<Item = (usize, f64)> + Clone {
    values.iter().map(|(term, value)| (term, f64::from(value)))
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// The inverse among the independent terms, by the sweep operator; whether each term is estimable, which it is not if a
/// dependent one is made of it; and the rank. `squares` are the terms' sums of squares before any centring.
fn invert(mut table: Vec<Vec<f64>>, squares: &[f64]) -> (Vec<Vec<f64>>, Vec<bool>, usize) {
    let mut dependent = Vec::new();
    for pivot in 0..table.len() {
        let size = table[pivot][pivot];
        if size <= DEPENDENT * squares[pivot] {
            dependent.push(pivot);
            continue;
        }
        table[pivot][pivot] = 1.0;
        let scaled: Vec<f64> = table[pivot].iter().map(|value| value / size).collect();
        for row in &mut table {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&scaled).for_each(|(value, scaled)| *value -= factor * scaled);
        }
        table[pivot] = scaled;
    }

    let is_part_of = |term: usize, other: usize| {
        term == other || table[term][other].powi(2) * squares[term] > DEPENDENT * squares[other]
    };
    let is_estimable =
        (0..table.len()).map(|term| !dependent.iter().any(|&other| is_part_of(term, other))).collect();
    for &term in &dependent {
        table[term].fill(0.0);
        table.iter_mut().for_each(|row| row[term] = 0.0);
    }
    let rank = table.len() - dependent.len();
    (table, is_estimable, rank)
}
