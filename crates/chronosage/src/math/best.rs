//! The few best of many scores.

/// The `top` entries with the highest scores, best first; ties go to the lower index.
pub fn best(entries: impl Iterator<Item = (usize, f32)>, top: usize) -> Vec<(usize, f32)> {
    // With several times the room, selections are few and the time stays linear.
    let room = top.saturating_mul(4).max(64);
    let mut kept = Vec::new();
    let mut floor = f32::NEG_INFINITY;
    for entry in entries {
        if entry.1 >= floor {
            kept.push(entry);
            if kept.len() > room {
                floor = keep(&mut kept, top);
            }
        }
    }
    sorted(kept, top)
}

// These are apart so that they are not compiled again for each kind of iterator.

/// Returns the best score of those that are dropped.
fn keep(entries: &mut Vec<(usize, f32)>, top: usize) -> f32 {
    let floor = entries.select_nth_unstable_by(top, order).1.1;
    entries.truncate(top);
    floor
}

fn sorted(mut entries: Vec<(usize, f32)>, top: usize) -> Vec<(usize, f32)> {
    entries.sort_unstable_by(order);
    entries.truncate(top);
    entries
}

fn order(a: &(usize, f32), b: &(usize, f32)) -> std::cmp::Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}
