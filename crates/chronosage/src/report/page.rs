//! The page, and the data that its script lays out.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::figures::LASTING_WORDS;
use super::passages;
use super::series::Size;
use super::svg::{self, short};
use crate::corpus::thin_periods;
use crate::error::Result;
use crate::evaluate::Evaluation;
use crate::findings::Change;
use crate::math::best;
use crate::model::Model;
use crate::output::FileKind;
use crate::quotes::Place;
use crate::read::Texts;
use crate::runtime::{Runtime, Stage};
use crate::tables::Selection;

/// Changes drawn for a topic: fewer, as topics and periods multiply.
const CHANGES_DRAWN: std::ops::RangeInclusive<usize> = 3..=12;
const CHART_POINTS: usize = 200_000;
/// Numbers spent on the words that can be searched for but are in no list.
const SEARCH_NUMBERS: usize = 200_000;

/// What goes into a report besides the model.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The texts that the model was fitted on. With them the report has passages, and so quotes them.
    pub texts: Option<Texts<'a>>,
    /// The page's heading.
    pub title: Option<&'a str>,
}

impl Model {
    /// Writes the report.
    pub fn save_report(&self, path: impl AsRef<Path>, report: Report, runtime: &Runtime) -> Result<()> {
        FileKind::Report.check(path.as_ref(), &report.texts.map_or_default(Texts::sources))?;
        FileKind::Report.save(path.as_ref(), &self.report(report, runtime)?)
    }

    /// The report: a page that needs no other file and no network.
    pub fn report(&self, report: Report, runtime: &Runtime) -> Result<String> {
        let step = runtime.step(Stage::Drawing, 0, None);
        let shares = self.topic_shares();
        let view = |(topic, lasting): (usize, Vec<(usize, f32)>)| {
            step.report().and_then(|()| self.topic_view(topic, shares[topic] as f32, &lasting))
        };
        let lasting = self.profiles().top_words(0..self.topic_count(), LASTING_WORDS, None);
        let views: Vec<_> = runtime.install(|| lasting.into_par_iter().enumerate().map(view).collect())?;
        let (topics, places): (Vec<Value>, Vec<Vec<Place>>) = views.into_iter().unzip();
        let places = places.concat();
        let budget = 2_000_000 + 30_000 * self.topic_count();
        let passages =
            report.texts.map(|texts| passages::find(self, texts, &places, budget, runtime)).transpose()?;

        let quality = self.evaluate(Evaluation::default(), runtime)?;
        let census = self.census();
        let periods =
            self.periods(None).unwrap_or_default().into_iter().zip(thin_periods(&census.period_tokens));
        let period = |(row, thin): (crate::tables::PeriodRow, bool)| json!({ "label": row.period, "documents": row.documents, "tokens": row.tokens, "words": row.words, "thin": thin });
        let title = report.title.unwrap_or(if self.period_labels().is_empty() {
            "Topics"
        } else {
            "Topics over time"
        });
        let data = json!({
            "title": title,
            "info": self.info(),
            "command": self.command(&report.texts.map(Texts::file_names).unwrap_or_default()),
            "stopWords": self.stop_words(),
            "quality": quality.metrics.iter().map(|row| (row.metric, row.value.map(short))).collect::<BTreeMap<_, _>>(),
            "flags": quality.topics.iter().map(|row| &row.flag).collect::<Vec<_>>(),
            "periods": periods.map(period).collect::<Vec<_>>(),
            "documentsChart": (!self.period_labels().is_empty()).then(|| self.documents_chart().finish()),
            "strongest": self.strongest_changes(),
            "topics": topics,
            "words": self.vocabulary().collect::<Vec<_>>(),
            "uses": self.uses(&places),
            "passages": passages,
        });
        // With no `<` in it, the data cannot end its element.
        let data = data.to_string().replace('<', "\\u003c");
        let parts = [("STYLE", include_str!("page.css")), ("SCRIPT", include_str!("page.js"))];
        let page = parts.iter().fold(include_str!("page.html").to_owned(), |page, (name, part)| {
            page.replace(&format!("/*{name}*/"), part)
        });
        let (start, end) = page.split_once("/*DATA*/").expect("the page has a place for the data");
        Ok([&start.replacen("/*TITLE*/", &svg::escape(title), 1), &data, end].concat())
    }

