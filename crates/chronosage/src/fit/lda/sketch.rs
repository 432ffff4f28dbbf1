//! A first guess at the topics, from which words occur together.
//!
//! The topics span the leading directions of the words' co-occurrence. Within that space each is a direction in which some words lie
//! far out on one side, so the axes are turned until they are as skewed as can be. Both steps end in much the same place from any start.

use super::company::Company;
use crate::corpus::Documents;
use crate::error::Result;
use crate::math::Matrix;
use crate::math::blocks::{dot, multiply};
use crate::math::dispatch;
use crate::math::products::{nearest_orthogonal, principal_axes, product};
use crate::math::random::{Purpose, Stream};
use crate::runtime::Step;

/// With further axes beside them, the wanted ones settle in these few passes over the text.
const SPARE_AXES: usize = 8;
const PASSES: usize = 8;
/// The axes are turned until their skew gains less than this part.
const LEAST_GAIN: f64 = 1e-3;
const MOST_TURNS: usize = 40;

pub struct Sketch {
    /// Each word's row of `running`, if it has one.
    places: Vec<Option<u32>>,
    /// Running sums of how far a word lies along each topic's axis, on the side of its skew.
    running: Matrix,
}

impl Sketch {
    pub fn new(documents: &Documents, topics: usize, seed: u64, step: Step) -> Result<Self> {
        let mut stream = Stream::of(seed, Purpose::Sketch);
        let (axes, places) = {
            let company = Company::new(documents);
            (leading_axes(&company, topics, &mut stream, step)?, company.places)
        };
        let mut running = skewed(&axes, &mut stream, step)?;
        for place in 0..running.rows() {
            let mut sum = 0.0;
            for loading in running.values_mut(place) {
                sum += loading.max(0.0);
                *loading = sum;
            }
        }
        Ok(Self { places, running })
    }

    /// A topic for a token of this word, unless the word lies along no axis.
    pub fn draw(&self, word: usize, stream: &mut Stream) -> Option<u16> {
        let running = self.running.values(self.places[word]? as usize);
        let [lot] = stream.uniforms();
        let depth = lot * running.last()?;
        let topic = running.partition_point(|&sum| sum <= depth);
        (topic < running.len()).then_some(topic as u16)
    }
}

fn noise(rows: usize, columns: usize, stream: &mut Stream) -> Matrix {
    Matrix::from_fn(rows, columns, |_, _| stream.uniforms::<1>()[0] - 0.5)
}

/// By subspace iteration: words x axes.
fn leading_axes(company: &Company, count: usize, stream: &mut Stream, step: Step) -> Result<Matrix> {
    let columns = (count + SPARE_AXES).next_multiple_of(Company::COLUMNS);
    let mut axes = noise(company.words(), columns, stream);
    for pass in 1..=PASSES {
        let kept = if pass < PASSES { columns } else { count };
        axes = principal_axes(step.level(), &company.times(step.level(), &axes), kept);
        step.report()?;
    }
    Ok(axes)
}

/// The axes, turned so that the sum of their cubed loadings is largest. Each turn is the one nearest to that sum's slope.
fn skewed(axes: &Matrix, stream: &mut Stream, step: Step) -> Result<Matrix> {
    let level = step.level();
    let by_axis = axes.transposed();
    let turn = |slope: &Matrix| product(level, axes, &nearest_orthogonal(level, slope));
    let mut turned = turn(&noise(axes.columns(), axes.columns(), stream));
    let mut squares = turned.clone();
    let mut skew = f64::MIN;
    for _ in 1..MOST_TURNS {
        let cubes = dispatch!(level, simd => {
            multiply(simd, squares.blocks_mut(), turned.blocks(), turned.blocks());
            f64::from(dot(simd, squares.blocks(), turned.blocks()))
        });
        if cubes - std::mem::replace(&mut skew, cubes) <= LEAST_GAIN * cubes {
            break;
        }
        turned = turn(&product(level, &by_axis, &squares));
        step.report()?;
    }
    Ok(turned)
}
