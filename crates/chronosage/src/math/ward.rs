//! Ward's clustering of weighted points.

use fearless_simd::Level;
use rayon::prelude::*;

use super::blocks::{Matrix, dot};
use super::instructions::dispatch;

/// Each point's cluster among `wanted`, as the number of one of its points. Again and again the two are joined whose joining adds
/// least to the weighted squared distances from the clusters' means. The rows must have length 1, and the weights be positive.
pub fn cluster(points: &Matrix, weights: &[f32], wanted: usize, level: Level) -> Vec<usize> {
    let count = weights.len();
    let costs_of = |a: usize| {
        let cost = |b: usize| {
            let product = dispatch!(level, simd => dot(simd, points.row(a), points.row(b)));
            2.0 * (1.0 - product) * weights[a] * weights[b] / (weights[a] + weights[b])
        };
        (0..a).map(cost).collect()
    };
    let costs = (0..count).into_par_iter().map(costs_of).collect();
    let mut clusters = Clusters { costs, weights: weights.to_vec(), open: (0..count).collect() };

    let mut owners: Vec<usize> = (0..count).collect();
    let mut nearest: Vec<(f32, usize)> = (0..count).map(|own| clusters.nearest(own)).collect();
    while clusters.open.len() > wanted
        && let Some(&kept) = clusters.open.iter().min_by(|&&a, &&b| nearest[a].0.total_cmp(&nearest[b].0))
    {
        let gone = nearest[kept].1;
        clusters.join(kept, gone);
        owners.iter_mut().filter(|owner| **owner == gone).for_each(|owner| *owner = kept);
        // A joining brings no other cluster nearer to anything than its nearest was.
        for &own in &clusters.open {
            if nearest[own].1 == kept || nearest[own].1 == gone {
                nearest[own] = clusters.nearest(own);
            }
        }
    }
    owners
}

struct Clusters {
    /// Of joining each with each earlier one.
    costs: Vec<Vec<f32>>,
    weights: Vec<f32>,
    open: Vec<usize>,
}

impl Clusters {
    fn cost(&self, a: usize, b: usize) -> f32 {
        self.costs[a.max(b)][a.min(b)]
    }

    fn nearest(&self, own: usize) -> (f32, usize) {
        let others =
            self.open.iter().filter(|&&other| other != own).map(|&other| (self.cost(own, other), other));
        others.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f32::MAX, own))
    }

    /// By Lance and Williams's recurrence.
    fn join(&mut self, kept: usize, gone: usize) {
        self.open.retain(|&own| own != gone);
        let between = self.cost(kept, gone);
        for &other in self.open.iter().filter(|&&other| other != kept) {
            let [first, second, third] = [kept, gone, other].map(|own| self.weights[own]);
            let sum = (first + third) * self.cost(kept, other) + (second + third) * self.cost(gone, other)
                - third * between;
            self.costs[kept.max(other)][kept.min(other)] = sum / (first + second + third);
        }
        self.weights[kept] += self.weights[gone];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Stream;

    /// The weighted squared distances of some points from their mean.
    fn scatter(points: &Matrix, weights: &[f32], members: &[usize]) -> f64 {
        let total: f64 = members.iter().map(|&point| f64::from(weights[point])).sum();
        let along = |axis: usize| {
            let terms = || {
                members
                    .iter()
                    .map(|&point| (f64::from(weights[point]), f64::from(points.values(point)[axis])))
            };
            let mean = terms().map(|(weight, value)| weight * value).sum::<f64>() / total;
            terms().map(|(weight, value)| weight * (value - mean).powi(2)).sum::<f64>()
        };
        (0..points.columns()).map(along).sum()
    }

    #[test]
    fn it_joins_as_a_search_over_all_pairs_would() {
        let mut stream = Stream::new(4, 0);
        let mut points = Matrix::from_fn(25, 5, |_, _| stream.uniforms::<1>()[0]);
        points.make_rows_unit(Level::new());
        let weights: Vec<f32> = (0..25).map(|_| 1.0 + stream.below(30) as f32).collect();

        let mut groups: Vec<Vec<usize>> = (0..25).map(|point| vec![point]).collect();
        while groups.len() > 1 {
            let of = |members: &[usize]| scatter(&points, &weights, members);
            let cost = |&(a, b): &(usize, usize)| {
                of(&[&groups[a][..], &groups[b]].concat()) - of(&groups[a]) - of(&groups[b])
            };
            let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let (a, b) = pairs.min_by(|x, y| cost(x).total_cmp(&cost(y))).unwrap();
            let gone = groups.remove(b);
            groups[a].extend(gone);

            let owners = cluster(&points, &weights, groups.len(), Level::new());
            for group in &groups {
                assert!(
                    group
                        .iter()
                        .all(|&point| owners[point] == owners[group[0]] && group.contains(&owners[point]))
                );
            }
        }
    }
}
