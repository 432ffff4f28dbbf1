//! The pieces of a cell that may hold a date.

/// Runs of digits and runs of letters.
pub fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = &text[text.find(char::is_alphanumeric)?..];
        let digits = text.starts_with(|c: char| c.is_ascii_digit());
        let end =
            text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != digits).unwrap_or(text.len());
        let run;
        (run, text) = text.split_at(end);
        Some(run)
    })
}

/// Whether a cell holds what a spreadsheet, R, pandas or a database writes for no value.
pub fn is_missing(written: &str) -> bool {
    ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "#ref!", "#value!", "n.d."]
        .iter()
        .any(|blank| written.eq_ignore_ascii_case(blank))
        || written == "None"
}
