//! A comparison's figure: each run as a dot, as in the paper's Fig. 1.

use super::svg::{ACCENT, Anchor, Drawing, Type, brief, path, text_width, ticks};
use crate::evaluate::Comparison;

const PLOT_WIDTH: f32 = 260.0;
const ROW_HEIGHT: f32 = 20.0;

impl Comparison {
    /// Each run's median PMI, mean NPMI and held-out perplexity, as an SVG file.
    pub fn plot(&self) -> String {
        let panels = [
            ("pmi_median", "Median PMI (higher is better)"),
            ("npmi_mean", "Mean NPMI (higher is better)"),
            ("perplexity", "Held-out perplexity (lower is better)"),
        ];
        let mut entries = self.entries();
        entries.sort_by_key(|entry| entry.1);
        let label = |(model, topics): (&str, usize)| format!("{model}, K = {topics}");
        let margin = entries.iter().map(|&entry| text_width(&label(entry), 13.0)).fold(0.0, f32::max) + 12.0;
        let bottom = 24.0 + ROW_HEIGHT * entries.len() as f32;
        let mut drawing =
            Drawing::new(margin + 3.0 * (PLOT_WIDTH + 30.0), bottom + 24.0, "Each dot is one run");
        let y = |row: usize| 24.0 + ROW_HEIGHT * (row as f32 + 0.5);
        for (row, &entry) in entries.iter().enumerate() {
            drawing.text((0.0, y(row) + 4.0), Type::Body, Anchor::Start, &label(entry));
            if row == 0 || entries[row - 1].1 != entry.1 {
                drawing.rule((0.0, y(row) - ROW_HEIGHT / 2.0), (drawing.width, y(row) - ROW_HEIGHT / 2.0));
            }
        }
        for (panel, (metric, heading)) in panels.into_iter().enumerate() {
            let (left, runs) = (margin + panel as f32 * (PLOT_WIDTH + 30.0), || {
                self.rows.iter().filter(|row| row.metric == metric)
            });
            let (low, high) = runs()
                .filter_map(|run| run.value)
                .fold((f32::MAX, f32::MIN), |ends, value| (ends.0.min(value), ends.1.max(value)));
            let pad = 0.08 * (high - low).max(0.3 * high.abs()).max(0.01);
            let x = |value: f32| left + PLOT_WIDTH * (value - low + pad) / (high - low + 2.0 * pad);
            drawing.text((left, 14.0), Type::Body, Anchor::Start, heading);
            for tick in if low <= high { ticks(low - pad, high + pad, 5) } else { Vec::new() } {
                drawing.rule((x(tick), 24.0), (x(tick), bottom));
                drawing.text((x(tick), bottom + 15.0), Type::Axis, Anchor::Middle, &brief(tick));
            }
            for (row, &entry) in entries.iter().enumerate() {
                let values =
                    runs().filter(|run| (&run.model[..], run.topics) == entry).filter_map(|run| run.value);
                match values.map(|value| path([(x(value), y(row))])).collect::<String>() {
                    dots if dots.is_empty() => {
                        drawing.text((left, y(row) + 4.0), Type::Axis, Anchor::Start, "too few pairs meet")
                    }
                    dots => drawing.stroke(&dots, 6.0, ACCENT),
                }
            }
        }
        drawing.finish()
    }
}
