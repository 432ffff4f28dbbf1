//! Which common words occur together, as a words x words table that is never written out.

use std::ops::Range;

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;

use crate::corpus::Documents;
use crate::math::blocks::add_scaled;
use crate::math::sparse::TASK_ROWS;
use crate::math::{Block, Matrix, SparseRows, best, dispatch};

/// Rarer words add time and noise.
const MOST_WORDS: usize = 5000;
/// Added to each word's count, as a part of the mean, so that a few rare words cannot claim a direction.
const DAMPING: f32 = 0.5;
/// The same for each document's length. Its pairs grow with the square of that, so a long one would outweigh the rest.
const LENGTH_DAMPING: f32 = 3.0;
/// A thread's part of the documents has at least this many cells for each word, since it needs its own sums.
const CELLS_A_WORD: usize = 16;

/// A word's numbers in the columns that are worked on together. A table of them stays in the cache.
type Strip = [Block; 2];

/// The table is Xᵀ X without its diagonal, which says only how often a word is repeated.
pub struct Company {
    /// Each word's place among the commonest, if it is one of them.
    pub places: Vec<Option<u32>>,
    /// X: documents x places. It has the roots of the counts, since words come in bursts.
    cells: SparseRows,
    diagonal: Vec<f32>,
}

impl Company {
    /// So many take no longer than one.
    pub const COLUMNS: usize = size_of::<Strip>() / size_of::<f32>();

    pub fn new(documents: &Documents) -> Self {
        let counts = documents.word_sums(|count| count);
        let mut chosen = best(counts.into_iter().enumerate().filter(|word| word.1 > 0.0), MOST_WORDS);
        chosen.sort_unstable_by_key(|word| word.0);
        let mut places = vec![None; documents.words()];
        chosen.iter().zip(0..).for_each(|(word, place)| places[word.0] = Some(place));

        let extra_count = DAMPING * chosen.iter().map(|word| word.1).sum::<f32>() / chosen.len() as f32;
        let extra_length = LENGTH_DAMPING * documents.tokens as f32 / documents.usable().count() as f32;
        let weigh_some = |first: usize| {
            let mut cells = SparseRows::default();
            for bag in (first..documents.len()).take(TASK_ROWS).map(|row| documents.bags.row(row)) {
                let length = bag.sum() + extra_length;
                let weigh = |(word, count): (usize, f32)| {
                    let place = places[word]? as usize;
                    Some((place, (count / (length * (chosen[place].1 + extra_count))).sqrt()))
                };
                cells.push_row(bag.iter().filter_map(weigh));
            }
            cells
        };
        let firsts = (0..documents.len()).into_par_iter().step_by(TASK_ROWS);
        let cells = SparseRows::stack(firsts.map(weigh_some).collect());
        Self { diagonal: cells.column_sums(chosen.len(), |value| value * value), places, cells }
    }

    pub fn words(&self) -> usize {
        self.diagonal.len()
    }

    /// The table's product with these columns, of which there must be a multiple of [`Self::COLUMNS`].
    pub fn times(&self, level: Level, columns: &Matrix) -> Matrix {
        let of_strip = |number: usize| {
            let strips =
                Vec::from_iter((0..self.words()).map(|word| columns.row(word).as_chunks().0[number]));
            self.sum(level, 0..self.cells.rows(), &strips)
        };
        let sums: Vec<Vec<Strip>> =
            (0..columns.columns() / Self::COLUMNS).into_par_iter().map(of_strip).collect();
        let mut result = Matrix::zeros(self.words(), columns.columns());
        dispatch!(level, simd => for (word, &square) in self.diagonal.iter().enumerate() {
            let row = result.row_mut(word);
            row.as_chunks_mut().0.iter_mut().zip(&sums).for_each(|(strip, sums)| *strip = sums[word]);
            add_scaled(simd, row, -square, columns.row(word));
        });
        result
    }

    /// Over these documents. They are halved in the same way on any number of threads.
    fn sum(&self, level: Level, rows: Range<usize>, strips: &[Strip]) -> Vec<Strip> {
        let cells = self.cells.span(rows.end - 1).end - self.cells.span(rows.start).start;
        if cells <= 2 * CELLS_A_WORD * strips.len() || rows.len() == 1 {
            return dispatch!(level, simd => self.sum_here(simd, rows, strips));
        }
        let middle = rows.start.midpoint(rows.end);
        let (mut sums, more) = rayon::join(
            || self.sum(level, rows.start..middle, strips),
            || self.sum(level, middle..rows.end, strips),
        );
        dispatch!(level, simd => add_scaled(simd, sums.as_flattened_mut(), 1.0, more.as_flattened()));
        sums
    }

    #[inline(always)]
    fn sum_here<S: Simd>(&self, simd: S, rows: Range<usize>, strips: &[Strip]) -> Vec<Strip> {
        let mut sums: Vec<Strip> = bytemuck::zeroed_vec(strips.len());
        for row in rows {
            let document = self.cells.row(row);
            let mut scores = [f32x16::splat(simd, 0.0); 2];
            for (word, value) in document.iter() {
                scores[0] += strips[word][0].load(simd) * value;
                scores[1] += strips[word][1].load(simd) * value;
            }
            for (word, value) in document.iter() {
                let [low, high] = &mut sums[word];
                low.store(low.load(simd) + scores[0] * value);
                high.store(high.load(simd) + scores[1] * value);
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::topical_corpus;

    #[test]
    fn a_product_is_that_of_the_table_written_out() {
        let company = Company::new(&topical_corpus(1500).documents);
        let words = company.words();
        assert!(company.cells.parts().1.len() > 4 * CELLS_A_WORD * words, "the documents are halved");
        let mut table = vec![vec![0.0; words]; words];
        for document in company.cells.iter() {
            for (word, value) in document.iter() {
                let others = document.iter().filter(|other| other.0 != word);
                others.for_each(|(other, factor)| table[word][other] += f64::from(value * factor));
            }
        }
        let columns = Matrix::from_fn(words, 2 * Company::COLUMNS, |word, column| {
            ((word * 7 + column * 3) % 11) as f32
        });
        let found = company.times(Level::new(), &columns);
        for (word, row) in table.iter().enumerate() {
            for column in 0..columns.columns() {
                let exact: f64 =
                    (0..words).map(|other| row[other] * f64::from(columns.values(other)[column])).sum();
                assert!((f64::from(found.values(word)[column]) / exact - 1.0).abs() < 1e-4);
            }
        }
    }
}
