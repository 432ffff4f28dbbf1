//! What a model is, and how it was made.

use serde_json::{Value, json};

use crate::corpus::Outline;
use crate::model::{Header, Model};

impl Model {
    /// What was fitted, in the lines of [`crate::Corpus::summary`] that name no file or column.
    pub fn summary(&self) -> Vec<String> {
        self.header.outline.lines(self.classes())
    }

    /// Whether the summary holds something that a user would not assume, such as rows or words set aside.
    pub fn is_summary_notable(&self) -> bool {
        self.header.outline.is_notable()
    }

    /// The counts, settings and versions, and how the fit went, as one JSON object.
    pub fn info(&self) -> Value {
        let Header { version, settings, outline, record, classes, .. } = &self.header;
        let Outline { input, preparation, pipeline, strata, census, grouped_by, .. } = outline;
        let periods = &strata.periods;
        let mut all_settings = json!(settings);
        extend(&mut all_settings, json!(input));
        extend(&mut all_settings, json!(preparation));
        extend(&mut all_settings, json!({ "stop_words": pipeline.stop_words.len() }));
        let mut info = json!({
            "model": settings.model,
            "documents": census.documents,
            "tokens": census.tokens,
            "words": census.words,
            "periods": periods.len(),
            "topics": self.topic_count(),
            "levels": strata.levels,
            "rows_without_level": census.rows_without_level,
            "first_period": periods.labels.first(),
            "last_period": periods.labels.last(),
            "groups": census.groups,
            "grouped_by": grouped_by,
            "copies": census.copies,
            "passages": census.passages,
            "labelled_rows": census.labelled_rows,
            "classes": classes,
            "unreadable_dates": census.unreadable_dates,
            "stray_dates": census.stray_dates,
            "addresses": census.addresses,
            "notices": census.notices,
            "empty_rows": census.empty_rows,
            "undated_rows": census.undated_rows,
            "rows_out_of_range": census.rows_out_of_range,
            "updates": outline.additions.len(),
            "changes": self.findings.unexplained().len(),
            "explained_changes": self.findings.changes.len() - self.findings.unexplained().len(),
            "differences": self.by_level.as_ref().map(|by_level| by_level.differences.len()),
            "unsupported": record.unsupported,
            "iterations": record.bound_by_iteration.len(),
        });
        extend(&mut info, json!(record));
        extend(
            &mut info,
            json!({ "settings": all_settings, "versions": { "chronosage": version, "format": self.header.format } }),
        );
        info
    }
}

pub(crate) fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}
