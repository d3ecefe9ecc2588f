//! Cross-validation, in which all folds go down the grid together and stop together.

use super::fold::{Condensed, Fold};
use super::held_out::Judge;
use super::{Curve, Measure};
use crate::base::error::{Fault, Result};
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::family::{Law, Outcome};
use crate::linalg::{LANES, scale};
use crate::solve::{self, Grid, Options, Path, SATURATED, Solutions, Solver, Stop, Summary, Terms};

const GRID_POINTS: usize = 100;
/// A path's cost is cubic in its size, so long ones are tried to this size first, and then doubled.
const FIRST_REACH: usize = 300;
/// While the error still falls, the grid goes on by a factor of 100 at a time, to this share of its
/// start.
const DEEPEST: f64 = 1e-8;

pub struct CrossValidation<'a> {
    pub design: Design<'a>,
    pub outcome: &'a Outcome,
    /// The held-out rows of each fold, increasing.
    pub folds: Vec<Vec<usize>>,
    pub measure: Measure,
    pub tolerance: f64,
    pub runtime: &'a Runtime,
}

pub struct Validated {
    pub lambdas: Vec<f64>,
    pub curve: Curve,
    /// The models on all rows.
    pub whole: Whole,
    /// The coefficients at the minimum on all rows, and then without each fold.
    pub(super) best: Vec<Terms>,
}

pub enum Whole {
    Exact(Summary),
    Grid(Solutions),
}

/// The rows of each fold. `fold_of_row` counts from zero.
pub fn held_out_rows(fold_of_row: &[usize]) -> Vec<Vec<usize>> {
    let mut folds = vec![Vec::new(); fold_of_row.iter().max().map_or(0, |last| last + 1)];
    fold_of_row.iter().enumerate().for_each(|(row, &fold)| folds[fold].push(row));
    folds
}

