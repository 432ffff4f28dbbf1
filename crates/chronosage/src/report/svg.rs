//! Drawing. Colours are attributes, which any editor reads, and also classes, which the report's styles override.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::tables::printable;

pub const ACCENT: &str = "#1f5fa8";
pub const SECOND: &str = "#b8500f";
/// For lines that share a chart. They differ in lightness too, for print and for readers who see few colours.
pub const PALETTE: [&str; 8] =
    [ACCENT, SECOND, "#009e73", "#1d1d1b", "#cc79a7", "#56b4e9", "#e69f00", "#8c8c8c"];
const HEADING_HEIGHT: f32 = 26.0;

/// A kind of text: its class and its attributes.
#[derive(Clone, Copy)]
pub enum Type {
    Axis,
    Body,
    Heading,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// A figure being drawn. Its heading stands above the origin.
pub struct Drawing {
    pub width: f32,
    pub height: f32,
    heading: String,
    body: String,
}

/// Users' text as XML text. Right-to-left words keep their place among their neighbours.
pub fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let isolate = |word: &str| match word.contains(|c| ('\u{590}'..'\u{900}').contains(&c)) {
        true => format!("\u{2068}{word}\u{2069}"),
        false => word.to_owned(),
    };
    html_escape::encode_quoted_attribute(&text.split(' ').map(isolate).collect::<Vec<_>>().join(" "))
        .into_owned()
}

/// About how wide a text is drawn.
pub fn text_width(text: &str, size: f32) -> f32 {
    text.width() as f32 * size * 0.54
}

/// As much of a text as fits.
pub fn fit(text: &str, size: f32, room: f32) -> String {
    if text_width(text, size) <= room {
        return text.to_owned();
    }
    let fits = |&(end, _): &(usize, char)| text_width(&text[..end], size) + size <= room;
    format!("{}…", &text[..text.char_indices().take_while(fits).last().map_or(0, |last| last.0)])
}

pub fn to_digits(number: f32, significant: usize) -> f64 {
    format!("{number:.*e}", significant - 1).parse().unwrap_or(0.0)
}

/// Three significant digits are all that is shown.
pub fn short(number: f32) -> f64 {
    to_digits(number, 3)
}

/// A [`short`] number with no zeros at its end.
pub fn brief(number: f32) -> String {
    let rounded = short(number);
    if rounded >= 1000.0 { crate::strings::thousands(rounded as u64) } else { rounded.to_string() }
}

/// Items joined into lines that fit.
pub fn wrap(items: &[&str], size: f32, room: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if text_width(&format!("{line}, {item},"), size) <= room => {
                *line += &format!(", {item}")
            }
            last => {
                last.into_iter().for_each(|line| line.push(','));
                lines.push((*item).into());
            }
        }
    }
    lines
}

/// Round values from `low` to `high`, at most this many.
pub fn ticks(low: f32, high: f32, most: usize) -> Vec<f32> {
    let rough = ((high - low) / most as f32).max(1e-12);
    let unit = libm::powf(10.0, libm::log10f(rough).floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * unit)
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * unit);
    (0..=most).map(|index| ((low / step).ceil() + index as f32) * step).filter(|&tick| tick <= high).collect()
}

/// Path data through the points, in half pixels at most. A lone point becomes a dot.
pub fn path(points: impl IntoIterator<Item = (f32, f32)>) -> String {
    let mut points: Vec<(f32, f32)> =
        points.into_iter().map(|(x, y)| ((2.0 * x).round() / 2.0, (2.0 * y).round() / 2.0)).collect();
    points.dedup();
    let mut data = String::new();
    for (at, (x, y)) in points.iter().enumerate() {
        let is_level =
            at > 0 && points[at - 1].1 == *y && points.get(at + 1).is_some_and(|next| next.1 == *y);
        if !is_level {
            let _ = write!(data, "{}{x} {y}", if at == 0 { 'M' } else { ' ' });
        }
    }
    data + if points.len() == 1 { "h0" } else { "" }
}

impl Drawing {
    pub fn new(width: f32, height: f32, heading: &str) -> Self {
        Self { width, height, heading: heading.to_owned(), body: String::new() }
    }

    /// Says in the heading whose text it shows.
    pub fn of_level(self, level: Option<&str>) -> Self {
        Self { heading: level.map_or_default(|level| format!("{level}: ")) + &self.heading, ..self }
    }

