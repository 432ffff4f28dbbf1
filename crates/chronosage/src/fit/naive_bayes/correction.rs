//! The classes' shares, allowing for the classifier's mistakes.
//!
//! Labelled rows that were held back in turn show what each predicted class really holds, and the other rows are shared
//! out again by that. The labelled rows of a period then show how far off that still is there. Few show little, so what
//! they say is drawn towards nothing, and the variance says what is left unknown.

use crate::corpus::{Documents, Grid};
use crate::counts::Correction;
use crate::math::{Matrix, SparseRow, SparseRows};

/// A class's share commonly moves by as much as itself between periods. The part of that which a classifier cannot
/// see is the least error to expect in a period.
const USUAL_MOVE: f64 = 1.0;

/// The rows of one period, labelled or not, with each weighed by its length.
#[derive(Clone)]
struct Sums {
    tokens: f64,
    squares: f64,
    /// By class: tokens as labelled, and as predicted after sharing out.
    labelled: Vec<f64>,
    predicted: Vec<f64>,
}

impl Sums {
    fn new(classes: usize) -> Self {
        Self { tokens: 0.0, squares: 0.0, labelled: vec![0.0; classes], predicted: vec![0.0; classes] }
    }

    /// As many rows of equal length would weigh the same.
    fn rows(&self) -> f64 {
        if self.tokens > 0.0 { self.tokens * self.tokens / self.squares } else { 0.0 }
    }

    fn add(&mut self, length: f64, label: Option<usize>, predicted: &[f64]) {
        self.tokens += length;
        self.squares += length * length;
        label.into_iter().for_each(|class| self.labelled[class] += length);
        self.predicted.iter_mut().zip(predicted).for_each(|(sum, chance)| *sum += length * chance);
    }

    /// How far a class's share as labelled is above that predicted.
    fn error(&self, class: usize) -> f64 {
        if self.tokens > 0.0 { (self.labelled[class] - self.predicted[class]) / self.tokens } else { 0.0 }
    }
}

/// `held_back` has each labelled document's posterior without its own label, and `posteriors` those of the others.
pub fn correct(
    documents: &Documents,
    labels: &[Option<u32>],
    posteriors: &SparseRows,
    held_back: &SparseRows,
    grid: Grid,
) -> Correction {
    let classes = grid.topics();
    let length = |document: usize| f64::from(documents.bags.row(document).sum());
    let label = |document: usize| labels[document].map(|class| class as usize);
    let labelled = documents
        .usable()
        .filter_map(|document| Some((length(document), label(document)?, held_back.row(document))));
    let contents = contents(labelled.collect(), classes);

    let mut all = Sums::new(classes);
    let mut residual_squares = vec![0.0; classes];
    let mut known = vec![Sums::new(classes); grid.dated().len()];
    let mut unknown = known.clone();
    for document in documents.usable() {
        let length = length(document);
        let label = label(document);
        let predicted =
            share_out(if label.is_some() { held_back } else { posteriors }.row(document), &contents);
        if let Some(label) = label {
            all.add(length, Some(label), &predicted);
            for (class, chance) in predicted.iter().enumerate() {
                residual_squares[class] += (length * (f64::from(u8::from(class == label)) - chance)).powi(2);
            }
        }
        let by_slot = if label.is_some() { &mut known } else { &mut unknown };
        if let Some(sums) = by_slot.get_mut(documents.slots[document].index()) {
            sums.add(length, label, &predicted);
        }
    }

    let mut correction = Correction {
        shares: Matrix::zeros(known.len(), classes),
        variances: Matrix::zeros(known.len(), classes),
    };
    for (class, squares) in residual_squares.into_iter().enumerate() {
        // Half a mistake is imagined, for a class in which none was seen.
        let noise = squares / all.squares + 0.5 / all.rows();
        let drift = drift(class, noise, &all, &known);
        for (slot, (known, unknown)) in known.iter().zip(&unknown).enumerate() {
            let tokens = (known.tokens + unknown.tokens).max(1.0);
            let trust = drift * known.rows() / (drift * known.rows() + noise);
            let added = (unknown.predicted[class] + unknown.tokens * trust * known.error(class)).max(0.0);
            let of_rates = (1.0 - trust) * drift + (1.0 - trust).powi(2) * noise / all.rows();
            let variance = of_rates * unknown.tokens.powi(2) + noise * unknown.squares;
            correction.shares.values_mut(slot)[class] = ((known.labelled[class] + added) / tokens) as f32;
            correction.variances.values_mut(slot)[class] = (variance / tokens.powi(2)) as f32;
        }
    }
    for slot in 0..known.len() {
        let shares = correction.shares.values_mut(slot);
        let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        shares.iter_mut().for_each(|share| *share /= total);
    }
    correction
}

/// For each predicted class, the share of it that each label has. One row of the usual mix is imagined in each.
fn contents(labelled: Vec<(f64, usize, SparseRow)>, classes: usize) -> Vec<Vec<f64>> {
    let mut usual = vec![0.0; classes];
    labelled.iter().for_each(|&(length, label, _)| usual[label] += length / labelled.len() as f64);
    let mut table = vec![usual; classes];
    for (length, label, chances) in labelled {
        chances
            .iter()
            .for_each(|(class, chance)| table[class][label] += length * f64::from(chance / chances.sum()));
    }
    for row in &mut table {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|part| *part /= total);
    }
    table
}

fn share_out(chances: SparseRow, contents: &[Vec<f64>]) -> Vec<f64> {
    let mut shares = vec![0.0; contents.len()];
    for (class, chance) in chances.iter() {
        let chance = f64::from(chance / chances.sum());
        shares.iter_mut().zip(&contents[class]).for_each(|(share, part)| *share += chance * part);
    }
    shares
}

/// The variance between periods of a class's error. `noise` is that of one row's.
fn drift(class: usize, noise: f64, all: &Sums, known: &[Sums]) -> f64 {
    let filled = || known.iter().filter(|period| period.tokens > 0.0);
    let beyond_noise: f64 = filled().map(|period| period.rows() * period.error(class).powi(2) - noise).sum();
    let seen = beyond_noise / filled().map(Sums::rows).sum::<f64>().max(1.0);
    let share = all.labelled[class] / all.tokens;
    let unseen = (noise / (share * (1.0 - share))).min(1.0);
    seen.max((USUAL_MOVE * share * unseen).powi(2))
}
