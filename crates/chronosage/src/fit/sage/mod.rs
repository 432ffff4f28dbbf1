//! SAGE and ChronoSAGE by variational inference. Vanilla SAGE is ChronoSAGE without the time terms.

mod exposures;
mod level_effects;
mod paper;
mod predicted;
#[cfg(test)]
mod reference;
mod smooth;
mod spans;
mod state;
#[cfg(test)]
mod tests;
mod time_effects;

pub use self::smooth::{predicted_counts, pseudo_count};
pub use self::state::State;
