//! Generalised cross-validation, which needs no folds and no noise level.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::family::Outcome;
use crate::linalg::LANES;
use crate::solve::{self, Options, Path, Position, Solver, Stop};

/// Beyond the exact path, each lambda is this share of the last.
const STEP: f64 = 0.94;
const TOLERANCE: f64 = 1e-4;

pub struct GeneralizedCv<'a> {
    pub design: &'a Design<'a>,
    pub response: &'a Response,
    /// Of the rows, which the design may only stand for.
    pub dimension: usize,
    pub runtime: &'a Runtime,
}

struct Best {
    score: f64,
    size: usize,
    coefficients: Vec<f64>,
}

impl Best {
    /// A path costs the cube of its size, so it stops once it is well past the minimum.
    fn is_well_before(&self, size: usize) -> bool {
        5 * self.size <= 4 * size
    }
}

impl GeneralizedCv<'_> {
    /// The coefficients, for unit norms, of the model with the least `RSS / (dimension - size)²`.
    /// The search goes at least as far as a size of `first_reach`.
    pub fn fit(&self, options: &Options, first_reach: usize) -> Result<Vec<f64>> {
        let (largest, handover) = (self.largest(), Solver::handover(self.design, options));
        let mut max_size = first_reach.min(largest).min(handover);
        loop {
            let path = solve::exact_path(
                self.design,
                self.response,
                &Options { max_size, ..*options },
                self.runtime,
            )?;
            let best = self.best_knot(&path);
            if path.stop != Stop::MaxSize
                || max_size == largest
                || (max_size >= first_reach && best.is_well_before(max_size))
            {
                return Ok(best.coefficients);
            }
            if max_size == handover {
                return self.descend(options, &path, (best, first_reach));
            }
            max_size = (2 * max_size).min(largest).min(handover);
        }
    }

    /// Near interpolation the ratio is of two vanishing terms, and its minimum is luck.
    fn largest(&self) -> usize {
        (3 * self.dimension / 4).max(1)
    }

    fn score(&self, rss: f64, size: usize) -> f64 {
        rss / (self.dimension as f64 + 0.5 - size as f64).powi(2)
    }

    fn best_knot(&self, path: &Path) -> Best {
        let (squares, knots) = (path.unexplained(self.design, self.response, false), path.knots());
        let scored = squares
            .iter()
            .enumerate()
            .map(|(knot, &rss)| (self.score(rss, knots.at(knot).count()), knot));
        let (score, knot) = scored.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        Best {
            score,
            size: knots.at(knot).count(),
            coefficients: knots.coefficients(Position::at(knot), self.design.width()),
        }
    }

    /// Goes on from the end of the `path`, on a grid.
    fn descend(
        &self,
        options: &Options,
        path: &Path,
        (mut best, reach): (Best, usize),
    ) -> Result<Vec<f64>> {
        let Self { design, response, runtime, .. } = *self;
        let unit = response.scaling.norm;
        let outcome = Outcome::gaussian(
            design.rows().unweigh(&response.values).iter().map(|y| y * unit).collect(),
        );
        let mut solver = Solver::new(design.view(), &outcome, *options, TOLERANCE, runtime)?;
        let mut lambda = path.lambdas[path.last().knot];
        solver.follow(path, &[]);
        while solver.stop == Stop::Complete && lambda > TOLERANCE * path.lambdas[0] {
            let (first, lambdas) = (
                solver.count(),
                [(); LANES].map(|()| {
                    lambda *= STEP;
                    lambda
                }),
            );
            solver.descend(&lambdas)?;
            let found = solver.solutions(first)?;
            for (k, &size) in found.sizes.iter().enumerate() {
                if size > self.largest() || (size >= reach && best.is_well_before(size)) {
                    return Ok(best.coefficients);
                }
                let score = self.score(found.deviances[k] / found.null_deviance, size);
                if score < best.score {
                    let mut coefficients =
                        found.store.knots().coefficients(Position::at(k), design.width());
                    coefficients
                        .iter_mut()
                        .zip(&found.column_norms)
                        .for_each(|(b, norm)| *b *= norm / unit);
                    best = Best { score, size, coefficients };
                }
            }
        }
        Ok(best.coefficients)
    }
}
