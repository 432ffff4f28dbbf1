//! Which fits a comparison makes.

use std::fmt;
use std::str::FromStr;

use serde::de::{Error as _, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use crate::error::{Error, Result, quoted};
use crate::model::Ranking;
use crate::settings::{ModelKind, Settings};

/// More than this would run for days, and is surely a typing mistake.
const MAX_FITS: usize = 2000;

/// A kind of model, with its default or its published recipe. It is written `sage` or `sage:paper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The kind.
    pub model: ModelKind,
    /// Whether to fit it as published.
    pub paper: bool,
}

impl FromStr for Candidate {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        let lower = written.trim().to_lowercase();
        let name = lower.strip_suffix(":paper");
        let model = ModelKind::deserialize(name.unwrap_or(&lower).into_deserializer()).map_err(
            |_: serde::de::value::Error| {
                Error::Setting(format!(
                    "{} is not chronosage, sage, lda or naive-bayes, with or without :paper",
                    quoted(written)
                ))
            },
        )?;
        Ok(Self { model, paper: name.is_some() })
    }
}

impl<'de> Deserialize<'de> for Candidate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.model, if self.paper { ":paper" } else { "" })
    }
}

/// What to compare.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Contest {
    /// If empty: ChronoSAGE and SAGE or, without dates, SAGE and LDA.
    pub models: Vec<Candidate>,
    /// The numbers of topics.
    pub topics: Vec<usize>,
    /// Seeds for each, counted up from that of `settings`.
    pub runs: usize,
    /// The ranking for the `common_` figures, which are given if the models' own rankings differ or this is set.
    pub ranking: Option<Ranking>,
    /// What all the fits share.
    pub settings: Settings,
}

impl Default for Contest {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            topics: vec![10, 20, 40],
            runs: 3,
            ranking: None,
            settings: Settings::default(),
        }
    }
}

impl Contest {
    /// Refuses what is impossible whatever the corpus.
    pub fn check(&self) -> Result<()> {
        if !(1..=MAX_FITS).contains(&self.runs.saturating_mul(self.topics.len() * self.models.len().max(1))) {
            return Err(Error::Setting(format!("--runs and -k must ask for between 1 and {MAX_FITS} fits")));
        }
        self.topics.iter().try_for_each(|&topics| {
            self.settings_for(Candidate { model: ModelKind::Sage, paper: false }, topics, 0).check()
        })
    }

    pub(super) fn settings_for(
        &self,
        Candidate { model, paper }: Candidate,
        topics: usize,
        run: usize,
    ) -> Settings {
        let Settings { iterations, sampler, seed, .. } = self.settings;
        let iterations = iterations.filter(|_| model.is_sage());
        let sampler = sampler.filter(|_| model == ModelKind::NaiveBayes);
        Settings {
            model,
            paper,
            topics: Some(topics),
            iterations,
            sampler,
            seed: seed.wrapping_add(run as u64),
            ..self.settings.clone()
        }
    }

    /// The models asked for, and then a timeless twin for each ChronoSAGE that has none; and how many were asked for.
    pub(super) fn candidates(&self, is_dated: bool) -> (Vec<Candidate>, usize) {
        let usual = if is_dated {
            [ModelKind::Chronosage, ModelKind::Sage]
        } else {
            [ModelKind::Sage, ModelKind::Lda]
        };
        let usual = usual.map(|model| Candidate { model, paper: false });
        let asked = if self.models.is_empty() { &usual[..] } else { &self.models };
        let mut all = Vec::new();
        for &candidate in asked {
            add_once(&mut all, Candidate { paper: candidate.paper || self.settings.paper, ..candidate });
        }
        let count = all.len();
        for place in 0..count {
            if all[place].model == ModelKind::Chronosage {
                let twin = Candidate { model: ModelKind::Sage, ..all[place] };
                add_once(&mut all, twin);
            }
        }
        (all, count)
    }
}

fn add_once(all: &mut Vec<Candidate>, candidate: Candidate) {
    if !all.contains(&candidate) {
        all.push(candidate);
    }
}
