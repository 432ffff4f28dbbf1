//! How a rate differs between groups that have no order, when most rates do not differ at all.
//!
//! The groups' rates are either equal or drawn from one of fifteen gamma distributions with mean 1, from narrow to very
//! wide. A [`Mixture`] learns how common each is, as it does for curves.

use fearless_simd::{f32x16, prelude::*};

use super::blocks::{Block, LANES};
use super::curves::{CONSTANT, Evidence, MIN_TOTAL, Mixture};
use super::instructions::vectorised;
use super::vector::{digamma_and_ln_gamma, ln};

/// One over each distribution's variance. The one in the constant's place is not used.
const SHAPES: [f32; LANES] =
    [40.0, 22.0, 12.0, 1.0, 7.0, 4.0, 2.4, 1.5, 1.0, 0.65, 0.42, 0.27, 0.17, 0.1, 0.05, 0.02];

/// A group's count and its exposure, both divided by any dispersion.
#[derive(Clone, Copy, Default)]
pub struct Group {
    pub count: f32,
    pub exposure: f32,
}

/// Gives `take` the number, the posterior mean ratio and the expected count of each group whose ratio may
/// differ from 1 by more than `least`. Returns what the groups show, unless they are too small to show anything.
#[inline(never)]
pub fn shrink<S: Simd>(
    simd: S,
    groups: &[Group],
    mixture: &Mixture,
    least: f32,
    take: &mut dyn FnMut(usize, f32, f32),
) -> Option<Evidence> {
    vectorised!(simd, shrink_inline(simd, groups, mixture, least, take))
}

#[inline(always)]
fn shrink_inline<S: Simd>(
    simd: S,
    groups: &[Group],
    mixture: &Mixture,
    least: f32,
    take: &mut dyn FnMut(usize, f32, f32),
) -> Option<Evidence> {
    let total: f32 = groups.iter().map(|group| group.count).sum();
    let exposure: f32 = groups.iter().map(|group| group.exposure).sum();
    if total < MIN_TOTAL || exposure <= 0.0 {
        return None;
    }
    let rate = total / exposure;
    let evidence = Evidence::new(total, log_factors(simd, groups, rate));

    let mut posterior = Block(evidence.posterior(simd, mixture).to_array());
    let equal = std::mem::take(&mut posterior.0[CONSTANT]);
    let shapes = Block(SHAPES).load(simd);
    let variance = (posterior.load(simd) / shapes).reduce_sum();
    for (number, group) in groups.iter().enumerate() {
        let expected = rate * group.exposure;
        if (group.count - expected).abs() * variance > least {
            let means = (shapes + group.count) / (shapes + expected);
            take(number, equal + (means * posterior.load(simd)).reduce_sum(), expected);
        }
    }
    Some(evidence)
}

/// The negative binomial likelihood over the Poisson one.
#[inline(always)]
fn log_factors<S: Simd>(simd: S, groups: &[Group], rate: f32) -> [f32; LANES] {
    let shapes = Block(SHAPES).load(simd);
    let inverses = shapes.recip();
    let log_shapes = ln(shapes);
    let (_, ln_gamma_of_shapes) = digamma_and_ln_gamma(shapes);

    let mut sums = f32x16::splat(simd, 0.0);
    // The groups with no count share a logarithm, as long as their product stays in range.
    let mut product = f32x16::splat(simd, 1.0);
    let mut bound = 1.0;
    for group in groups {
        let expected = rate * group.exposure;
        let growth = inverses * expected + 1.0;
        sums += expected;
        if group.count > 0.0 {
            let (_, ln_gamma) = digamma_and_ln_gamma(shapes + group.count);
            sums += ln_gamma
                - ln_gamma_of_shapes
                - log_shapes * group.count
                - (shapes + group.count) * ln(growth);
        } else {
            product *= growth;
            bound *= 1.0 + expected / SHAPES[LANES - 1];
        }
        if bound > 1e20 {
            sums -= shapes * ln(product);
            product = f32x16::splat(simd, 1.0);
            bound = 1.0;
        }
    }
    let mut log_factors = (sums - shapes * ln(product)).to_array();
    log_factors[CONSTANT] = 0.0;
    log_factors
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    /// The likelihood ratio and the mean of one group's rate, by summing over a fine grid of log rates.
    fn by_quadrature(shape: f64, count: f64, expected: f64) -> (f64, f64) {
        let density = |log: f64| {
            let prior = shape * shape.ln() - libm::lgamma(shape) + shape * (log - log.exp());
            (prior + count * log - expected * (log.exp() - 1.0)).exp() / 50.0
        };
        let logs = || (-50_000..400).map(|step| f64::from(step) / 50.0);
        let mass: f64 = logs().map(density).sum();
        (mass, logs().map(|log| log.exp() * density(log)).sum::<f64>() / mass)
    }

    #[test]
    fn ratios_are_the_posterior_means_that_quadrature_gives() {
        let cells = [(9.0, 2.0), (0.0, 3.0), (4.0, 5.0), (0.0, 0.5), (1.5, 4.0)];
        let groups = cells.map(|(count, expected)| Group { count, exposure: 7.0 * expected });
        let mut found = Vec::new();
        dispatch!(Level::new(), simd => shrink(simd, &groups, &Mixture::default(), 0.0, &mut |_, ratio, _| found.push(ratio)));

        let mut mass = 0.5;
        let mut sums = [0.5; 5];
        for shape in (0..LANES).filter(|&lane| lane != CONSTANT).map(|lane| f64::from(SHAPES[lane])) {
            let parts = cells.map(|(count, expected)| by_quadrature(shape, count.into(), expected.into()));
            let weight = 0.5 / 15.0 * parts.iter().map(|part| part.0).product::<f64>();
            mass += weight;
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += weight * part.1);
        }
        assert_eq!(found.len(), 5);
        for (ratio, sum) in found.into_iter().zip(sums) {
            assert!((f64::from(ratio) * mass / sum - 1.0).abs() < 1e-3, "{ratio} {}", sum / mass);
        }
    }
}
