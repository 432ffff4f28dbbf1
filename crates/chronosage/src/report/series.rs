//! Charts of values over the periods.

use std::ops::Range;

use super::axes::{Axes, Size};
use super::svg::{ACCENT, Drawing, PALETTE, SECOND, path};

pub const TURN_NOTE: &str = "Dashes: a turning point";
pub const ABSENT_NOTE: &str = "Grey: the topic is absent";
pub const CUT_NOTE: &str = "▲ above the axis";
const GREY: &str = "#888";
/// The axis takes in a band up to this many times the highest value.
const WIDEST_BAND: f32 = 2.0;

/// A value and its interval. A period that is too thin to trust does not stretch the axis.
#[derive(Clone, Copy)]
pub struct Point {
    pub value: f32,
    pub low: f32,
    pub high: f32,
    pub is_thin: bool,
}

#[derive(Clone)]
pub struct Line {
    pub name: String,
    /// By period. An empty one breaks the line.
    pub points: Vec<Option<Point>>,
}

#[derive(Clone, Default)]
pub struct Chart {
    pub heading: String,
    pub unit: &'static str,
    pub lines: Vec<Line>,
    /// The periods in which the topic is absent, and those that follow a turn.
    pub absent: Vec<usize>,
    pub turns: Vec<usize>,
    /// A period to mark on the first line.
    pub peak: Option<usize>,
}

impl Point {
    pub fn plain(value: f32, is_thin: bool) -> Self {
        Self { value, low: value, high: value, is_thin }
    }
}

impl Chart {
    /// `labels` are those of all the periods, and `span` those to draw.
    pub fn draw(&self, labels: &[String], span: Range<usize>, size: Size) -> Drawing {
        let mut axes = Axes::new(&self.heading, &labels[span.clone()], size, self.most(&span), self.unit);
        let place = |period: &usize| span.contains(period).then(|| (period - span.start) as f32);
        let absent: Vec<f32> = self.absent.iter().filter_map(place).collect();
        let turns: Vec<f32> = self.turns.iter().filter_map(place).filter(|&at| at > 0.0).collect();
        mark_times(&mut axes, &absent, &turns);
        let mut is_cut = false;
        for (line, colour) in self.lines.iter().zip(PALETTE) {
            draw_line(&mut axes, &line.points[span.clone()], colour);
            is_cut |= mark_overflow(&mut axes, &line.points[span.clone()], colour);
        }
        if let Some((at, point)) = self.peak.and_then(|peak| place(&peak).zip(self.lines[0].points[peak])) {
            axes.drawing.stroke(&path([(axes.x(at), axes.y(point.value))]), 6.0, SECOND);
        }
        let names = self.lines.iter().zip(PALETTE).map(|(line, colour)| (Some(colour), &line.name[..]));
        let notes = [(!turns.is_empty(), TURN_NOTE), (!absent.is_empty(), ABSENT_NOTE), (is_cut, CUT_NOTE)];
        let notes = notes.into_iter().filter(|note| note.0 && size == Size::Large).map(|note| (None, note.1));
        axes.drawing.legend(
            names
                .filter(|_| {
                    self.lines.len() > 1 && size != Size::Small || size == Size::Medium && self.unit != "%"
                })
                .chain(notes),
        );
        axes.drawing
    }

    /// For a chart over all time: the value at the top of its axis, and the place of zero.
    pub fn scale(&self, labels: &[String], size: Size) -> [f32; 2] {
        let axes = Axes::new("", labels, size, self.most(&(0..labels.len())), self.unit);
        [axes.top, axes.floor]
    }

    /// What the axis must reach.
    fn most(&self, span: &Range<usize>) -> f32 {
        let points = || self.lines.iter().flat_map(|line| line.points[span.clone()].iter().flatten());
        let are_all_thin = points().all(|point| point.is_thin);
        let sound = || points().filter(|point| are_all_thin || !point.is_thin);
        let value = sound().map(|point| point.value).fold(0.0, f32::max);
        let band = sound().map(|point| point.high).fold(0.0, f32::max);
        let peak = self.peak.filter(|peak| span.contains(peak)).and_then(|peak| self.lines[0].points[peak]);
        let most = if value > 0.0 { band.min(WIDEST_BAND * value) } else { band };
        most.max(peak.map_or(0.0, |point| point.value))
    }
}

fn mark_times(axes: &mut Axes, absent: &[f32], turns: &[f32]) {
    let [floor, top] = [axes.y(0.0), axes.y(axes.top)];
    for run in absent.chunk_by(|a, b| a + 1.0 == *b) {
        let [left, right] = [axes.x(run[0] - 0.5), axes.x(run[run.len() - 1] + 0.5)];
        axes.drawing.fill(
            &(path([(left, floor), (left, top), (right, top), (right, floor)]) + "z"),
            GREY,
            0.14,
        );
    }
    for &at in turns {
        let x = axes.x(at - 0.5);
        axes.drawing.dashes(&path([(x, floor), (x, top)]));
    }
}

