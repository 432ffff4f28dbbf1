//! New text in a model's words and periods, a batch of rows at a time.

use super::chunk::Chunk;
use super::date_form::DateForm;
use super::dating::{DateColumn, Range};
use super::{Lexicon, Period, Periods, Preparation};
use crate::conveyor::{self, PerThread};
use crate::error::Result;
use crate::read::date::Written;
use crate::read::{Batch, Dates, Needs, Texts};
use crate::runtime::{Runtime, Stage};

/// Consecutive rows of new text.
pub struct Encoded {
    pub rows: Batch,
    /// Each row's slot.
    pub slots: Vec<u32>,
    /// By passage. Unless the model splits its texts, each row is one passage.
    pub words: Chunk,
    /// Each passage's row in this batch.
    pub sources: Vec<u32>,
}

/// What new text is measured against.
#[derive(Clone, Copy)]
pub struct Encoding<'a> {
    pub lexicon: &'a Lexicon,
    pub periods: &'a Periods,
    pub needs: Needs<'a>,
    /// For the fitted texts themselves: the rows that this left out are left out again.
    pub fitted: Option<&'a Preparation>,
}

impl Encoding<'_> {
    /// The same, for text whose dates do not matter.
    pub fn undated(self) -> Self {
        Self { needs: Needs { dates: Dates::Ignored, ..self.needs }, ..self }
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
        runtime.install(move || {
            let lexers = PerThread::new(|| self.lexicon.lexer());
            let encode = |(rows, slots): (Batch, Vec<Option<u32>>)| {
                let (words, sources) = lexers
                    .with(|_, lexer| self.lexicon.encode(lexer, &rows.texts, |row| slots[row].is_some()));
                let slots = slots.iter().map(|slot| slot.unwrap_or(self.periods.len() as u32)).collect();
                let encoded = Encoded { rows, slots, words, sources };
                (work(&encoded), encoded)
            };
            conveyor::run(
                |send| self.date(texts, send),
                encode,
                |(result, encoded)| {
                    take(&encoded, result)?;
                    runtime.step(Stage::Reading, encoded.rows.first_row + encoded.slots.len(), None).report()
                },
            )
        })
    }

    /// Sends each batch with its slots. Batches wait while their dates could have day or month first.
    pub fn date(
        self,
        texts: Texts,
        send: &mut dyn FnMut((Batch, Vec<Option<u32>>)) -> Result<()>,
    ) -> Result<()> {
        let input = texts.input();
        let fitted = DateForm::new(self.needs.like.and_then(|like| like.date_format.as_deref()))?;
        let mut form = DateForm::new(input.date_format.as_deref())?.or_pattern_of(&fitted);
        let ignored = self.needs.dates == Dates::Ignored || self.periods.is_empty();
        let range = Range::new(self.fitted.unwrap_or(&Preparation::default()))?;
        let lenient =
            input.skip_bad_dates || self.fitted.and(self.needs.like).is_some_and(|like| like.skip_bad_dates);
        let mut release = |waiting: &mut Vec<(Batch, DateColumn, Vec<Written>)>, form: &DateForm| {
            waiting.drain(..).try_for_each(|(batch, column, values)| {
                let slots = column.place(self.periods, &values, form, range, lenient);
                let slots = slots.map_err(|error| batch.origins.locate(error, batch.first_row))?;
                send((batch, slots))
            })
        };
        let (mut waiting, mut open) = (Vec::new(), None);
        texts.batches(self.needs, &mut |batch| {
            let mut column = DateColumn::default();
            batch.dates.iter().for_each(|date| column.push(if ignored { "" } else { date }));
            let values =
                column.parse((self.periods.unit != Period::Label || range.is_set()).then_some(&mut form));
            open = open.into_iter().chain(values.iter().copied()).find(|value| form.is_open(value));
            waiting.push((batch, column, values));
            if open.is_some() { Ok(()) } else { release(&mut waiting, &form) }
        })?;
        release(&mut waiting, &form.or_order_of(&fitted))
    }
}
