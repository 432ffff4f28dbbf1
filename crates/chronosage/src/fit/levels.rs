//! What a model keeps of its levels.

use super::e_step::Pass;
use super::executor::{Executor, Settled, Written};
use super::recount::as_written;
use super::wording::distances;
use crate::corpus::Axis;
use crate::counts::{Counts, KeptCounts};
use crate::error::Result;
use crate::findings::differences;
use crate::model::ByLevel;
use crate::model::factors::Factors;
use crate::runtime::Step;

/// Takes the counts by stratum out of a settled pass, and packs them before the other tests need the room. `written` is
/// by stratum too.
pub fn by_level(
    settled: &mut Settled,
    written: Option<Written>,
    factors: &Factors,
    pass: Pass,
    executor: &dyn Executor,
    step: Step,
) -> Result<Option<ByLevel>> {
    let spread =
        (factors.grid.levels() > 0).then(|| executor.spread(factors, pass, settled, Axis::Strata, step));
    let Some((statistics, (spread, breadths))) =
        settled.statistics.by_stratum.take().zip(spread.transpose()?)
    else {
        return Ok(None);
    };
    let mut counts = Counts { statistics: *statistics, spread, breadths, correction: None };
    let (sizes, repeats) = as_written(written, &counts.statistics.sizes.clone(), &mut counts);
    let differences = differences(&counts, factors.grid, step)?;

    let documents = executor.documents_here();
    let (counts, distances) =
        rayon::join(|| KeptCounts::new(counts), || distances(documents, &settled.documents, factors, step));
    Ok(Some(ByLevel { counts, sizes, repeats, differences, distances: distances? }))
}
