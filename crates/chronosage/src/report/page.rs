//! The page, and the data that its script lays out.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::home::strongest;
use super::part::{Part, rounded};
use super::timeline::LASTING_WORDS;
use super::topic::CHANGES_DRAWN;
use super::words::Index;
use super::{passages, svg};
use crate::corpus::thin_periods;
use crate::error::Result;
use crate::evaluate::Evaluation;
use crate::model::{Model, SAFE_ROWS};
use crate::output::FileKind;
use crate::read::Texts;
use crate::runtime::{Runtime, Stage};
use crate::story::{FINDINGS, NOTHING, tell};
use crate::tables::{ChangeRow, Selection};

/// They share one scope. The first reads the data, and the last shows a view.
const SCRIPTS: [&str; 11] = [
    include_str!("page.js"),
    include_str!("script/parts.js"),
    include_str!("script/uses.js"),
    include_str!("script/changes.js"),
    include_str!("script/passages.js"),
    include_str!("script/home.js"),
    include_str!("script/topic.js"),
    include_str!("script/search.js"),
    include_str!("script/periods.js"),
    include_str!("script/levels.js"),
    include_str!("script/navigation.js"),
];

/// What goes into a report besides the model.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The texts that the model was fitted on. With them the report has passages, and so quotes them. Without them it
    /// shows no word from fewer than five rows, and no stop list of the user's own.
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
        let model = if report.texts.is_some() { Cow::Borrowed(self) } else { self.discreet() };
        let quality = self.evaluate(Evaluation::default(), runtime)?;
        let mut parts = runtime.install(|| model.parts(runtime))?;
        let passages =
            report.texts.map(|texts| passages::add(&mut parts, self, texts, runtime)).transpose()?;
        let subject = if self.period_labels().is_empty() { "Topics" } else { "Topics over time" };
        let usual_title = self.focus().map_or(subject.into(), |level| format!("{subject}: {level}"));
        let title = report.title.unwrap_or(&usual_title);
        let is_private = report.texts.is_none() && self.has_private_stop_words();
        let mut info = self.info();
        if is_private {
            info["settings"]["extra_stop_words"] = Value::Null;
        }
        let about = json!({
            "title": title,
            "info": info,
            "isStemmed": self.preparation().stem,
            "command": self.command(report.texts),
            "stopWords": (!is_private).then(|| self.stop_words()),
            "hidden": report.texts.is_none().then_some([self.rare_words.len(), SAFE_ROWS]),
            "passageLimits": passages.map(|most| [most, passages::MOST_IN_A_PLACE]),
            "quality": BTreeMap::from_iter(quality.metrics.iter().map(|row| (row.metric, row.value.map(rounded)))),
            "stability": Vec::from_iter(quality.topics.iter().map(|row| row.stability.map(rounded))),
            "flags": Vec::from_iter(quality.topics.iter().map(|row| &row.flag)),
        });
        crate::tables::extend(&mut parts[0].data, about);
        let packed: String = runtime.install(|| parts.par_iter().map(Part::pack).collect())?;
        let page = include_str!("page.html").replace("/*STYLE*/", include_str!("page.css"));
        let page = page.replace("/*SCRIPT*/", &SCRIPTS.concat()).replace("<!--DATA-->", &packed);
        Ok(page.replacen("/*TITLE*/", &svg::escape(title), 1))
    }

    /// The home part comes first.
    fn parts(&self, runtime: &Runtime) -> Result<Vec<Part>> {
        let step = runtime.step(Stage::Drawing, 0, None);
        let index = Index::new(self);
        let rows = self.changes(Selection::default()).unwrap_or_default();
        let changes: Vec<(usize, &ChangeRow)> =
            self.findings.unexplained().iter().map(|change| change.word).zip(&rows).collect();
        let lasting = self.profiles().top_words(0..self.topic_count(), LASTING_WORDS, None);
        let of_topic = |(topic, lasting): (usize, &Vec<(usize, f32)>)| {
            step.report()?;
            let own: Vec<_> = changes.iter().copied().filter(|change| change.1.topic == topic).collect();
            self.topic_part(topic, lasting, &own, &index)
        };
        let topics: Vec<Part> = lasting.par_iter().enumerate().map(of_topic).collect::<Result<_>>()?;
        let words = self.words_part(topics.iter().flat_map(|part| &part.places));
        let home = self.home_part(&lasting, &changes, &index);
        Ok([home, words, self.periods_part()].into_iter().chain(self.levels_part()?).chain(topics).collect())
    }

    fn home_part(
        &self,
        lasting: &[Vec<(usize, f32)>],
        changes: &[(usize, &ChangeRow)],
        index: &Index,
    ) -> Part {
        let periods = self.periods(None).unwrap_or_default();
        let findings =
            if periods.is_empty() { Vec::new() } else { tell(self, None, &(0..periods.len()), FINDINGS) };
        let (story, places): (Vec<Value>, _) =
            findings.iter().map(|finding| self.finding_data(finding)).unzip();
        let shares = self.topic_shares();
        let topics = lasting
            .par_iter()
            .enumerate()
            .map(|(topic, lasting)| self.topic_data(topic, shares[topic], lasting));
        let each = if self.topic_count() < 6 { *CHANGES_DRAWN.start() } else { 2 };
        let strongest = strongest(changes, each, *CHANGES_DRAWN.end()).into_iter();
        let periods = periods.iter().zip(thin_periods(&self.census().period_tokens));
        let periods = periods.map(|(row, thin)| {
            json!({ "label": row.period, "documents": row.documents, "tokens": row.tokens, "words": row.words, "thin": thin })
        });
        let data = json!({
            "words": Vec::from_iter(self.vocabulary()),
            "periods": Vec::from_iter(periods),
            "ends": self.ends().map(|periods| [periods.start, periods.end.saturating_sub(1)]),
            "story": story,
            "nothing": NOTHING,
            "topics": topics.collect::<Vec<_>>(),
            "strongest": Vec::from_iter(strongest.map(|(word, row)| self.change_data(word, row, true, index))),
        });
        Part { id: "home".into(), data, places }
    }
}
