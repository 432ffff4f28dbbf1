//! The figures that a user can ask for.

use std::ops::Range;

use super::axes::Size;
use super::charts::PER_THOUSAND;
use super::series::{ABSENT_NOTE, CUT_NOTE, Chart, Line, TURN_NOTE};
use super::svg::{Drawing, PALETTE};
use super::timeline::LASTING_WORDS;
use crate::covariates::LevelShares;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::tables::{ChangeRow, Selection};

const CHANGES_DRAWN: usize = 12;
/// More lines with their bands would hide each other.
const LEVELS_DRAWN: usize = 4;
const COLUMNS: usize = 4;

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
    /// A word's rate in the topics that use it most; several words' in the whole text; or theirs in one topic
    Word,
    /// Each topic's share within the largest levels of --by, or one topic's
    Levels,
    /// How far apart the levels' wording is, in all topics or in one
    Distance,
}

impl Model {
    /// A figure as SVG; see [`crate::save_figure`]. Only [`Figure::Word`] takes `words`. [`Selection::between`] sets the
    /// periods that it shows.
    pub fn plot(&self, figure: Figure, selection: Selection, words: &[impl AsRef<str>]) -> Result<String> {
        selection.topics(self)?;
        if (figure == Figure::Word) == words.is_empty() {
            return Err(Error::Setting("the figure \"word\", and no other, takes --word".into()));
        }
        if figure != Figure::Timeline {
            self.require_dates()?;
        }
        let drawing = match (figure, selection.topic) {
            (Figure::Trends, Some(topic)) => self.overlay(&self.share_chart(topic), selection)?,
            (Figure::Trends, None) => self.all_shares(selection),
            (Figure::Timeline, Some(topic)) => self.timeline_figure(topic, selection)?,
            (Figure::Timeline, None) => {
                return Err(Error::Setting("the timeline is drawn for one topic; give --topic".into()));
            }
            (Figure::Changes, _) => self.changes_figure(selection)?,
            (Figure::Periods, _) => self.documents_chart(self.shown(selection)),
            (Figure::Word, _) => self.overlay(&self.words_chart(words, selection)?, selection)?,
            (Figure::Levels, _) => self.levels_figure(selection)?,
            (Figure::Distance, topic) => {
                let all: [&str; 0] = [];
                let rows = if topic.is_some() {
                    self.distance(&all, selection)
                } else {
                    self.overall_distance(&all)
                }?;
                let subject = topic.map_or("all topics".into(), |topic| self.title(topic));
                self.overlay(&self.distance_chart(&subject, &rows), selection)?
            }
        };
        Ok(drawing.of_level(self.focus()).finish())
    }

    /// The same for some topics, in place of the one that `selection` has. Only [`Figure::Trends`] takes several, and
    /// draws them in one chart.
    pub fn plot_topics(
        &self,
        figure: Figure,
        topics: &[usize],
        mut selection: Selection,
        words: &[impl AsRef<str>],
    ) -> Result<String> {
        if topics.len() < 2 {
            selection.topic = topics.first().copied();
            return self.plot(figure, selection, words);
        }
        if figure != Figure::Trends || !words.is_empty() {
            return Err(Error::Setting("only the figure \"trends\" takes several topics".into()));
        }
        self.require_dates()?;
        topics.iter().try_for_each(|&topic| Selection::topic(topic).topics(self).map(drop))?;
        let lines = topics.iter().map(|&topic| self.share_line(topic)).collect();
        let chart = Chart {
            heading: "Share of the text, with 95% intervals".into(),
            unit: "%",
            lines,
            ..Chart::default()
        };
        Ok(self.overlay(&chart, selection)?.of_level(self.focus()).finish())
    }

    fn shown(&self, selection: Selection) -> Range<usize> {
        selection.span().unwrap_or(0..self.grid().periods())
    }

    fn overlay(&self, chart: &Chart, selection: Selection) -> Result<Drawing> {
        if chart.lines.len() > PALETTE.len() {
            return Err(Error::Setting(format!("a chart holds at most {} topics or words", PALETTE.len())));
        }
        Ok(chart.draw(self.period_labels(), self.shown(selection), Size::Large))
    }

    /// A topic's chart as one of many.
    fn small_chart(&self, topic: usize, chart: Chart, selection: Selection) -> Drawing {
        let chart = Chart { heading: format!("{topic}  {}", self.name(topic)), ..chart };
        chart.draw(self.period_labels(), self.shown(selection), Size::Small)
    }

