//! A model as one of its levels sees it.

use std::sync::OnceLock;

use super::by_level::ByLevel;
use super::factors::Factors;
use super::fitted::Model;
use super::header::{Focus, Header};
use super::level_factors::{LevelFactors, factor, largest_levels};
use crate::corpus::{Census, LevelFinder};
use crate::counts::OneLevel;
use crate::error::{Error, Result, quoted, quoted_list};
use crate::history::Clues;
use crate::math::Matrix;
use crate::read::find_column;
use crate::runtime::Runtime;

impl Model {
    /// The values of the column of [`crate::Input::by`], from the one with most rows, and then any that updates added; none if it was fitted without.
    pub fn levels(&self) -> &[String] {
        &self.header.outline.strata.levels
    }

    /// The model of one level's text alone. It has the same topics and periods, and that level's own words, shares,
    /// changes and story. Its quotes are that level's, out of all the fitted texts.
    pub fn level(&self, name: &str, runtime: &Runtime) -> Result<Self> {
        let one = OneLevel { grid: self.grid(), level: self.find_level(name)? };
        let by_level = self.require_levels()?;
        let all = one.grid.all();
        runtime.install(|| {
            let breadths = self.require_counts()?.breadths(self.vocabulary.len())?;
            let mut counts = one.counts(&by_level.open_counts(one.grid)?, breadths);
            let written_sizes = one.rows(&by_level.sizes, all);
            counts.correction =
                self.correction()?.map(|whole| whole.for_part(&self.written_sizes, &written_sizes));

            let mut model = Self {
                header: self.header_of(one, &written_sizes),
                vocabulary: self.vocabulary.clone(),
                word_counts: self.word_counts.clone(),
                rare_words: self.rare_words.clone(),
                factors: self.factors.of_level(one),
                background: self.background.clone(),
                sizes: counts.statistics.sizes.clone(),
                written_sizes,
                repeats: one.columns(&by_level.repeats, all),
                cells: counts.statistics.cells.clone(),
                counts: None,
                findings: self.findings.clone(),
                by_level: None,
                clues: Clues { replacements: self.clues.replacements.clone(), ..Clues::default() },
                cooccurrence: self.cooccurrence.clone(),
                rows: None,
                keys: self.keys.clone(),
                overall: OnceLock::new(),
                lexicon: OnceLock::new(),
                word_slots: OnceLock::from(counts.statistics.word_slots.clone()),
            };
            model.find_again(&counts, runtime)?;
            model.clues.replacements = model.replacements();
            Ok(model)
        })
    }

    pub(crate) fn require_levels(&self) -> Result<&ByLevel> {
        let problem = match self.header.focus {
            Some(_) => "this is the model of one level; ask the whole model",
            None => "this model was fitted without levels; fit it again with --by",
        };
        self.by_level.as_ref().ok_or_else(|| Error::Unavailable(problem.into()))
    }

    /// In any letter case.
    pub(crate) fn find_level(&self, name: &str) -> Result<usize> {
        self.require_levels()?;
        LevelFinder::new(self.levels()).find(name).ok_or_else(|| {
            Error::Setting(format!(
                "there is no level {}; the levels are {}",
                quoted(name),
                quoted_list(self.levels())
            ))
        })
    }

    /// Whether its levels are the values of a column with this name.
    pub(crate) fn is_by(&self, column: &str) -> bool {
        let own = self.input().by.clone().filter(|_| self.by_level.is_some());
        find_column(&Vec::from_iter(own.map(|name| (name, ()))), column).is_some()
    }

    /// The one level that this model is of, if it is.
    pub(crate) fn focus(&self) -> Option<&str> {
        self.header.focus.and(self.levels().first()).map(String::as_str)
    }

    /// `sizes` are the level's n[t,k].
    fn header_of(&self, one: OneLevel, sizes: &Matrix) -> Header {
        let whole = self.census();
        let mut rows: Vec<u64> =
            one.grid.strata_of(Some(one.level)).map(|number| whole.stratum_rows[number.index()]).collect();
        let mut tokens: Vec<u64> = sizes.row_sums().iter().map(|sum| sum.round() as u64).collect();
        let census = Census {
            documents: rows.iter().sum::<u64>() as usize,
            tokens: tokens.iter().sum(),
            words: whole.words,
            undated_rows: if one.grid.periods() > 0 { rows[one.grid.undated().index()] as usize } else { 0 },
            ..Census::default()
        };
        rows.pop();
        tokens.pop();

        let is_followed = |levels: &LevelFactors| largest_levels(&levels.sizes).contains(&one.level);
        let has_course = self.factors.levels.as_ref().is_some_and(is_followed);
        let mut header = self.header.clone();
        header.focus = Some(Focus { input_rows: whole.documents, has_course });
        header.outline.census = Census { period_documents: rows, period_tokens: tokens, ..census };
        header.outline.strata.levels = vec![self.levels()[one.level].clone()];
        header
    }
}

impl Factors {
    /// With a level's factors multiplied into the others.
    fn of_level(&self, one: OneLevel) -> Self {
        let grid = one.grid.of_one_level();
        let Some(levels) = &self.levels else { return Self { grid, ..self.clone() } };
        let rate = |word: usize, topic: usize| {
            self.base.values(word)[topic] * levels.lasting(word, one.level, topic)
        };
        let alpha = |slot: usize, topic: usize| {
            self.prior.values(slot)[topic] * levels.prior.values(one.level)[topic]
        };

        let courses = one.cells(&levels.courses, grid.dated());
        let mut interaction = self.interaction.plus(&courses);
        interaction.change_rows(
            || (),
            |(), word, cells, factors| {
                for (cell, product) in cells.iter().map(|&cell| cell as usize).zip(factors) {
                    *product = factor(self.interaction.row(word), cell) * factor(courses.row(word), cell);
                }
            },
        );
        Self {
            grid,
            base: Matrix::from_fn(self.words(), grid.topics(), rate),
            period: self.period.clone(),
            interaction,
            scale: one.rows(&levels.scale, grid.all()),
            prior: Matrix::from_fn(grid.all().len(), grid.topics(), alpha),
            levels: None,
        }
    }
}
