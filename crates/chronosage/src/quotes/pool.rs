//! The best passages so far for one place, in bounded room.

use std::ops::Range;
use std::sync::Arc;

use super::wording::Wording;
use crate::corpus::Slot;

/// A topic, in a period or in all, with a word or with none.
pub type Place = (usize, Option<usize>, Option<usize>);

/// A row, or a part of a long one.
pub struct Passage {
    /// From 0.
    pub row: usize,
    pub slot: Slot,
    /// Its tokens among its row's.
    pub tokens: Range<usize>,
    pub wording: Wording,
    /// The row's id, date and text.
    pub cells: Arc<[String; 3]>,
}

impl Passage {
    /// Its row's id, or else that row's number.
    pub fn id(&self) -> String {
        if self.cells[0].is_empty() { (self.row + 1).to_string() } else { self.cells[0].clone() }
    }
}

#[derive(Clone)]
pub struct Candidate {
    pub score: f32,
    /// The topic's, of the passage.
    pub share: f32,
    pub passage: Arc<Passage>,
}

/// Best first.
#[derive(Clone)]
pub struct Pool {
    pub candidates: Vec<Candidate>,
    room: usize,
}

impl Pool {
    pub fn new(room: usize) -> Self {
        Self { candidates: Vec::new(), room }
    }

    pub fn would_take(&self, score: f32) -> bool {
        self.candidates.get(self.room - 1).is_none_or(|last| last.score < score)
    }

    /// Of two from one row, or of two copies, only the better stays. So no flood of reposts can fill the pool.
    pub fn offer(&mut self, new: Candidate) {
        let is_same = |old: &Candidate| {
            old.passage.row == new.passage.row || old.passage.wording.is_copy_of(&new.passage.wording)
        };
        let place = self.candidates.partition_point(|old| old.score >= new.score);
        if !self.candidates[..place].iter().any(is_same) {
            self.candidates.retain(|old| old.score >= new.score || !is_same(old));
            self.candidates.insert(place, new);
            self.candidates.truncate(self.room);
        }
    }
}
