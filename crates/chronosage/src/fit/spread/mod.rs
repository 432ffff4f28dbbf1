//! The pass that finds how counts vary between units, and how many topics each word keeps company with.

mod breadth;
mod gather;
pub mod shares;
#[cfg(test)]
mod tests;
mod units;

pub use self::gather::gather_spread;
