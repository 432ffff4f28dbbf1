//! A topic's words as a figure.

use super::svg::{ACCENT, Anchor, Drawing, SECOND, Type, escape, fit, path, text_width, wrap};
use crate::model::Model;
use crate::tables::TimelineRow;

pub const LASTING_WORDS: usize = 15;

impl Model {
    /// A topic's lasting words, each with a weight from 0 to 1.
    pub(super) fn lasting_words(&self, scores: &[(usize, f32)]) -> Vec<(usize, f32)> {
        let most = scores.first().map_or(1.0, |first| first.1);
        let least = scores.last().map_or(0.0, |last| last.1);
        let weight =
            |score: f32| (score.sqrt() - 0.8 * least.sqrt()) / (most.sqrt() - 0.8 * least.sqrt()).max(1e-9);
        scores.iter().map(|&(word, score)| (word, weight(score).clamp(0.0, 1.0))).collect()
    }

    /// The paper's Fig. 2.
    pub(super) fn draw_timeline(
        &self,
        topic: usize,
        lasting: &[(usize, f32)],
        rows: &[TimelineRow],
    ) -> Drawing {
        const WIDTH: f32 = 760.0;
        let mut drawing = Drawing::new(WIDTH, 0.0, &format!("The words of {}", self.title(topic)));
        let mut x = 0.0;
        let mut y = 28.0;
        for (word, weight) in self.lasting_words(lasting) {
            let word = fit(self.vocabulary.get(word), 28.0, WIDTH);
            let size = (13.0 + 15.0 * weight).round();
            if x > 0.0 && x + text_width(&word, size) > WIDTH {
                (x, y) = (0.0, y + 28.0);
            }
            drawing.markup(format_args!(
                "<text x='{x:.0}' y='{y}' font-size='{size}' fill='{ACCENT}'>{}</text>",
                escape(&word)
            ));
            x += text_width(&word, size) + 14.0;
        }
        drawing.rule((0.0, y + 14.0), (WIDTH, y + 14.0));
        y += 16.0;
        let most = rows.iter().map(|row| row.score).fold(1e-9, f32::max);
        let margin = rows.iter().map(|row| text_width(row.period, 11.0)).fold(0.0, f32::max).min(140.0) + 8.0;
        for list in rows.chunk_by(|a, b| a.period == b.period) {
            y += 20.0;
            drawing.text((0.0, y), Type::Axis, Anchor::Start, &fit(list[0].period, 11.0, 140.0));
            drawing.stroke(
                &path([(margin + 9.0, y - 4.0)]),
                (16.0 * (list[0].score / most).sqrt()).round().max(2.0),
                SECOND,
            );
            let words: Vec<&str> = list.iter().map(|row| row.word).collect();
            for (number, line) in wrap(&words, 13.0, WIDTH - margin - 26.0).iter().enumerate() {
                y += if number > 0 { 16.0 } else { 0.0 };
                drawing.text((margin + 26.0, y), Type::Body, Anchor::Start, line);
            }
        }
        drawing.height = y + 12.0;
        drawing
    }
}