/// A line in its band. Thin periods are drawn faintly, and joined to their neighbours.
fn draw_line(axes: &mut Axes, points: &[Option<Point>], colour: &str) {
    let filled: Vec<(f32, Point)> =
        points.iter().enumerate().filter_map(|(at, point)| Some((at as f32, (*point)?))).collect();
    let has_band = filled.iter().any(|(_, point)| point.high > point.low);
    let width = if points.len() > 120 { 1.2 } else { 2.0 };
    for run in filled.chunk_by(|a, b| a.0 + 1.0 == b.0) {
        let mut start = 0;
        for part in run.chunk_by(|a, b| a.1.is_thin == b.1.is_thin) {
            let is_thin = part[0].1.is_thin;
            let reach = usize::from(is_thin);
            let joined = &run[start - reach.min(start)..run.len().min(start + part.len() + reach)];
            start += part.len();
            if has_band {
                axes.drawing.fill(&band(axes, joined), colour, if is_thin { 0.05 } else { 0.14 });
            }
            let line = path(joined.iter().map(|(at, point)| (axes.x(*at), axes.y(point.value))));
            let width = if is_thin { 0.6 } else { width } * if joined.len() == 1 { 2.5 } else { 1.0 };
            axes.drawing.stroke(&line, width, colour);
        }
    }
}

fn band(axes: &Axes, points: &[(f32, Point)]) -> String {
    let widened = [-0.2, 0.2].map(|side| (points[0].0 + side, points[0].1));
    let edge = if points.len() == 1 { &widened } else { points };
    let upper = edge.iter().map(|(at, point)| (*at, point.high));
    let lower = edge.iter().rev().map(|(at, point)| (*at, point.low));
    path(upper.chain(lower).map(|(at, value)| (axes.x(at), axes.y(value)))) + "z"
}

/// Puts an arrowhead over each value above the axis, and a faint one over each such band. Returns whether there was any.
fn mark_overflow(axes: &mut Axes, points: &[Option<Point>], colour: &str) -> bool {
    let mut heads = [String::new(), String::new()];
    let y = axes.y(axes.top);
    for (at, point) in points.iter().enumerate().filter_map(|(at, point)| Some((at, (*point)?))) {
        if point.high > axes.top {
            let x = axes.x(at as f32);
            heads[usize::from(point.value > axes.top)] +=
                &(path([(x - 2.5, y + 4.5), (x, y - 0.5), (x + 2.5, y + 4.5)]) + "z");
        }
    }
    for (data, opacity) in heads.iter().zip([0.3, 1.0]).filter(|entry| !entry.0.is_empty()) {
        axes.drawing.fill(data, colour, opacity);
    }
    heads.iter().any(|data| !data.is_empty())
}

/// A bar for each period. Thin ones also get a mark, since their bars hardly show.
pub fn bars(heading: &str, labels: &[String], values: &[u64], thin: &[bool], unit: &str) -> Drawing {
    let most = values.iter().copied().max().unwrap_or(1) as f32;
    let mut axes = Axes::new(heading, labels, Size::Large, most, unit);
    let mut bars = String::new();
    let mut marks = String::new();
    let half = (0.04 * labels.len() as f32).min(0.42);
    let floor = axes.y(0.0);
    for (at, &value) in values.iter().enumerate().filter(|entry| *entry.1 > 0) {
        let [left, middle, right] = [-half, 0.0, half].map(|side| axes.x(at as f32 + side));
        let top = axes.y(value as f32).min(floor - 1.0);
        bars += &(path([(left, floor), (left, top), (right, top), (right, floor)]) + "z");
        marks.extend(thin[at].then(|| path([(middle, top - 6.0)])));
    }
    axes.drawing.fill(&bars, ACCENT, 0.4);
    axes.drawing.stroke(&marks, 4.0, SECOND);
    axes.drawing
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(points: &[(f32, f32, bool)], peak: Option<usize>) -> Chart {
        let point = |&(value, high, is_thin)| Some(Point { value, low: 0.0, high, is_thin });
        Chart {
            lines: vec![Line { name: String::new(), points: points.iter().map(point).collect() }],
            peak,
            ..Chart::default()
        }
    }

    #[test]
    fn nothing_leaves_the_axis_without_a_sign_and_a_peak_never_does() {
        let has_sign = |chart: Chart| {
            chart.draw(&["a".into(), "b".into()], 0..2, Size::Large).finish().contains("above the axis")
        };
        assert!(!has_sign(chart(&[(9.3, 17.7, false), (2.0, 3.0, false)], None)));
        assert!(has_sign(chart(&[(9.3, 99.0, false), (2.0, 3.0, false)], None)));
        assert!(has_sign(chart(&[(50.0, 50.0, true), (2.0, 3.0, false)], None)));
        assert!(!has_sign(chart(&[(50.0, 50.0, true), (2.0, 3.0, false)], Some(0))));
    }
}
