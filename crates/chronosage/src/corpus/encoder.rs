//! New text in a model's words and periods, a batch of rows at a time.

use std::collections::VecDeque;

use super::chunk::Chunk;
use super::dating::DateColumn;
use super::levels::{LevelFinder, Levels, Unplaced};
use super::lexicon::Lexicon;
use super::periods::Period;
use super::preparation::Preparation;
use super::row_keys::{row_key, text_hashes};
use super::strata::{Slot, Strata, Stratum};
use super::unfamiliar::{Coverage, Outside};
use crate::conveyor::{self, PerThread};
use crate::error::Result;
use crate::read::date::{Days, Written};
use crate::read::{Batch, DateForm, Dates, Needs, Texts};
use crate::runtime::{Runtime, Stage};

/// Consecutive rows of new text.
pub struct Encoded {
    pub rows: Batch,
    /// Each row's slot.
    pub slots: Vec<Slot>,
    pub days: Vec<Option<Days>>,
    pub levels: Levels,
    /// By passage. Unless the model splits its texts, each row is one passage.
    pub words: Chunk,
    /// Each passage's row in this batch.
    pub sources: Vec<u32>,
    pub coverage: Coverage,
}

/// Each row's slot, unless it is left out, and its date.
type Placed = Vec<(Option<Slot>, Option<Days>)>;

impl Encoded {
    /// What each row is known again by. `by` names the column of levels.
    pub fn keys(&self, strata: &Strata, by: Option<&str>) -> Vec<u64> {
        let levels = self.rows.other(by);
        let key = |(row, text): (usize, u64)| {
            let level = levels.map_or("", |cells| cells.get(row));
            row_key(text, self.days[row], self.slots[row], level, strata)
        };
        text_hashes(&self.rows.texts).into_iter().enumerate().map(key).collect()
    }

    pub fn stratum(&self, row: usize) -> Stratum {
        Stratum { slot: self.slots[row], level: self.levels.get(row) }
    }
}

/// What new text is measured against.
#[derive(Clone, Copy)]
pub struct Encoding<'a> {
    pub lexicon: &'a Lexicon,
    pub strata: &'a Strata,
    pub needs: Needs<'a>,
    /// For the fitted texts themselves: the rows that this left out are left out again.
    pub fitted: Option<&'a Preparation>,
}

impl Encoding<'_> {
    /// The same, for text whose dates and levels do not matter.
    pub fn undated(self) -> Self {
        Self { needs: Needs { levels: false, ..self.needs.undated() }, ..self }
    }

    /// Gives batches to `work` on all threads, and its results to `take` in order. Memory does not grow with
    /// the input.
    pub fn stream<T: Send>(
        self,
        texts: Texts,
        runtime: &Runtime,
        work: impl Fn(&Encoded) -> T + Sync,
        mut take: impl FnMut(&Encoded, T) -> Result<()> + Send,
    ) -> Result<()> {
        let work = &work;
        let by = texts.input().by.or_else(|| self.needs.like?.by.clone()).filter(|_| self.needs.levels);
        let finder = LevelFinder::new(&self.strata.levels);
        runtime.install(move || {
            let mut outside = Outside::default();
            let mut unplaced = Unplaced::default();
            let lexers = PerThread::new(|| self.lexicon.lexer());
            let encode = |(rows, slots): (Batch, Placed)| {
                let (slots, days): (Vec<_>, Vec<_>) = slots.into_iter().unzip();
                let (words, sources, coverage) = lexers
                    .with(|_, lexer| self.lexicon.encode(lexer, &rows.texts, |row| slots[row].is_some()));
                let slots = slots.iter().map(|slot| slot.unwrap_or(self.strata.slot(None))).collect();
                let levels = finder.find_each(rows.other(by.as_deref()));
                let encoded = Encoded { rows, slots, days, levels, words, sources, coverage };
                (work(&encoded), encoded)
            };
            conveyor::run(
                |send| self.date(texts, &mut outside, send),
                encode,
                |(result, encoded)| {
                    unplaced.add(encoded.slots.len(), encoded.rows.other(by.as_deref()), &encoded.levels);
                    take(&encoded, result)?;
                    runtime.step(Stage::Reading, encoded.rows.first_row + encoded.slots.len(), None).report()
                },
            )?;
            outside
                .describe(&self.strata.periods)
                .filter(|_| self.fitted.is_none())
                .inspect(|line| runtime.note(line));
            let column = by.filter(|_| self.fitted.is_none());
            column.and_then(|column| unplaced.describe(&column)).inspect(|line| runtime.note(line));
            Ok(())
        })
    }

    /// Sends each batch with its slots. Batches wait while their dates could have day or month first.
    pub fn date(
        self,
        texts: Texts,
        outside: &mut Outside,
        send: &mut dyn FnMut((Batch, Placed)) -> Result<()>,
    ) -> Result<()> {
        let input = texts.input();
        let fitted = DateForm::new(self.needs.like.and_then(|like| like.date_format.as_deref()))?;
        let asked = DateForm::new(input.date_format.as_deref())?.or_pattern_of(&fitted);
        let asked = asked.expecting(self.strata.periods.span(), self.strata.periods.is_by_year());
        let ignored = self.needs.dates == Dates::Ignored || self.strata.periods.is_empty();
        let range = self.fitted.map(Preparation::range).transpose()?.unwrap_or_default();
        let lenient =
            input.skip_bad_dates || self.fitted.and(self.needs.like).is_some_and(|like| like.skip_bad_dates);
        let is_parsed = self.strata.periods.unit != Period::Label || range.is_set();
        let mut release = |Waiting { batch, column, values }: Waiting, form: &DateForm| {
            let slots = column.place(self.strata, &values, form, range, lenient, outside);
            let slots = slots.map_err(|error| batch.origins.locate(error, batch.first_row))?;
            send((batch, slots))
        };
        let mut forms: Vec<DateForm> = Vec::new();
        let mut waiting: VecDeque<Waiting> = VecDeque::new();
        texts.batches(self.needs, &mut |batch| {
            let column = DateColumn::of(batch.dates.iter().map(|date| if ignored { "" } else { date }));
            let values = column.parse(is_parsed.then_some(&asked));
            forms.resize(batch.table + 1, asked.clone());
            forms[batch.table].learn(&values);
            waiting.push_back(Waiting { batch, column, values });
            while let Some(ready) = waiting.pop_front_if(|oldest| !oldest.is_open(&forms)) {
                let form = &forms[ready.batch.table];
                release(ready, form)?;
            }
            Ok(())
        })?;
        DateForm::share(&mut forms);
        waiting.into_iter().try_for_each(|left| {
            let form = forms[left.batch.table].clone().or_order_of(&fitted);
            release(left, &form)
        })
    }
}

/// A batch whose dates are parsed and not yet placed.
struct Waiting {
    batch: Batch,
    column: DateColumn,
    values: Vec<Written>,
}

impl Waiting {
    fn is_open(&self, forms: &[DateForm]) -> bool {
        self.values.iter().any(|value| forms[self.batch.table].is_open(value))
    }
}