    fn all_shares(&self, selection: Selection) -> Drawing {
        let draw = |topic: usize| self.small_chart(topic, self.share_chart(topic), selection);
        let charts = (0..self.topic_count()).take(selection.top.unwrap_or(usize::MAX)).map(draw).collect();
        let mut grid =
            Drawing::grid("Each topic's share of the text, with its 95% interval", charts, COLUMNS);
        grid.legend([TURN_NOTE, ABSENT_NOTE, CUT_NOTE].into_iter().map(|note| (None, note)));
        grid
    }

    fn levels_figure(&self, selection: Selection) -> Result<Drawing> {
        let shares = LevelShares::of_model(self)?;
        let levels = 0..selection.top.unwrap_or(LEVELS_DRAWN).min(shares.names.len()).min(PALETTE.len());
        if let Some(topic) = selection.topic {
            return self.overlay(&self.levels_chart(&shares, topic, levels), selection);
        }
        let draw = |topic: usize| {
            self.small_chart(topic, self.levels_chart(&shares, topic, levels.clone()), selection)
        };
        let charts = (0..self.topic_count()).map(draw).collect();
        let mut grid =
            Drawing::grid("Each topic's share of each level's text, with its 95% interval", charts, COLUMNS);
        grid.legend(
            PALETTE.into_iter().zip(&shares.names[levels]).map(|(colour, name)| (Some(colour), &name[..])),
        );
        Ok(grid)
    }

    fn changes_figure(&self, selection: Selection) -> Result<Drawing> {
        let changes = self.changes(selection.with_top(selection.top.or(Some(CHANGES_DRAWN))))?;
        let draw = |change: &ChangeRow| {
            let chart =
                self.change_chart(change, &self.word(&[change.word], Selection::topic(change.topic))?);
            Ok(chart.draw(self.period_labels(), self.shown(selection), Size::Small))
        };
        let charts: Vec<_> =
            changes.iter().filter(|change| change.explained_by.is_none()).map(draw).collect::<Result<_>>()?;
        if charts.is_empty() {
            return Ok(Drawing::grid("No word changed", charts, COLUMNS));
        }
        let mut grid = Drawing::grid("Words whose rate within a topic changed", charts, COLUMNS);
        grid.legend(
            ["Rates are smoothed", "Dot: the peak", "Dashes: the onset", ABSENT_NOTE]
                .into_iter()
                .map(|note| (None, note)),
        );
        Ok(grid)
    }

    fn words_chart(&self, typed: &[impl AsRef<str>], selection: Selection) -> Result<Chart> {
        let words: Vec<usize> =
            typed.iter().map(|word| self.find_word(word.as_ref())).collect::<Result<_>>()?;
        let chart = |heading: String, lines: Vec<Line>| Chart {
            heading,
            unit: PER_THOUSAND,
            lines,
            ..Chart::default()
        };
        let mut topics = self.main_topics(words[0], selection.topics(self)?, None, selection.top);
        topics.truncate(PALETTE.len());
        let name = |word: usize| self.vocabulary.get(word);
        Ok(match (&words[..], &topics[..]) {
            (&[word], &[topic]) => {
                let heading =
                    format!("“{}” in {}; smoothed, with 95% intervals", name(word), self.title(topic));
                let line = self.rate_line(name(word).into(), &self.word_rows(word, topic), true);
                Chart { absent: self.absences(topic), ..chart(heading, vec![line]) }
            }
            (&[word], _) => {
                let line =
                    |&topic: &usize| self.rate_line(self.title(topic), &self.word_rows(word, topic), false);
                chart(
                    format!("“{}” in its main topics; smoothed", name(word)),
                    topics.iter().map(line).collect(),
                )
            }
            (_, &[topic]) if selection.topic.is_some() => {
                let line =
                    |&word: &usize| self.rate_line(name(word).into(), &self.word_rows(word, topic), false);
                let heading = format!("Words in {}; smoothed", self.title(topic));
                Chart { absent: self.absences(topic), ..chart(heading, words.iter().map(line).collect()) }
            }
            _ => {
                let lines = words.iter().map(|&word| self.counted_line(&[word], None)).collect();
                chart("Words in the whole text, as counted".into(), lines)
            }
        })
    }

    fn timeline_figure(&self, topic: usize, selection: Selection) -> Result<Drawing> {
        let labels = &self.period_labels()[self.shown(selection)];
        let mut rows = if labels.is_empty() { Vec::new() } else { self.timeline(selection)? };
        let shown: foldhash::HashSet<&str> = labels.iter().map(String::as_str).collect();
        rows.retain(|row| shown.contains(row.period));
        let lasting = self.profiles().top_words(topic..topic + 1, LASTING_WORDS, None);
        Ok(self.draw_timeline(topic, &lasting[0], &rows))
    }
}