    /// A topic's part of the data, and the places that its links lead to.
    fn topic_view(&self, topic: usize, size: f32, lasting: &[(usize, f32)]) -> Result<(Value, Vec<Place>)> {
        let periods = self.period_labels().len();
        let mut places: Vec<Place> =
            lasting.iter().map(|entry| Some(entry.0)).chain([None]).map(|word| (topic, None, word)).collect();
        let weights: Vec<_> =
            self.lasting_words(lasting).into_iter().map(|(word, weight)| (word, short(weight))).collect();
        let mut view = json!({ "name": self.name(topic), "size": short(size), "lasting": weights });
        if periods == 0 {
            return Ok((view, places));
        }
        let lists: Vec<_> = (0..periods).map(|slot| self.marking_words(topic, slot, None)).collect();
        for (slot, list) in lists.iter().enumerate() {
            places.extend(
                list.iter().map(|entry| Some(entry.0)).chain([None]).map(|word| (topic, Some(slot), word)),
            );
        }
        let changes: Vec<&Change> =
            self.findings.unexplained().iter().filter(|change| change.topic == topic).collect();
        let drawn = (CHART_POINTS / (periods * self.topic_count()))
            .clamp(*CHANGES_DRAWN.start(), *CHANGES_DRAWN.end());
        places.extend(changes.iter().take(drawn).map(|change| (topic, Some(change.peak), Some(change.word))));
        places.sort_unstable();
        places.dedup();
        let trends = self.trends(Selection::topic(topic))?;
        let ends = |end: fn(&crate::tables::TrendRow) -> Option<f32>| {
            trends.iter().map(|row| end(row).map(short)).collect::<Vec<_>>()
        };
        let (rise, peak) = self.course(topic);
        crate::tables::extend(
            &mut view,
            json!({
                "share": ends(|row| row.share),
                "low": ends(|row| row.low),
                "high": ends(|row| row.high),
                "rise": short(rise),
                "peak": peak,
                "spark": self.share_chart(topic, Size::Small).finish(),
                "chart": self.share_chart(topic, Size::Large).finish(),
                "figure": self.draw_timeline(topic, lasting, &self.timeline(Selection::topic(topic))?).finish(),
                "lists": lists.iter().map(|list| list.iter().map(|entry| entry.0).collect::<Vec<_>>()).collect::<Vec<_>>(),
                "marks": lists.iter().map(|list| list.first().map_or(0.0, |first| short(first.1))).collect::<Vec<_>>(),
                "changes": changes.iter().enumerate().map(|(rank, change)| self.change_view(change, rank < drawn)).collect::<Vec<_>>(),
            }),
        );
        Ok((view, places))
    }

    /// The share in the last quarter of the text less that in the first, and the period of the surest high share.
    fn course(&self, topic: usize) -> (f32, usize) {
        let tokens = &self.census().period_tokens;
        let all: u64 = tokens.iter().sum();
        let share = |periods: &mut dyn Iterator<Item = usize>| {
            let mut count = 0.0;
            let mut total = 0;
            for period in periods {
                if 4 * total < all {
                    count += self.findings.shares.share.values(self.slot(period).index())[topic]
                        * tokens[period] as f32;
                    total += tokens[period];
                }
            }
            count / total.max(1) as f32
        };
        let lows =
            self.grid().series(None).indexes().map(|slot| self.findings.shares.low.values(slot)[topic]);
        let peak = best(lows.enumerate(), 1)[0].0;
        (share(&mut (0..tokens.len()).rev()) - share(&mut (0..tokens.len())), peak)
    }

    /// Word, peak, direction, size, evidence and count; and if it is drawn, its chart and its rates.
    fn change_view(&self, change: &Change, is_drawn: bool) -> Value {
        let Change { word, peak, size, evidence, count, .. } = *change;
        let mut view =
            json!([word, peak, change.direction, short(size), short(evidence), count.round() as u64]);
        if let Some(view) = view.as_array_mut().filter(|_| is_drawn) {
            let rows = self.word_rows(word, change.topic);
            view.extend([
                json!(self.change_chart(change).finish()),
                json!(rows.iter().map(|row| row.rate.map(|rate| short(1e3 * rate))).collect::<Vec<_>>()),
            ]);
        }
        view
    }

    /// Topics and ranks of the strongest changes: no word twice, and at most two of a topic while others wait.
    fn strongest_changes(&self) -> Vec<(usize, usize)> {
        let mut seen = vec![0; self.topic_count()];
        let mut words = foldhash::HashSet::default();
        let most = if self.topic_count() < 6 { *CHANGES_DRAWN.start() } else { 2 };
        let ranked = self.findings.unexplained().iter().filter_map(|change| {
            seen[change.topic] += 1;
            let rank = seen[change.topic] - 1;
            (rank < most && words.insert(change.word)).then_some((change.topic, rank))
        });
        ranked.take(*CHANGES_DRAWN.end()).collect()
    }

    /// For each word and each of its main topics: the topic, the count, and then the counts by period, in which −n
    /// stands for n zeros. The periods are there for listed words, and for as many common ones as fit.
    fn uses(&self, places: &[Place]) -> Vec<Vec<Vec<i64>>> {
        let periods = self.grid().series(None);
        let mut listed = vec![Vec::new(); self.factors.words()];
        places
            .iter()
            .for_each(|&(topic, _, word)| word.into_iter().for_each(|word| listed[word].push(topic)));
        let mut left = SEARCH_NUMBERS;
        let mut of_word = |word: usize| {
            let listed = &listed[word];
            let counts = self.word_topics(word);
            let least = (0.15 * self.word_counts[word] as f32).max(1.5);
            let main = counts
                .iter()
                .copied()
                .enumerate()
                .filter(|(topic, count)| *count >= least || listed.contains(topic));
            let series = |(topic, count): (usize, f32)| {
                let mut numbers = vec![topic as i64, count.round() as i64];
                if !periods.is_empty() && (left > 0 || listed.contains(&topic)) {
                    let by_period: Vec<i64> =
                        periods.iter().map(|slot| self.count(slot, topic, word).round() as i64).collect();
                    let runs = by_period.chunk_by(|&a, &b| a == 0 && b == 0);
                    numbers.extend(runs.map(|run| if run.len() > 1 { -(run.len() as i64) } else { run[0] }));
                    left = left.saturating_sub(numbers.len());
                }
                numbers
            };
            best(main, usize::MAX).into_iter().map(series).collect()
        };
        let mut uses = vec![Vec::new(); listed.len()];
        for word in self.by_frequency(0..listed.len()) {
            uses[word] = of_word(word);
        }
        uses
    }
}
