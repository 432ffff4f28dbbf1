//! Products of tables, and orthonormal columns. A linear algebra library would give other bits on other processors.

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;

use super::blocks::{Block, Matrix, dot};
use super::instructions::dispatch;

/// Rows whose sums stay in registers, and rows that a thread takes at a time.
const TILE: usize = 4;
const BAND: usize = 4 * TILE;
/// Rows with a smaller cosine count as orthogonal.
const ORTHOGONAL: f32 = 1e-4;
/// Jacobi's method converges quadratically, and needs under ten.
const MOST_ROUNDS: usize = 30;
/// Beside the largest eigenvalue, a smaller part is rounding error.
const NEGLIGIBLE: f32 = 1e-6;

pub fn product(level: Level, left: &Matrix, right: &Matrix) -> Matrix {
    let mut result = Matrix::zeros(left.rows(), right.columns());
    let bands = result.blocks_mut().par_chunks_mut(BAND * right.width()).enumerate();
    bands.for_each(
        |(band, sums)| dispatch!(level, simd => multiply_band(simd, left, band * BAND, right, sums)),
    );
    result
}

/// Fills `sums` with the product's rows from `first` on.
#[inline(always)]
fn multiply_band<S: Simd>(simd: S, left: &Matrix, first: usize, right: &Matrix, sums: &mut [Block]) {
    let width = right.width();
    for block in 0..width {
        for (tile, sums) in sums.chunks_mut(TILE * width).enumerate() {
            let row = |at: usize| left.values((first + tile * TILE + at).min(left.rows() - 1));
            let factors = row(0).iter().zip(row(1)).zip(row(2)).zip(row(3));
            let mut totals = [f32x16::splat(simd, 0.0); TILE];
            for ((((&a, &b), &c), &d), terms) in factors.zip(right.blocks().chunks_exact(width)) {
                let terms = terms[block].load(simd);
                totals[0] += terms * a;
                totals[1] += terms * b;
                totals[2] += terms * c;
                totals[3] += terms * d;
            }
            for (row, total) in sums.chunks_mut(width).zip(totals) {
                row[block].store(total);
            }
        }
    }
}

/// The first `count` left singular vectors, as columns. Those beyond the table's rank are zero.
pub fn principal_axes(level: Level, table: &Matrix, count: usize) -> Matrix {
    let (_, whitening) = whitening(level, table);
    product(level, table, &whitening.select_rows(0..count).transposed())
}

/// The orthogonal matrix that is nearest to this one.
pub fn nearest_orthogonal(level: Level, table: &Matrix) -> Matrix {
    let (vectors, whitening) = whitening(level, table);
    product(level, &product(level, table, &whitening.transposed()), &vectors)
}

/// The right singular vectors as rows, by falling singular value; and the same, each divided by its value.
fn whitening(level: Level, table: &Matrix) -> (Matrix, Matrix) {
    let mut rows = product(level, &table.transposed(), table);
    let squares = dispatch!(level, simd => orthogonalise_rows(simd, &mut rows));
    let mut order: Vec<usize> = (0..rows.rows()).collect();
    order.sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
    let mut vectors = rows.select_rows(order.iter().copied());
    vectors.make_rows_unit(level);
    let least = NEGLIGIBLE * squares[order[0]].sqrt();
    let whitening = Matrix::from_fn(vectors.rows(), vectors.columns(), |row, column| {
        let eigenvalue = squares[order[row]].sqrt();
        if eigenvalue > least { vectors.values(row)[column] / eigenvalue.sqrt() } else { 0.0 }
    });
    (vectors, whitening)
}

/// Hestenes's method: turns pairs of rows until all are orthogonal, and returns their squared lengths. The rows of a
/// symmetric matrix become its eigenvectors, each as long as its eigenvalue.
#[inline(always)]
fn orthogonalise_rows<S: Simd>(simd: S, table: &mut Matrix) -> Vec<f32> {
    let width = table.width();
    let mut squares = vec![0.0; table.rows()];
    let mut is_settled = false;
    for round in 0..=MOST_ROUNDS {
        for (row, square) in squares.iter_mut().enumerate() {
            *square = dot(simd, table.row(row), table.row(row));
        }
        if std::mem::replace(&mut is_settled, true) || round == MOST_ROUNDS {
            break;
        }
        let least = NEGLIGIBLE * NEGLIGIBLE * squares.iter().copied().fold(0.0, f32::max);
        for later in 1..table.rows() {
            let (before, rest) = table.blocks_mut().split_at_mut(later * width);
            let second = &mut rest[..width];
            for (earlier, first) in before.chunks_exact_mut(width).enumerate() {
                let overlap = dot(simd, first, second);
                let lengths = squares[earlier].max(least).sqrt() * squares[later].max(least).sqrt();
                if overlap.abs() > ORTHOGONAL * lengths {
                    let cotangent = (squares[later] - squares[earlier]) / (2.0 * overlap);
                    let tangent =
                        cotangent.signum() / (cotangent.abs() + (1.0 + cotangent * cotangent).sqrt());
                    turn(simd, first, second, tangent);
                    squares[earlier] -= tangent * overlap;
                    squares[later] += tangent * overlap;
                    is_settled = false;
                }
            }
        }
    }
    squares
}

