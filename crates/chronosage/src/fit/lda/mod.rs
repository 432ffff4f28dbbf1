//! Latent Dirichlet allocation by collapsed Gibbs sampling. It is a model, and the start of the SAGE models.

mod across;
mod chain;
mod company;
mod counts;
mod dense;
mod lanes;
mod priors;
mod sampler;
mod shard;
mod sketch;
mod sparse;
#[cfg(test)]
mod tests;
mod worker;

pub use self::sampler::{Sample, sample};
