//! Vector kernels, special functions, tables of numbers, curves and random streams. Knows nothing of topics.
//!
//! Every kernel gives the same bits at every instruction level: vectors have fixed widths,
//! nothing is fused, and scalar logarithms come from `libm` instead of the platform's library.
//! Kernels are `#[inline(always)]` so that they take on the instructions of the `dispatch!` around them.

mod accumulator;
mod best;
pub mod blocks;
pub mod curves;
pub mod draw;
mod instructions;
pub mod ou;
mod pairs;
pub mod products;
pub mod random;
pub mod rounding;
mod running;
pub mod scalar;
pub mod sparse;
mod steps;
pub mod unordered;
pub mod vector;
pub mod ward;

pub use accumulator::Accumulator;
pub use best::best;
pub use blocks::{Block, LANES, Matrix};
pub use instructions::Instructions;
#[cfg(test)]
pub use instructions::every_level;
pub(crate) use instructions::{dispatch, dispatch_by_width, vectorised};
pub use pairs::pair_off;
pub use running::Running;
pub use sparse::{SparseRow, SparseRows};
pub use steps::{Curve, Steps};
