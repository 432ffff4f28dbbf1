//! The columns that nobody asked for, but that may say where a row came from.

use crate::read::sample::Sample;

/// Each costs a look-up a row. An export has few that name sources, and they repeat the most.
const MOST: usize = 12;
/// In bytes, on average. Longer cells are text, and not the names of things.
const LONGEST: usize = 120;

/// Those of the `unused` columns that have short cells, in the order of the table.
pub fn choose(sample: &Sample, unused: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut ranked: Vec<(usize, usize)> =
        unused.filter_map(|column| Some((variety(sample, column)?, column))).collect();
    ranked.sort_unstable();
    let mut chosen: Vec<usize> = ranked.iter().take(MOST).map(|entry| entry.1).collect();
    chosen.sort_unstable();
    chosen
}

/// Lower for a column that repeats more. One with a single value so far may be sorted, or may be constant, so it comes
/// after those that repeat.
fn variety(sample: &Sample, column: usize) -> Option<usize> {
    let cells: Vec<&str> = sample.column(column).filter(|cell| !cell.is_empty()).collect();
    let bytes: usize = cells.iter().map(|cell| cell.len()).sum();
    if cells.is_empty() || bytes > LONGEST * cells.len() {
        return None;
    }
    let distinct = cells.iter().collect::<foldhash::HashSet<_>>().len();
    Some(if distinct == 1 { Sample::ROWS / 2 } else { distinct * Sample::ROWS / cells.len() })
}
