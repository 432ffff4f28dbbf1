//! A model's figures, the same in the report and as files.

use super::series::{Chart, Point, Size};
use super::svg::{ACCENT, Anchor, Drawing, SECOND, Type, escape, fit, path, text_width};
use crate::corpus::thin_periods;
use crate::error::{Error, Result};
use crate::findings::Change;
use crate::model::Model;
use crate::tables::{Selection, WordRow};

pub const LASTING_WORDS: usize = 15;
const CHANGES_DRAWN: usize = 12;

/// What to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Figure {
    /// Each topic's share over time, or one topic's
    #[default]
    Trends,
    /// One topic's lasting words, and its words period by period
    Timeline,
    /// The strongest changes, in all topics or in one
    Changes,
    /// Documents in each period
    Periods,
    /// A word's rate in the topics that use it most, or in one
    Word,
}

impl Model {
    /// A figure as an SVG file. Only [`Figure::Word`] takes `words`.
    pub fn plot(&self, figure: Figure, selection: Selection, words: &[impl AsRef<str>]) -> Result<String> {
        let topics = selection.topics(self)?;
        if (figure == Figure::Word) == words.is_empty() {
            return Err(Error::Setting("the figure \"word\", and no other, takes --word".into()));
        }
        if figure != Figure::Timeline {
            self.require_dates()?;
        }
        let drawing = match (figure, selection.topic) {
            (Figure::Trends, Some(topic)) => self.share_chart(topic, Size::Large),
            (Figure::Trends, None) => {
                let charts = topics
                    .take(selection.top.unwrap_or(usize::MAX))
                    .map(|topic| self.share_chart(topic, Size::Small));
                Drawing::grid("Each topic's share of the text, with its 95% interval", charts.collect(), 4)
            }
            (Figure::Timeline, Some(topic)) => self.timeline_figure(topic, selection.top)?,
            (Figure::Timeline, None) => {
                return Err(Error::Setting("the timeline is drawn for one topic; give --topic".into()));
            }
            (Figure::Changes, _) => {
                let chosen =
                    self.findings.unexplained().iter().filter(|change| topics.contains(&change.topic));
                let charts: Vec<_> = chosen
                    .take(selection.top.unwrap_or(CHANGES_DRAWN))
                    .map(|change| self.change_chart(change))
                    .collect();
                Drawing::grid(
                    if charts.is_empty() {
                        "No word changed"
                    } else {
                        "Words whose rate within a topic changed"
                    },
                    charts,
                    4,
                )
            }
            (Figure::Periods, _) => self.documents_chart(),
            (Figure::Word, _) => {
                let rows = self.word(words, selection)?;
                let pairs: Vec<_> = rows.iter().step_by(self.period_labels().len()).collect();
                let size = if pairs.len() == 1 { Size::Large } else { Size::Small };
                let draw = |row: &&crate::tables::WordRow| {
                    let heading = format!("“{}” in {}", row.word, self.title(row.topic));
                    Ok(self.rate_chart(&heading, self.find_word(row.word)?, row.topic, size, true).drawing)
                };
                Drawing::grid(
                    "Rates within a topic, with 95% intervals",
                    pairs.iter().map(draw).collect::<Result<_>>()?,
                    3,
                )
            }
        };
        Ok(drawing.finish())
    }

    fn title(&self, topic: usize) -> String {
        format!("topic {topic}: {}", self.name(topic))
    }

    pub(super) fn share_chart(&self, topic: usize, size: Size) -> Drawing {
        let rows = self.trends(Selection::topic(topic)).unwrap_or_default();
        let thin = thin_periods(&self.census().period_tokens);
        let point = |(row, is_thin): (&crate::tables::TrendRow, bool)| {
            // A narrow interval is never too thin to show.
            let is_thin = is_thin && row.high? > 1.6 * row.low?;
            Some(Point { value: 100.0 * row.share?, low: 100.0 * row.low?, high: 100.0 * row.high?, is_thin })
        };
        let heading = match size {
            Size::Small => format!("{topic}  {}", self.name(topic)),
            Size::Large => format!("Share of the text in {}", self.title(topic)),
        };
        Chart::line(
            &heading,
            self.period_labels(),
            size,
            &rows.iter().zip(thin).map(point).collect::<Vec<_>>(),
            "%",
        )
        .drawing
    }

    fn rate_chart(&self, heading: &str, word: usize, topic: usize, size: Size, has_band: bool) -> Chart<'_> {
        let sizes: Vec<u64> =
            self.grid().series(None).iter().map(|slot| self.size(slot, topic).ceil() as u64).collect();
        let point = |(row, is_thin): (WordRow, bool)| {
            // A period with many uses is never too thin to show.
            let is_thin = is_thin && row.count < 5.0;
            let [low, high] = if has_band { [row.low?, row.high?] } else { [0.0, row.rate?] };
            Some(Point { value: 1e3 * row.rate?, low: 1e3 * low, high: 1e3 * high, is_thin })
        };
        let points: Vec<_> =
            self.word_rows(word, topic).into_iter().zip(thin_periods(&sizes)).map(point).collect();
        Chart::line(heading, self.period_labels(), size, &points, " per 1,000 words")
    }

    pub(super) fn change_chart(&self, change: &Change) -> Drawing {
        let Change { topic, word, peak, .. } = *change;
        let heading = format!("{}: {} in topic {topic}", self.vocabulary.get(word), change.direction);
        // The evidence is in the whole curve, and single periods' intervals would only drown it.
        let mut chart = self.rate_chart(&heading, word, topic, Size::Small, false);
        chart.dot(peak, 1e3 * self.word_rows(word, topic)[peak].rate.unwrap_or(0.0));
        chart.drawing
    }

    pub(super) fn documents_chart(&self) -> Drawing {
        let census = self.census();
        let heading = "Documents in each period; a dot marks a thin one";
        Chart::bars(
            heading,
            self.period_labels(),
            &census.period_documents,
            &thin_periods(&census.period_tokens),
            " documents",
        )
        .drawing
    }

    /// A topic's lasting words, each with a weight from 0 to 1.
    pub(super) fn lasting_words(&self, scores: &[(usize, f32)]) -> Vec<(usize, f32)> {
        let most = scores.first().map_or(1.0, |first| first.1);
        let least = scores.last().map_or(0.0, |last| last.1);
        let weight =
            |score: f32| (score.sqrt() - 0.8 * least.sqrt()) / (most.sqrt() - 0.8 * least.sqrt()).max(1e-9);
        scores.iter().map(|&(word, score)| (word, weight(score).clamp(0.0, 1.0))).collect()
    }

    fn timeline_figure(&self, topic: usize, top: Option<usize>) -> Result<Drawing> {
        let rows = if self.period_labels().is_empty() {
            Vec::new()
        } else {
            self.timeline(Selection::topic(topic).with_top(top))?
        };
        Ok(self.draw_timeline(
            topic,
            &self.profiles().top_words(topic..topic + 1, LASTING_WORDS, None)[0],
            &rows,
        ))
    }

    /// The paper's Fig. 2.
    pub(super) fn draw_timeline(
        &self,
        topic: usize,
        lasting: &[(usize, f32)],
        rows: &[crate::tables::TimelineRow],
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
            let mut words: Vec<&str> = list.iter().map(|row| row.word).collect();
            while words.len() > 1 && text_width(&words.join(", "), 12.0) > WIDTH - margin - 26.0 {
                words.pop();
            }
            drawing.text((margin + 26.0, y), Type::Body, Anchor::Start, &words.join(", "));
        }
        drawing.height = y + 12.0;
        drawing
    }
}
