//! One pass over a part of the passages.

use serde::{Deserialize, Serialize};

use super::passage::{Passage, documents};
use super::sums::Sums;
use crate::archive::{Kind, Reader, Writer};
use crate::corpus::{Axis, Grid};
use crate::counts::Lists;
use crate::error::Result;
use crate::fit::{DocumentCounts, Pass, Schedule, gather_spread};
use crate::math::Matrix;
use crate::model::factors::Factors;
use crate::runtime::{Runtime, Stage};

const ROUND: Kind = Kind { magic: b"chronosage round", format: 1, name: "task" };

pub struct Round {
    pub grid: Grid,
    pub word_counts: Vec<u32>,
    pub work: Work,
}

pub enum Work {
    /// The E-step.
    Count { pass: Pass, factors: Factors },
    /// The spread around n[w,k] and n[t,k] of the whole corpus.
    Spread { pass: Pass, axis: Axis, factors: Factors, word_topics: Matrix, sizes: Matrix },
    /// How often these lists' words meet.
    Meet(Vec<Vec<usize>>),
}

/// Which work a message holds, with its small parts.
#[derive(Serialize, Deserialize)]
enum Tag {
    Count(Pass),
    Spread(Pass, Axis),
    Meet(Vec<Vec<usize>>),
}

/// A round's sums over some passages. `task` is one that [`super::Driver::fit`] gave the scheduler.
pub fn run(task: &[u8], passages: &[Passage], runtime: &Runtime) -> Result<Vec<u8>> {
    let Round { grid, word_counts, work } = Round::from_bytes(task)?;
    let documents = documents(passages, word_counts, grid)?;
    let step = runtime.step(Stage::Refining, 0, None);
    let schedule = || Schedule::new(&documents, grid.topics());
    let sums = runtime.install(|| match work {
        Work::Count { pass, factors } => {
            schedule().run(&factors, pass, &mut DocumentCounts::default(), step).map(Sums::Statistics)
        }
        Work::Spread { pass, axis, factors, word_topics, sizes } => {
            let pass = Pass { cell_floor: f32::MAX, stratum_floor: None, ..pass };
            let (_, counts) = schedule().run_once(&factors, pass, None, step)?;
            let (spread, _) = gather_spread(&documents, &counts, &factors, &word_topics, &sizes, axis, step)?;
            Ok(Sums::Spread(spread))
        }
        Work::Meet(lists) => {
            Ok(Sums::Cooccurrence(Lists::new(&lists, documents.words()).count_in(&documents.bags)))
        }
    })?;
    Ok(sums.to_bytes())
}

impl Round {
    pub fn to_bytes(&self) -> Vec<u8> {
        let tag = match &self.work {
            Work::Count { pass, .. } => Tag::Count(*pass),
            Work::Spread { pass, axis, .. } => Tag::Spread(*pass, *axis),
            Work::Meet(lists) => Tag::Meet(lists.clone()),
        };
        let mut writer = Writer::new(&(self.grid, tag));
        writer.array("word_counts", &self.word_counts);
        if let Work::Count { factors, .. } | Work::Spread { factors, .. } = &self.work {
            factors.write(&mut writer);
        }
        if let Work::Spread { word_topics, sizes, .. } = &self.work {
            writer.matrix("word_topics", word_topics);
            writer.matrix("sizes", sizes);
        }
        writer.into_bytes(ROUND)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::open(ROUND, bytes)?;
        let (grid, tag): (Grid, Tag) = reader.header()?;
        let word_counts: Vec<u32> = reader.array("word_counts")?;
        let words = word_counts.len();
        let work = match tag {
            Tag::Count(pass) => Work::Count { pass, factors: Factors::read(&reader, words, grid)? },
            Tag::Spread(pass, axis) => Work::Spread {
                pass,
                axis,
                factors: Factors::read(&reader, words, grid)?,
                word_topics: reader.matrix("word_topics", words, grid.topics())?,
                sizes: reader.matrix("sizes", grid.on(axis).all().len(), grid.topics())?,
            },
            Tag::Meet(lists) => Work::Meet(lists),
        };
        Ok(Self { grid, word_counts, work })
    }
}
