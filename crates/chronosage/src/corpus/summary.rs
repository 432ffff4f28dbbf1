//! A corpus in a few lines, so that a misread shows before a fit is trusted.

use super::Corpus;

/// A period with less than this part of the median period's tokens is pointed out.
const THIN: u64 = 10;
const LABELS_SHOWN: usize = 6;

impl Corpus {
    /// What was read and what became of it, in lines for a person.
    pub fn summary(&self) -> Vec<String> {
        let census = &self.census;
        let mut lines: Vec<String> = self.columns.iter().map(|columns| format!("Columns:  {columns}")).collect();
        let asides = [
            (census.groups, "groups"),
            (census.empty_rows, "with no usable word"),
            (census.undated_rows, "with no date"),
            (census.rows_out_of_range, "outside --since and --until"),
        ];
        let asides: String = asides.iter().filter(|aside| aside.0 > 0).map(|&(count, what)| format!("; {} {what}", thousands(count as u64))).collect();
        lines.push(format!("Rows:     {}{asides}", thousands(census.documents as u64)));
        lines.push(format!("Words:    {} tokens of {} distinct words", thousands(census.tokens), thousands(census.words as u64)));
        if let (Some(first), Some(last)) = (self.periods().first(), self.periods().last()) {
            let mut filled: Vec<u64> = census.period_tokens.iter().copied().filter(|&tokens| tokens > 0).collect();
            filled.sort_unstable();
            let median = filled.get(filled.len() / 2).copied().unwrap_or(0);
            let thin = self.periods_where("thin", |tokens| tokens > 0 && tokens * THIN < median);
            let (count, unit, empty) = (self.periods.len(), self.periods.unit, self.periods_where("empty", |tokens| tokens == 0));
            lines.push(format!("Periods:  {count} by {unit}, {first} to {last}{empty}{thin}"));
        }
        lines
    }

    fn periods_where(&self, what: &str, chosen: impl Fn(u64) -> bool) -> String {
        let periods = self.periods().iter().zip(&self.census.period_tokens).filter(|period| chosen(*period.1));
        let labels: Vec<&str> = periods.map(|period| &period.0[..]).collect();
        match labels.len() {
            0 => String::new(),
            count if count <= LABELS_SHOWN => format!("; {count} {what} ({})", labels.join(", ")),
            count => format!("; {count} {what} ({}, …)", labels[..LABELS_SHOWN].join(", ")),
        }
    }
}

/// 1,234,567
pub fn thousands(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", thousands(count / 1000), count % 1000) }
}
