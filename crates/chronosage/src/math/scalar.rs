//! Special functions in `f64`, the same on every platform.

pub use libm::{exp, lgamma as ln_gamma, log as ln};

/// ψ(x) for x > 0.
pub fn digamma(mut x: f64) -> f64 {
    let mut shifted = 0.0;
    while x < 10.0 {
        shifted += 1.0 / x;
        x += 1.0;
    }
    let r = 1.0 / (x * x);
    ln(x) - 0.5 / x - r * (1.0 / 12.0 - r * (1.0 / 120.0 - r * (1.0 / 252.0 - r / 240.0))) - shifted
}

/// The 97.5% point of the normal distribution.
pub const Z_95: f64 = 1.959_964;

/// The 97.5% point of Student's t, by Fisher's expansion: within 1% from two degrees of freedom.
pub fn student_95(freedom: f64) -> f64 {
    let r = 1.0 / freedom.max(1.0);
    Z_95 + r * (2.372_27 + r * (2.822_5 + r * (2.555_85 + r * 1.589_5)))
}

/// Benjamini and Hochberg's: for each p-value, the least rate at which it would be a discovery. They are the smallest
/// of so many `tests`.
pub fn false_discovery_rates(p_values: &[f64], tests: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut rates = vec![1.0; p_values.len()];
    let mut least = 1.0_f64;
    for (rank, place) in order.into_iter().enumerate().rev() {
        least = least.min(p_values[place] * tests as f64 / (rank + 1) as f64);
        rates[place] = least;
    }
    rates
}

/// Wilson's interval for a share seen in this many independent trials, `z` deviations wide.
pub fn wilson_interval(share: f64, trials: f64, z: f64) -> (f64, f64) {
    let pad = z * z / trials;
    let half = (pad * share * (1.0 - share).max(0.0) + pad * pad / 4.0).sqrt();
    let bound = |sign: f64| (share + pad / 2.0 + sign * half) / (1.0 + pad);
    (bound(-1.0).min(share).max(0.0), bound(1.0).min(1.0).max(share))
}

#[cfg(test)]
mod tests {
    use special::Gamma;

    #[test]
    fn a_discovery_rate_is_the_least_over_the_larger_p_values() {
        let rates = super::false_discovery_rates(&[0.04, 0.001, 0.03, 0.5], 5);
        let expected = [0.2 / 3.0, 0.005, 0.2 / 3.0, 0.625];
        assert!(rates.iter().zip(expected).all(|(rate, expected)| (rate - expected).abs() < 1e-12));
    }

    #[test]
    fn intervals_agree_with_published_values() {
        for (freedom, point) in [(2.0, 4.303), (5.0, 2.571), (30.0, 2.042)] {
            assert!((super::student_95(freedom) / point - 1.0).abs() < 0.01);
        }
        let (low, high) = super::wilson_interval(81.0 / 263.0, 263.0, super::Z_95);
        assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4);
    }

    #[test]
    fn a_share_from_a_forged_model_file_cannot_cause_a_panic() {
        for share in [-1e-40, f64::NAN] {
            assert_eq!(super::wilson_interval(share, 10.0, super::Z_95).0, 0.0);
        }
    }

    #[test]
    fn digamma_agrees_with_an_independent_library() {
        for x in [1e-6, 0.01, 0.5, 1.0, 3.3, 9.99, 10.0, 1234.5] {
            let expected: f64 = Gamma::digamma(x);
            assert!((super::digamma(x) - expected).abs() < 1e-9 * expected.abs().max(1.0), "at {x}");
        }
    }
}
