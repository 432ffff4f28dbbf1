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

#[cfg(test)]
mod tests {
    use special::Gamma;

    #[test]
    fn digamma_agrees_with_an_independent_library() {
        for x in [1e-6, 0.01, 0.5, 1.0, 3.3, 9.99, 10.0, 1234.5] {
            let expected: f64 = Gamma::digamma(x);
            assert!((super::digamma(x) - expected).abs() < 1e-9 * expected.abs().max(1.0), "at {x}");
        }
    }
}
