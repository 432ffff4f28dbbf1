//! What new text has that a model does not.

use super::periods::{Period, Periods};
use crate::strings::thousands;

/// Rows whose date is in none of the periods.
#[derive(Clone, Copy, Default)]
pub struct Outside {
    pub earlier: u64,
    pub later: u64,
    /// Where periods are labels.
    pub unknown: u64,
}

/// Tokens that are no stop words.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub known: u64,
    pub unknown: u64,
}

impl Outside {
    /// A sentence, if there are any.
    pub fn describe(self, periods: &Periods) -> Option<String> {
        let rows =
            |count: u64| format!("{} {}", thousands(count), if count == 1 { "row lies" } else { "rows lie" });
        if periods.unit == Period::Label {
            return (self.unknown > 0).then(|| {
                format!("{} in none of the model's periods. Such rows count as undated.", rows(self.unknown))
            });
        }
        let sides = [
            (self.earlier, "before", periods.labels.first()?),
            (self.later, "after", periods.labels.last()?),
        ];
        let sides = sides.into_iter().filter(|side| side.0 > 0);
        let parts: Vec<String> =
            sides.map(|(count, side, label)| format!("{} {side} {label}", rows(count))).collect();
        (!parts.is_empty()).then(|| {
            format!(
                "{}, outside the model's dates. Such rows count as the nearest period.",
                parts.join(" and ")
            )
        })
    }
}

impl Coverage {
    pub fn add(&mut self, other: Self) {
        self.known += other.known;
        self.unknown += other.unknown;
    }

    /// A sentence, if any are unknown.
    pub fn describe(self) -> Option<String> {
        let all = self.known + self.unknown;
        let percent = 100.0 * self.unknown as f64 / all as f64;
        (self.unknown > 0).then(|| {
            format!(
                "The model does not know {} of the {} words ({percent:.1}%), and leaves them out.",
                thousands(self.unknown),
                thousands(all)
            )
        })
    }
}
