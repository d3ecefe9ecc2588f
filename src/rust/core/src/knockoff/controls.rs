//! Control columns: each block has the distribution of the columns it stands in for, given all the
//! others.

use super::population::Population;
use super::precision::Precision;
use crate::base::error::{Fault, Result};
use crate::base::random::Generator;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response, matrix_columns};
use crate::linalg::{self, Cholesky, Matrix, add_product, largest_magnitude};
use crate::solve::{self, Options};

/// Where a control's own part comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variation {
    Gaussian,
    /// The columns' residuals on the others, on other rows. These suit columns of any shape.
    Permuted,
}

pub struct Controls<'a> {
    variation: Variation,
    design: &'a Design<'a>,
    population: &'a Population,
    blocks: Vec<Block>,
    /// The root mean share of a column's variance that the others do not explain.
    pub own_share: f64,
}

struct Block {
    columns: Vec<usize>,
    /// For unit variances: the conditional mean less the columns, and a factor of the covariance.
    expected_shifts: Matrix,
    root: Matrix,
}

impl<'a> Controls<'a> {
    pub const MOST_PER_FIT: usize = 30;

    /// With at most `per_fit` controls in a block.
    pub fn new(
        design: &'a Design<'a>,
        population: &'a Population,
        (per_fit, variation): (usize, Variation),
        runtime: &Runtime,
    ) -> Result<Self> {
        let precision = Precision::new(&population.correlation, runtime)?;
        let scores = population.scores(design, &precision, runtime)?;
        let (free, rows): (usize, Vec<usize>) =
            (precision.free.len(), (0..design.height()).collect());
        let count = free.div_ceil(per_fit);
        // Neighbours fall in different blocks, so that a control keeps its ties to them.
        let blocks = runtime.map(0..count, 0, |first| {
            let slots: Vec<usize> = (first..free).step_by(count).collect();
            let factor =
                Cholesky::new(linalg::lower_submatrix(&precision.matrix, &slots)?, runtime)?;
            let factor = factor.ok_or(Fault::TooCollinearForKnockoffs)?;
            let own_scores = -linalg::submatrix(&scores, &rows, &slots)?;
            Ok(Block {
                columns: slots.iter().map(|&k| precision.free[k]).collect(),
                expected_shifts: linalg::product(
                    own_scores.view(),
                    factor.inverse(runtime)?.view(),
                    runtime,
                )?,
                root: factor.inverse_factor(runtime)?,
            })
        })?;
        let unexplained: f64 = precision.matrix.diag().iter().map(|value| value.recip()).sum();
        Ok(Self {
            variation,
            design,
            population,
            blocks,
            own_share: (unexplained / free.max(1) as f64).sqrt(),
        })
    }

    /// The columns that have a control.
    pub fn covered(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| block.columns.iter().copied())
    }

    /// One round: at each of `lambdas`, the largest penalised size that any control gets, for a
    /// response of unit norm.
    pub fn round(
        &self,
        response: &Response,
        standardize: bool,
        lambdas: &[f64],
        generator: &mut Generator,
        runtime: &Runtime,
    ) -> Result<Vec<f64>> {
        let min_lambda = lambdas.iter().copied().fold(f64::INFINITY, f64::min);
        let options = Options { standardize, min_lambda, ..Options::default() };
        let (width, mut largest) = (self.design.width(), vec![0.0; lambdas.len()]);
        for block in &self.blocks {
            let mut shifts = block.expected_shifts.clone();
            if self.variation == Variation::Permuted {
                shifts -= &self.population.shuffled(&block.expected_shifts, generator)?;
            } else {
                let noise = self.population.noise(generator, block.columns.len())?;
                add_product(shifts.view_mut(), 1.0, noise.view(), block.root.view());
            }
            let controls =
                self.design.shifted(&block.columns, shifts, |j| self.population.deviations[j]);
            let design = self.design.extended(matrix_columns(&controls))?;
            let path = solve::exact_path(&design, response, &options, runtime)?;
            for (most, &lambda) in largest.iter_mut().zip(lambdas) {
                let coefficients = path.knots().coefficients(path.position(lambda), design.width());
                let sizes = (width..design.width())
                    .map(|j| coefficients[j] * options.shrinkage(&design, j));
                *most = largest_magnitude(sizes).max(*most);
            }
        }
        Ok(largest)
    }
}
