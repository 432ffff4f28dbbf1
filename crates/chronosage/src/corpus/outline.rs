//! What a corpus and the model fitted to it both know, and the same in a few lines for a person.

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::census::Census;
use super::keywords::{self, KeywordTopic};
use super::periods::Period;
use super::preparation::Preparation;
use super::strata::Strata;
use crate::error::quoted;
use crate::read::{Dates, Input, Needs};
use crate::strings::thousands;
use crate::text::Pipeline;

/// A period is thin with less than one part in this many of a typical one's tokens.
const THIN: u64 = 20;
const LABELS_SHOWN: usize = 6;
const LEFT_OUT: &str = "links, copyright lines, stand-ins for a missing text and the like";

/// How texts were read, and what they held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub input: Input,
    /// As given, with every default filled in.
    pub preparation: Preparation,
    pub pipeline: Pipeline,
    #[serde(flatten)]
    pub strata: Strata,
    pub census: Census,
    /// What its groups were found from, if they were not named.
    #[serde(default)]
    pub grouped_by: Option<Basis>,
    /// The first topics, if there was a codebook.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<KeywordTopic>,
    /// The options that named a file beside the texts. Their paths are not kept.
    #[serde(default)]
    pub file_options: Vec<String>,
    /// The updates since the fit, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additions: Vec<Addition>,
    /// After an update: the periods with rows that cannot be known again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unkeyed_periods: Vec<String>,
}

/// Text that an update added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Addition {
    /// The rows that were not new.
    pub seen: usize,
    /// The first of the topics, and of the words, that came with it.
    pub first_topic: usize,
    pub first_word: usize,
    /// The most rows of the earlier text that can have had one of those words, too few at a time to be kept.
    pub missed: u64,
}

/// Which periods have some tokens, but few beside the period that a typical token is in.
pub fn thin_periods(tokens: &[u64]) -> Vec<bool> {
    let mut rising = tokens.to_vec();
    rising.sort_unstable();
    let mut left = tokens.iter().copied().fold(0, u64::saturating_add) / 2;
    let passes_half = |&count: &u64| left.checked_sub(count).map(|rest| left = rest).is_none();
    let typical = rising.into_iter().find(passes_half).unwrap_or(0);
    tokens.iter().map(|&count| count > 0 && count < typical / THIN).collect()
}

