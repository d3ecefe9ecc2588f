//! One fold's models, and their errors on the rows that it leaves out.

use super::CrossValidation;
use super::held_out::Judge;
use crate::base::error::{Error, Fault, Result};
use crate::data::Design;
use crate::family::{Law, Outcome};
use crate::solve::{Options, Solver, Terms};
use std::ops::Range;

/// Shorter designs, each for a run of small folds, so that no fold costs a pass over all rows.
#[derive(Default)]
pub struct Condensed {
    problems: Vec<(Design<'static>, Outcome)>,
    /// For each fold, its problem and its rows there. Empty if the folds are not small.
    places: Vec<(usize, Range<usize>)>,
}

/// The data of a fold, and the rows of it that are held out.
struct Split<'a> {
    design: &'a Design<'a>,
    outcome: &'a Outcome,
    held_out: Vec<usize>,
}

pub struct Fold<'a> {
    split: Split<'a>,
    /// Kept only while there may be more to solve.
    pub solver: Option<Solver<'a>>,
    /// Its lambda for a lambda of one on all rows.
    lambda_scale: f64,
    pub weight: f64,
    pub errors: Vec<f64>,
    pub models: Vec<Terms>,
}

impl CrossValidation<'_> {
    pub(super) fn condense(&self) -> Result<Condensed> {
        // Condensing pays with this many folds for each column, if none holds more of the rows.
        const MANY: usize = 10;
        let (design, size) = (&self.design, self.design.width() + 2);
        let largest = self.folds.iter().map(Vec::len).max().unwrap_or(0);
        let is_tall = design.stored() + 10 * design.height() > 2 * MANY * size * (size + 10);
        let are_small =
            self.folds.len() >= MANY * size && MANY * largest.max(size) <= design.rows().used();
        if !(self.outcome.law == Law::Gaussian && is_tall && are_small) {
            return Ok(Condensed::default());
        }
        let (mut groups, mut places) = (Vec::new(), Vec::new());
        for folds in self.folds.chunks(size.div_ceil(largest)) {
            let mut rows = Vec::new();
            for fold in folds {
                places.push((groups.len(), rows.len()..rows.len() + fold.len()));
                rows.extend(fold);
            }
            groups.push(rows);
        }
        let short = design.condensed(&self.outcome.y, &groups, self.runtime)?;
        let problems = short.into_iter().map(|(design, y)| (design, Outcome::gaussian(y)));
        Ok(Condensed { problems: problems.collect(), places })
    }

    /// Also returns the design without the held-out rows.
    fn split<'f>(&'f self, k: usize, short: &'f Condensed) -> Result<(Split<'f>, Design<'f>)> {
        if let Some((problem, rows)) = short.places.get(k) {
            let ((design, outcome), held_out) =
                (&short.problems[*problem], Vec::from_iter(rows.clone()));
            let rest = design.without_rows(&held_out, self.runtime)?;
            if design.survives_in(&rest) {
                return Ok((Split { design, outcome, held_out }, rest));
            }
        }
        let (design, outcome, held_out) = (&self.design, self.outcome, self.folds[k].clone());
        let rest = design.without_rows(&held_out, self.runtime)?;
        Ok((Split { design, outcome, held_out }, rest))
    }

    pub(super) fn fold<'f>(
        &'f self,
        k: usize,
        short: &'f Condensed,
        options: Options<'f>,
    ) -> Result<Fold<'f>> {
        let (held_out, rows) = (&self.folds[k], self.design.rows());
        if short.places.is_empty()
            && held_out.iter().filter(|&&i| rows.weight(i) > 0.0).count() == rows.used()
        {
            return Err(Fault::OneFoldHoldsAllRows.into());
        }
        let (split, design) = self.split(k, short)?;
        // Correlations grow with the rows, or with their root once columns have unit norm.
        let share = design.rows().total / rows.total;
        let (lambda_scale, ridge) = if options.standardize {
            (share.sqrt(), options.ridge)
        } else {
            (share, options.ridge * share)
        };
        let solver = match Solver::new(
            design,
            split.outcome,
            Options { ridge, ..options },
            self.tolerance,
            self.runtime,
        ) {
            Err(Error::Invalid(Fault::NoEvents)) => return Err(Fault::OneFoldHoldsAllEvents.into()),
            solver => Some(solver?),
        };
        Ok(Fold {
            split,
            solver,
            lambda_scale,
            weight: 0.0,
            errors: Vec::new(),
            models: Vec::new(),
        })
    }
}

impl Fold<'_> {
    /// A fold that cannot reach a lambda is scored there by its last model.
    pub fn extend(&mut self, lambdas: &[f64], is_exact: bool, judge: &Judge) -> Result<()> {
        let own: Vec<f64> = lambdas.iter().map(|lambda| lambda * self.lambda_scale).collect();
        let (Some(solver), Some(&last)) = (&mut self.solver, own.last()) else { return Ok(()) };
        let (first, goal) = (solver.count(), self.errors.len() + own.len());
        if is_exact {
            let path = solver.path(last)?;
            let end = path.lambdas[path.last().knot];
            solver.follow(&path, &own.iter().map(|lambda| lambda.max(end)).collect::<Vec<f64>>());
        } else {
            solver.descend(&own)?;
        }
        let solutions = solver.solutions(first)?;
        if !solutions.lambdas.is_empty() {
            let errors;
            let Split { design, outcome, held_out } = &self.split;
            (errors, self.weight) =
                Judge { design, outcome, ..*judge }.errors(held_out, &solutions)?;
            self.models.extend((0..errors.len()).map(|k| solutions.store.knots().at(k).collect()));
            self.errors.extend(errors);
        }
        self.errors.resize(goal, *self.errors.last().ok_or(Fault::NoModelOnGrid)?);
        self.models.resize(goal, self.models[self.models.len() - 1].clone());
        Ok(())
    }
}
