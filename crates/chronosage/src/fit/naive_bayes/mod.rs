//! Naive Bayes by Gibbs sampling: one class a document, known for some, all or none of them.

mod average;
mod chain;
mod correction;
mod sampler;
#[cfg(test)]
mod tests;
mod validate;

pub use self::correction::correct;
pub use self::sampler::estimate;
pub use self::validate::deal;