    pub fn markup(&mut self, markup: std::fmt::Arguments) {
        let _ = self.body.write_fmt(markup);
    }

    pub fn text(&mut self, (x, y): (f32, f32), kind: Type, anchor: Anchor, text: &str) {
        let style = [
            "class='axis' fill='#666'",
            "class='ink' font-size='13'",
            "class='heading' font-size='13' font-weight='600'",
        ];
        let anchor = ["", " text-anchor='middle'", " text-anchor='end'"][anchor as usize];
        self.markup(format_args!(
            "<text x='{x:.0}' y='{y:.0}' {}{anchor}>{}</text>",
            style[kind as usize],
            escape(text)
        ));
    }

    pub fn rule(&mut self, from: (f32, f32), to: (f32, f32)) {
        self.markup(format_args!("<path class='rule' stroke='#ddd' d='{}'/>", path([from, to])));
    }

    /// A line, or dots of this width.
    pub fn stroke(&mut self, data: &str, width: f32, colour: &str) {
        let class = if colour == ACCENT { "line" } else { "second" };
        self.markup(format_args!(
            "<path class='{class}' fill='none' stroke='{colour}' stroke-width='{width}' d='{data}'/>"
        ));
    }

    /// A line that marks a time.
    pub fn dashes(&mut self, data: &str) {
        self.markup(format_args!("<path class='turn' stroke='#666' stroke-dasharray='2 4' d='{data}'/>"));
    }

    pub fn fill(&mut self, data: &str, colour: &str, opacity: f32) {
        let class = match colour {
            ACCENT => "area",
            SECOND => "second-area",
            _ => "shade",
        };
        self.markup(format_args!(
            "<path class='{class}' fill='{colour}' fill-opacity='{opacity}' d='{data}'/>"
        ));
    }

    /// Drawings of one size, in rows under a heading.
    pub fn grid(heading: &str, parts: Vec<Self>, columns: usize) -> Self {
        let width = parts.first().map_or(300.0, |part| part.width + 24.0);
        let height = parts.iter().map(|part| part.height + HEADING_HEIGHT + 14.0).fold(0.0, f32::max);
        let across = (width * columns.min(parts.len()) as f32 - 24.0).max(text_width(heading, 13.5));
        let mut grid = Self::new(across, height * parts.len().div_ceil(columns) as f32, heading);
        for (at, part) in parts.into_iter().enumerate() {
            let (x, y) =
                (width * (at % columns) as f32, height * (at / columns) as f32 + HEADING_HEIGHT + 6.0);
            grid.markup(format_args!("<g transform='translate({x} {y})'>{}</g>", part.with_heading()));
        }
        grid
    }

    /// Adds lines of text at the foot, each entry after a stroke of its colour, if it has one.
    pub fn legend<'a>(&mut self, entries: impl Iterator<Item = (Option<&'a str>, &'a str)>) {
        let mut x = self.width;
        for (colour, name) in entries {
            let name = fit(name, 11.0, self.width - 24.0);
            let key = if colour.is_some() { 20.0 } else { 0.0 };
            let width = key + text_width(&name, 11.0);
            if x + width > self.width {
                x = 0.0;
                self.height += 18.0;
            }
            let y = self.height - 4.0;
            colour
                .inspect(|colour| self.stroke(&path([(x + 1.0, y - 4.0), (x + 14.0, y - 4.0)]), 3.0, colour));
            self.text((x + key, y), Type::Axis, Anchor::Start, &name);
            x += width + 16.0;
        }
    }

    fn with_heading(mut self) -> String {
        let heading = fit(&self.heading, 13.0, self.width);
        self.text((0.0, -10.0), Type::Heading, Anchor::Start, &heading);
        self.body
    }

    /// A whole SVG file.
    pub fn finish(self) -> String {
        let (width, height, top) = (self.width + 8.0, self.height + HEADING_HEIGHT, -HEADING_HEIGHT);
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='-4 {top} {width} {height}' \
             role='img' aria-label='{}' font-family='Helvetica,Arial,sans-serif' font-size='11' stroke-linecap='round' \
             stroke-linejoin='round'>{}</svg>",
            escape(&self.heading),
            self.with_heading()
        )
    }
}
