//! Each row's unit of evidence, from its group and from what it repeats.

use super::copies::Repeat;

/// By input row. The units below `shared` may have rows that are not neighbours.
#[derive(Clone, Debug)]
pub struct RowUnits {
    /// For what a row adds to the text.
    pub own: Vec<u32>,
    /// For the row as it was written. A copy is its original's, whatever its group.
    pub written: Vec<u32>,
    pub shared: usize,
}

impl RowUnits {
    /// A row with no group joins the unit of a row that it repeats, in any period.
    /// `repeats` must have each original before the rows that repeat it.
    pub fn new(mut groups: Vec<Option<u32>>, repeats: &[Repeat]) -> Self {
        let mut shared = groups.iter().flatten().max().map_or(0, |last| last + 1);
        for repeat in repeats {
            let unit = *groups[repeat.original].get_or_insert_with(|| {
                shared += 1;
                shared - 1
            });
            groups[repeat.row].get_or_insert(unit);
        }
        let mut alone = shared..;
        let own: Vec<u32> = groups.into_iter().filter_map(|group| group.or_else(|| alone.next())).collect();
        let mut written = own.clone();
        for copy in repeats.iter().filter(|repeat| !repeat.repeated.is_empty()) {
            written[copy.row] = own[copy.original];
        }
        Self { own, written, shared: shared as usize }
    }
}