impl CrossValidation<'_> {
    /// Uses the decreasing `lambdas`, or else a geometric grid that reaches past the minimum.
    pub fn run(&mut self, options: &Options, lambdas: Option<&[f64]>) -> Result<Validated> {
        self.run_with(options, lambdas, &[])
    }

    /// Each fold may have penalty factors of its own.
    pub(super) fn run_with(
        &mut self,
        options: &Options,
        lambdas: Option<&[f64]>,
        factors: &[Vec<f64>],
    ) -> Result<Validated> {
        let (mut min_ratio, mut reach) = (Grid::usual_ratio(&self.design), FIRST_REACH);
        let rank = self.design.width().min(self.design.rows().dimension());
        let short = self.condense()?;
        loop {
            let ends =
                lambdas.map_or((0.0, min_ratio), |lambdas| (lambdas[lambdas.len() - 1], 0.0));
            let most = if lambdas.is_none() && 2 * reach < rank { reach } else { usize::MAX };
            let max_size = Solver::handover(&self.design, options).min(most);
            self.prepare(&Options { min_lambda: ends.0, min_ratio: ends.1, max_size, ..*options })?;
            let Some(found) = self.run_to(options, (lambdas, ends, most), (factors, &short))?
            else {
                reach *= 2;
                continue;
            };
            let reached_end = found.lambdas.len() >= GRID_POINTS;
            if lambdas.is_some()
                || min_ratio <= 10.0 * DEEPEST
                || !reached_end
                || !found.curve.is_still_falling()
            {
                return Ok(found);
            }
            min_ratio *= 1e-2;
        }
    }

    /// Holds what the folds can inherit.
    fn prepare(&mut self, options: &Options) -> Result<()> {
        if self.outcome.law == Law::Gaussian
            && solve::wants_gram(
                &self.design,
                &self.design.response(&self.outcome.y)?,
                options,
                self.runtime,
            )?
        {
            self.design.hold_gram(self.runtime)?;
        }
        if self.design.known_gram().is_none() {
            self.design.sketch(self.runtime)?;
        }
        Ok(())
    }

    /// `None` if an exact path is the quicker way, but needs more than the `most` predictors.
    fn run_to(
        &self,
        options: &Options,
        (given, ends, most): (Option<&[f64]>, (f64, f64), usize),
        (factors, short): (&[Vec<f64>], &Condensed),
    ) -> Result<Option<Validated>> {
        let Self { ref design, outcome, measure, tolerance, runtime, .. } = *self;
        let mut whole = Solver::new(design.view(), outcome, *options, tolerance, runtime)?;
        let (norm, path) = (whole.response().scaling.norm, whole.short_path(ends, most)?);
        if norm > 0.0 && !(norm * norm).is_normal() {
            return Err(Fault::ResponseOutOfRange.into());
        }
        let judge =
            Judge { design, outcome, measure, unit: if norm > 0.0 { norm } else { 1.0 }, runtime };
        let whole_path = path.as_ref().filter(|path| path.stop != Stop::MaxSize);
        let first = whole.first_lambda(path.as_ref());
        let mut lambdas =
            given.map_or_else(|| default_grid(first, whole_path, ends.1), <[f64]>::to_vec);
        let reached = path.as_ref().map_or(0, |path| whole.follow(path, &lambdas));
        let exact = if whole_path.is_some() { lambdas.len() } else { reached };

        let work = self.folds.len() * design.stored() * GRID_POINTS;
        let mut folds = runtime.map(0..self.folds.len(), work, |k| {
            let penalty_factors = factors.get(k).map(Vec::as_slice).or(options.penalty_factors);
            let mut fold = self.fold(k, short, Options { penalty_factors, ..*options })?;
            fold.extend(&lambdas[..exact], true, &judge)?;
            fold.solver.take_if(|_| whole_path.is_some());
            Ok(fold)
        })?;
        let curve = |folds: &[Fold], count: usize| {
            Curve::new(
                &folds.iter().map(|fold| (&fold.errors[..], fold.weight)).collect::<Vec<_>>(),
                count,
            )
        };
        let mut count = exact;
        while count < lambdas.len()
            && whole.stop == Stop::Complete
            && !(given.is_none() && count > 0 && curve(&folds, count).has_risen)
        {
            if path.is_some() && most < Solver::handover(design, options) {
                return Ok(None);
            }
            let next = &lambdas[count..lambdas.len().min(count + LANES)];
            whole.descend(next)?;
            whole.stop_at(Stop::Saturated, |_, explained| {
                given.is_none() && path.is_none() && explained > SATURATED
            });
            let next = &next[..whole.count() - count];
            runtime.map(folds.iter_mut(), work, |fold| fold.extend(next, false, &judge))?;
            count = whole.count();
        }
        if count == 0 {
            return Err(Fault::NoModelOnGrid.into());
        }
        lambdas.truncate(count);
        let mut curve = curve(&folds, count);
        scale(&mut curve.errors, judge.unit.powi(2));
        scale(&mut curve.standard_errors, judge.unit.powi(2));

        let (own, whole) =
            Whole::new(whole, path.filter(|_| count == exact), options, (&lambdas, curve.minimum))?;
        let of_folds = folds.iter_mut().map(|fold| fold.models.swap_remove(curve.minimum));
        let best = std::iter::once(own).chain(of_folds).collect();
        Ok(Some(Validated { lambdas, curve, whole, best }))
    }
}

/// It ends where the whole `path` does, or else at this `ratio` of its start.
fn default_grid(first: f64, path: Option<&Path>, ratio: f64) -> Vec<f64> {
    let down_to = |ratio: f64| Grid::geometric(first, (ratio, GRID_POINTS - 1), GRID_POINTS);
    let Some(end) = path.map(|path| path.lambdas[path.last().knot]).filter(|&end| end > 0.0) else {
        return down_to(ratio);
    };
    let mut grid = down_to(end / first);
    // Rounding must not take it past the end.
    grid.pop();
    grid.push(end);
    grid
}

impl Whole {
    /// The `path` if it reaches every lambda, after the model at the `minimum`.
    fn new(
        mut solver: Solver,
        path: Option<Path>,
        options: &Options,
        (lambdas, minimum): (&[f64], usize),
    ) -> Result<(Terms, Self)> {
        let Some(path) = path else {
            solver.measure()?;
            let solutions = solver.solutions(0)?;
            return Ok((solutions.store.knots().at(minimum).collect(), Self::Grid(solutions)));
        };
        let summary = Summary::new(path, solver.design(), solver.response(), options)?;
        let position = summary.path.position(lambdas[minimum]);
        Ok((summary.path.knots().terms(position).collect(), Self::Exact(summary)))
    }
}
