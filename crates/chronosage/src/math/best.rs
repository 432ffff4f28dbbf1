//! The few best of many scores.

/// The `top` entries with the highest scores, best first; ties go to the lower index.
pub fn best(entries: impl Iterator<Item = (usize, f32)>, top: usize) -> Vec<(usize, f32)> {
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    // With several times the room, selections are few and the time stays linear.
    let room = top.saturating_mul(4).max(64);
    let mut kept = Vec::new();
    let mut floor = f32::NEG_INFINITY;
    for entry in entries {
        if entry.1 >= floor {
            kept.push(entry);
            if kept.len() > room {
                floor = kept.select_nth_unstable_by(top, order).1.1;
                kept.truncate(top);
            }
        }
    }
    kept.sort_unstable_by(order);
    kept.truncate(top);
    kept
}
