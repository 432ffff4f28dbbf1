//! Charts of a value over the periods.

use super::svg::{ACCENT, Anchor, Drawing, SECOND, Type, brief, path, text_width, ticks};

/// A value and its interval. A period that is too thin may run off the top.
#[derive(Clone, Copy)]
pub struct Point {
    pub value: f32,
    pub low: f32,
    pub high: f32,
    pub is_thin: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Small,
    Large,
}

/// The axes of a chart over time.
pub struct Chart<'a> {
    pub drawing: Drawing,
    labels: &'a [String],
    size: Size,
    top: f32,
}

impl<'a> Chart<'a> {
    /// Values run from 0 to about `most`. The top label gets the whole unit, and others only a percent sign.
    pub fn new(heading: &str, labels: &'a [String], size: Size, most: f32, unit: &str) -> Self {
        let (width, height) = if size == Size::Large { (720.0, 230.0) } else { (240.0, 92.0) };
        let mut levels = ticks(0.0, most.max(1e-9), if size == Size::Large { 4 } else { 8 });
        let step = levels.get(1).copied().unwrap_or(most.max(1e-9));
        levels.push(step * levels.len() as f32);
        let mut chart = Self {
            drawing: Drawing::new(width, height, heading),
            labels,
            size,
            top: levels[levels.len() - 1],
        };
        if size == Size::Small {
            levels.drain(1..levels.len() - 1);
        }
        for (at, &level) in levels.iter().enumerate() {
            let (y, unit) = (chart.y(level), if at + 1 == levels.len() || unit == "%" { unit } else { "" });
            chart.drawing.rule((0.0, y), (width, y));
            if at > 0 {
                chart.drawing.text(
                    (0.0, y - 4.0),
                    Type::Axis,
                    Anchor::Start,
                    &format!("{}{unit}", brief(level)),
                );
            }
        }
        chart.label_periods();
        chart
    }

    fn label_periods(&mut self) {
        let (labels, width, y) = (self.labels, self.drawing.width, self.drawing.height - 4.0);
        // On a phone a large chart's labels are drawn twice as wide.
        let room = labels.iter().map(|label| text_width(label, 22.0)).fold(70.0, f32::max).min(330.0) + 24.0;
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
        let shown: Vec<usize> = match self.size {
            Size::Small if labels.len() > 1 => vec![0, labels.len() - 1],
            _ => ((0..step.min(labels.len())).find(is_round).unwrap_or(0)..labels.len())
                .step_by(step)
                .collect(),
        };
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
            if self.size == Size::Large {
                self.drawing.rule((x, self.y(0.0)), (x, self.y(0.0) + 5.0));
            }
        }
    }

    fn x(&self, period: f32) -> f32 {
        let margin = if self.size == Size::Large { 46.0 } else { 0.0 };
        margin + (self.drawing.width - margin) * (period + 0.5) / self.labels.len() as f32
    }

    fn y(&self, value: f32) -> f32 {
        let (above, below) = if self.size == Size::Large { (22.0, 26.0) } else { (14.0, 18.0) };
        let floor = self.drawing.height - below;
        floor - (floor - above) * (value / self.top).min(1.0)
    }

    /// A line in its band. An empty period breaks both.
    pub fn line(
        heading: &str,
        labels: &'a [String],
        size: Size,
        points: &[Option<Point>],
        unit: &str,
    ) -> Self {
        let needed = |point: &Point| {
            if point.is_thin { point.value.min(1.5 * point.low) } else { point.high.min(1.15 * point.value) }
        };
        let most = points.iter().flatten().map(needed).fold(0.0, f32::max);
        let most = if most > 0.0 {
            most
        } else {
            points.iter().flatten().map(|point| point.high).fold(0.0, f32::max)
        };
        let mut chart = Self::new(heading, labels, size, most, unit);
        let filled: Vec<(f32, Point)> =
            points.iter().enumerate().filter_map(|(at, point)| Some((at as f32, (*point)?))).collect();
        // Sound periods, and thin ones, which are drawn faintly and joined to their neighbours.
        let (mut band, mut line): ([String; 2], [String; 2]) = Default::default();
        for run in filled.chunk_by(|a, b| a.0 + 1.0 == b.0) {
            let mut start = 0;
            for part in run.chunk_by(|a, b| a.1.is_thin == b.1.is_thin) {
                let reach = usize::from(part[0].1.is_thin);
                let joined = &run[start - reach.min(start)..run.len().min(start + part.len() + reach)];
                line[reach] += &path(joined.iter().map(|(at, point)| (chart.x(*at), chart.y(point.value))));
                let widened = [-0.2, 0.2].map(|side| (joined[0].0 + side, joined[0].1));
                let edge = if run.len() == 1 { &widened } else { joined };
                let outline = edge
                    .iter()
                    .map(|(at, point)| (*at, point.high))
                    .chain(edge.iter().rev().map(|(at, point)| (*at, point.low)));
                band[reach] += &(path(outline.map(|(at, value)| (chart.x(at), chart.y(value)))) + "z");
                start += part.len();
            }
        }
        chart.drawing.fill(&band[0], 0.14);
        chart.drawing.stroke(
            &line[0],
            if labels.len() == 1 {
                8.0
            } else if labels.len() > 120 {
                1.2
            } else {
                2.0
            },
            ACCENT,
        );
        if !line[1].is_empty() {
            chart.drawing.fill(&band[1], 0.05);
            chart.drawing.stroke(&line[1], 0.5, ACCENT);
        }
        chart
    }

    /// Marks a value, such as a peak.
    pub fn dot(&mut self, period: usize, value: f32) {
        self.drawing.stroke(&path([(self.x(period as f32), self.y(value))]), 6.0, SECOND);
    }

    /// A bar for each period. Thin ones also get a mark, since their bars hardly show.
    pub fn bars(heading: &str, labels: &'a [String], values: &[u64], thin: &[bool], unit: &str) -> Self {
        let mut chart =
            Self::new(heading, labels, Size::Large, values.iter().copied().max().unwrap_or(1) as f32, unit);
        let (mut bars, mut marks, half) =
            (String::new(), String::new(), (0.04 * labels.len() as f32).min(0.42));
        for (at, &value) in values.iter().enumerate().filter(|entry| *entry.1 > 0) {
            let (left, right, top) = (
                chart.x(at as f32 - half),
                chart.x(at as f32 + half),
                chart.y(value as f32).min(chart.y(0.0) - 1.0),
            );
            bars += &(path([(left, chart.y(0.0)), (left, top), (right, top), (right, chart.y(0.0))]) + "z");
            marks.extend(thin[at].then(|| path([(chart.x(at as f32), top - 6.0)])));
        }
        chart.drawing.fill(&bars, 0.4);
        chart.drawing.stroke(&marks, 4.0, SECOND);
        chart
    }
}