#[inline(always)]
fn turn<S: Simd>(simd: S, first: &mut [Block], second: &mut [Block], tangent: f32) {
    let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
    for (first, second) in first.iter_mut().zip(second) {
        let (a, b) = (first.load(simd) * cosine, second.load(simd) * cosine);
        first.store(a - b * tangent);
        second.store(b + a * tangent);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::math::random::Stream;
    use crate::testing::seeded;

    fn noise(rows: usize, columns: usize, seed: u64) -> Matrix {
        let mut stream = Stream::new(seed, 0);
        Matrix::from_fn(rows, columns, |_, _| stream.uniforms::<1>()[0] - 0.5)
    }

    fn plain_product(left: &Matrix, right: &Matrix) -> Matrix {
        Matrix::from_fn(left.rows(), right.columns(), |row, column| {
            let term = |at: usize| f64::from(left.values(row)[at]) * f64::from(right.values(at)[column]);
            (0..right.rows()).map(term).sum::<f64>() as f32
        })
    }

    fn largest_gap(table: &Matrix, expected: impl Fn(usize, usize) -> f32) -> f32 {
        let cells = (0..table.rows()).flat_map(|row| (0..table.columns()).map(move |column| (row, column)));
        cells
            .map(|(row, column)| (table.values(row)[column] - expected(row, column)).abs())
            .max_by(f32::total_cmp)
            .unwrap()
    }

    /// Orthonormal columns, from the cosine transform.
    fn waves(rows: usize, columns: usize) -> Matrix {
        let wave = |row: usize, column: usize| {
            (std::f32::consts::PI * (row as f32 + 0.5) * (column as f32 + 0.5) / rows as f32).cos()
        };
        Matrix::from_fn(rows, columns, |row, column| wave(row, column) * (2.0 / rows as f32).sqrt())
    }

    /// With these left singular vectors, these values and the waves as its right ones.
    fn planted(left: &Matrix, value: impl Fn(usize) -> f32) -> Matrix {
        let scaled =
            Matrix::from_fn(left.rows(), left.columns(), |row, axis| left.values(row)[axis] * value(axis));
        plain_product(&scaled, &waves(left.columns(), left.columns()))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_product_is_the_plain_one(rows in 1..40usize, inner in 1..40usize, columns in 1..40usize) {
            let (left, right) = (noise(rows, inner, 1), noise(columns, inner, 2));
            let turned = right.transposed();
            prop_assert_eq!(&turned, &Matrix::from_fn(inner, columns, |row, column| right.values(column)[row]));
            let exact = plain_product(&left, &turned);
            prop_assert!(largest_gap(&product(Level::new(), &left, &turned), |row, column| exact.values(row)[column]) < 1e-5);
        }
    }

    #[test]
    fn the_principal_axes_are_the_planted_ones_and_zero_beyond_the_rank() {
        let left = waves(50, 20);
        let table = planted(&left, |axis| if axis < 17 { (axis + 3) as f32 } else { 0.0 });
        let overlaps = plain_product(&principal_axes(Level::new(), &table, 19).transposed(), &left);
        let sizes = Matrix::from_fn(19, 20, |found, axis| overlaps.values(found)[axis].abs());
        assert!(largest_gap(&sizes, |found, axis| f32::from(found + axis == 16)) < 0.005);
    }

    #[test]
    fn the_nearest_orthogonal_matrix_has_every_singular_value_one() {
        let left = waves(21, 21).select_rows((0..21).rev());
        let found = nearest_orthogonal(Level::new(), &planted(&left, |axis| 1.0 + axis as f32));
        let exact = planted(&left, |_| 1.0);
        assert!(largest_gap(&found, |row, column| exact.values(row)[column]) < 0.002);
    }
}