impl Outline {
    /// What is wanted of new text.
    pub fn needs(&self) -> Needs<'_> {
        let periods = &self.strata.periods;
        let dates = if periods.is_empty() { Dates::Ignored } else { Dates::Wanted };
        Needs {
            like: Some(&self.input),
            levels: !self.strata.levels.is_empty(),
            dates_are_labels: periods.unit == Period::Label,
            ..Needs::new(dates)
        }
    }

    /// The column that its groups came from.
    pub fn group_column(&self) -> Option<&String> {
        match &self.grouped_by {
            Some(Basis::Column(name)) => Some(name),
            Some(_) => None,
            None => self.input.group.as_ref().filter(|_| self.census.groups > 0),
        }
    }

    /// The most uses of a word that went uncounted before it entered the vocabulary.
    pub fn missed(&self, word: usize) -> f32 {
        let earlier = self.additions.partition_point(|addition| addition.first_word <= word);
        self.additions[..earlier].last().map_or(0.0, |addition| addition.missed as f32)
    }

    pub fn is_notable(&self) -> bool {
        let Census { empty_rows, undated_rows, addresses, notices, copies, rows_without_level, .. } =
            &self.census;
        let is_mixed = self.preparation.language.is_some_and(|language| language.each().count() > 1);
        let has_asides = [empty_rows, undated_rows, addresses, notices, copies, rows_without_level]
            .iter()
            .any(|&&count| count > 0);
        let has_faults =
            self.keywords.iter().flat_map(|topic| &topic.keywords).any(|keyword| keyword.fault.is_some());
        has_asides || has_faults || is_mixed || self.grouped_by.is_some()
    }

    fn describe_rows(&self, seen: usize) -> String {
        let census = &self.census;
        let asides = [
            (seen, "seen before"),
            (census.passages, "passages"),
            (census.groups, "groups"),
            (census.copies, if census.copies == 1 { "copy" } else { "copies" }),
            (census.labelled_rows, "labelled"),
            (census.empty_rows, "with no usable word"),
            (census.undated_rows, "with no date"),
            (census.unreadable_dates, "of them unreadable"),
            (census.stray_dates, "of them stray"),
            (census.rows_out_of_range - seen, "outside --since and --until"),
        ];
        format!("Rows:     {}{}", thousands(census.documents as u64), counted(&asides))
    }

    /// For texts that are added to `earlier` ones.
    pub fn lines_after(&self, earlier: &Self) -> Vec<String> {
        let mut lines = vec![self.describe_rows(self.additions.last().map_or(0, |addition| addition.seen))];
        let labels = &self.strata.periods.labels;
        let old: foldhash::HashSet<&String> = earlier.strata.periods.labels.iter().collect();
        let new = self.periods_where("new", |period| !old.contains(&labels[period]));
        let grown = self.periods_where("added to", |period| {
            old.contains(&labels[period]) && self.census.period_documents[period] > 0
        });
        lines.extend(
            (!labels.is_empty())
                .then(|| format!("Periods:  {} by {}{new}{grown}", labels.len(), self.strata.periods.unit)),
        );
        let levels = &self.strata.levels[earlier.strata.levels.len()..];
        lines.extend(
            (!levels.is_empty()).then(|| format!("Levels:   {} new ({})", levels.len(), listed(levels))),
        );
        lines
    }

    pub fn lines(&self, classes: &[String]) -> Vec<String> {
        let census = &self.census;
        let mut lines = vec![self.describe_rows(0)];
        lines.push(format!(
            "Words:    {} tokens of {} distinct words",
            thousands(census.tokens),
            thousands(census.words as u64)
        ));
        let left_out = counted(&[
            (census.addresses, if census.addresses == 1 { "address" } else { "addresses" }),
            (census.notices, if census.notices == 1 { "notice" } else { "notices" }),
        ]);
        lines.extend(left_out.strip_prefix("; ").map(|counts| format!("Left out: {counts} ({LEFT_OUT})")));
        if !classes.is_empty() {
            lines.push(format!("Classes:  {} ({})", classes.len(), listed(classes)));
        }
        lines.extend(self.describe_language());
        lines.extend(keywords::describe(&self.keywords, self.preparation.min_docs.unwrap_or(1)));
        lines.extend(self.describe_periods());
        lines.extend(self.describe_levels());
        lines.extend(self.describe_groups());
        lines
    }

    fn describe_levels(&self) -> Option<String> {
        let levels = &self.strata.levels;
        let column = quoted(self.input.by.as_ref().filter(|_| !levels.is_empty())?);
        let missing = counted(&[(self.census.rows_without_level, "with none, which get no level's effects")]);
        Some(format!(
            "Levels:   {} of {column} ({}){missing}",
            thousands(levels.len() as u64),
            listed(levels)
        ))
    }

    fn describe_groups(&self) -> Option<String> {
        let rows = match self.grouped_by.as_ref()? {
            Basis::Column(name) => format!("rows with the same {}", quoted(name)),
            Basis::Dates => "rows with the same date".into(),
            Basis::Order => "runs of neighbouring rows with the same date".into(),
        };
        Some(format!("Groups:   {rows} are alike, and count as one source; --group changes this"))
    }

    fn describe_periods(&self) -> Option<String> {
        let periods = &self.strata.periods;
        let first = periods.labels.first()?;
        let last = periods.labels.last()?;
        let is_thin = thin_periods(&self.census.period_tokens);
        let thin = self.periods_where("thin", |period| is_thin[period]);
        let empty = self.periods_where("empty", |period| self.census.period_tokens[period] == 0);
        Some(format!("Periods:  {} by {}, {first} to {last}{empty}{thin}", periods.len(), periods.unit))
    }

    fn periods_where(&self, what: &str, chosen: impl Fn(usize) -> bool) -> String {
        let all = self.strata.periods.labels.iter().enumerate();
        let labels: Vec<&String> = all.filter(|entry| chosen(entry.0)).map(|entry| entry.1).collect();
        if labels.is_empty() {
            String::new()
        } else {
            format!("; {} {what} ({})", labels.len(), listed(&labels))
        }
    }

    fn describe_language(&self) -> Option<String> {
        let pipeline = &self.pipeline;
        let language = match self.preparation.language {
            Some(language) => language.to_string(),
            None if self.preparation.tokenized => return None,
            None => "not identified; --language names it".into(),
        };
        let stemmed = if pipeline.stemmer.is_some() { ", stemmed" } else { "" };
        let phrases = match pipeline.phrases.iter().map(Vec::len).sum() {
            0usize => String::new(),
            count => format!(", {} phrases", thousands(count as u64)),
        };
        Some(format!("Language: {language} ({} stop words{stemmed}{phrases})", pipeline.stop_words.len()))
    }
}

/// "; 3 of this; 5 of that", without the counts that are zero.
fn counted(counts: &[(usize, &str)]) -> String {
    let present = counts.iter().filter(|entry| entry.0 > 0);
    present.map(|&(count, what)| format!("; {} {what}", thousands(count as u64))).collect()
}

fn listed(labels: &[impl AsRef<str>]) -> String {
    let shown: Vec<&str> = labels.iter().take(LABELS_SHOWN).map(AsRef::as_ref).collect();
    shown.join(", ") + if labels.len() > LABELS_SHOWN { ", …" } else { "" }
}
