//! The axes of a chart over time.

use super::svg::{Anchor, Drawing, Type, brief, text_width, ticks};

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// One of many.
    Small,
    /// Beside a sentence.
    Medium,
    Large,
}

pub struct Axes<'a> {
    pub drawing: Drawing,
    labels: &'a [String],
    size: Size,
    pub top: f32,
    /// The place of zero.
    pub floor: f32,
}

impl<'a> Axes<'a> {
    /// Values run from 0 to at least `most`. The top label gets the whole unit, and others only a percent sign.
    pub fn new(heading: &str, labels: &'a [String], size: Size, most: f32, unit: &str) -> Self {
        let (width, height, steps) = match size {
            Size::Small => (240.0, 108.0, 2),
            Size::Medium => (380.0, 150.0, 3),
            Size::Large => (720.0, 230.0, 4),
        };
        let most = if most > 0.0 { most } else { 1.0 };
        let mut levels = ticks(0.0, most, steps + 1);
        let step = levels.get(1).copied().unwrap_or(most);
        levels.extend((levels[levels.len() - 1] < most).then_some(step * levels.len() as f32));
        let top = levels[levels.len() - 1];
        let mut axes =
            Self { drawing: Drawing::new(width, height, heading), labels, size, top, floor: height - 20.0 };
        for &level in &levels {
            let y = axes.y(level);
            let unit = if level == top || unit == "%" { unit } else { "" };
            axes.drawing.rule((0.0, y), (width, y));
            axes.drawing.text((0.0, y - 3.0), Type::Axis, Anchor::Start, &format!("{}{unit}", brief(level)));
        }
        axes.label_periods();
        axes
    }

    fn label_periods(&mut self) {
        let (labels, width, y) = (self.labels, self.drawing.width, self.drawing.height - 4.0);
        // On a phone a large chart's labels are drawn twice as wide.
        let type_size = if self.size == Size::Large { 22.0 } else { 13.0 };
        let widest = labels.iter().map(|label| text_width(label, type_size)).fold(3.0 * type_size, f32::max);
        let room = widest.min(width / 2.0 - 30.0) + 24.0;
        let fits = |step: &usize| *step as f32 * width / labels.len() as f32 >= room;
        let starts_year =
            |label: &String| ["-01", "-Q1"].iter().any(|end| label.ends_with(end)) && label.len() == 7;
        let steps: &[usize] = if labels.iter().any(starts_year) {
            &[1, 2, 4, 12, 24, 48, 60, 120]
        } else {
            &[1, 2, 5, 10, 20, 25, 50]
        };
        let step = steps.iter().copied().chain((1..).map(|hundreds| 100 * hundreds)).find(fits).unwrap_or(1);
        let is_round = |at: &usize| {
            let (label, years) = (&labels[*at], if labels[*at].ends_with('s') { 10 * step } else { step });
            starts_year(label)
                || label.trim_end_matches('s').parse().is_ok_and(|year: usize| year.is_multiple_of(years))
        };
        let first = (0..step.min(labels.len())).find(is_round).unwrap_or(0);
        let mut shown: Vec<usize> = (first..labels.len()).step_by(step).collect();
        if shown.len() < 2 && labels.len() > 1 {
            shown = vec![0, labels.len() - 1];
        }
        for at in shown {
            let label = super::svg::fit(&labels[at], 11.0, width / 2.0 - 10.0);
            let (x, half) =
                (self.x(at as f32), text_width(&label, if self.size == Size::Large { 10.0 } else { 8.0 }));
            let (place, anchor) = match () {
                () if x < half => (0.0, Anchor::Start),
                () if x > width - half => (width, Anchor::End),
                () => (x, Anchor::Middle),
            };
            self.drawing.text((place, y), Type::Axis, anchor, &label);
            self.drawing.rule((x, self.floor), (x, self.floor + 5.0));
        }
    }

    pub fn x(&self, period: f32) -> f32 {
        let margin = if self.size == Size::Large { 46.0 } else { 30.0 };
        margin + (self.drawing.width - margin) * (period + 0.5) / self.labels.len() as f32
    }

    /// A value above the top is drawn at it, and needs a sign there.
    pub fn y(&self, value: f32) -> f32 {
        let above = if self.size == Size::Large { 22.0 } else { 14.0 };
        self.floor - (self.floor - above) * (value / self.top).min(1.0)
    }
}
