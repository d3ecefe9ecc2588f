//! Goes down the grid by descent, a batch of lambdas at a time.

use super::Solver;
use crate::base::error::Result;
use crate::linalg::{LANES, largest_magnitude};
use crate::solve::Stop;
use crate::solve::grid::problem::{Models, Point};

/// Further values are put between lambdas that fall faster than this, down to this share of the
/// first.
pub const STEEPEST: f64 = 0.8;
const DEEPEST: f64 = 1e-6;

impl Solver<'_> {
    /// Goes on to the decreasing `lambdas` from wherever it is, unless it has stopped.
    pub fn descend(&mut self, lambdas: &[f64]) -> Result<()> {
        self.use_known_gram()?;
        let (unit, goal) = (self.problem.penalty.lambda_unit, self.points.len() + lambdas.len());
        let (mut ladder, top) = (Vec::new(), self.trail[1].lambda);
        let mut last = top;
        for &given in lambdas.iter().filter(|&&lambda| lambda > 0.0 || !self.problem.is_quadratic) {
            while last * STEEPEST > (given / unit).max(DEEPEST * top) && given > 0.0 {
                last *= STEEPEST;
                ladder.push((last, None));
            }
            last = last.min(given / unit);
            ladder.push((given / unit, Some(given)));
        }
        let penalised = ladder.partition_point(|rung| rung.0 > 0.0);
        for rungs in ladder[..penalised].chunks(LANES).chain(ladder[penalised..].chunks(1)) {
            if self.stop != Stop::Complete || !self.climb(rungs)? {
                break;
            }
        }
        let left = &lambdas[lambdas.len() - (goal - self.points.len())..];
        if let Some(&min_lambda) = left.last().filter(|_| self.stop == Stop::Complete) {
            let path = self.problem.is_quadratic.then(|| self.path(min_lambda)).transpose()?;
            if path.is_none_or(|path| self.follow(&path, left) < left.len()) {
                let is_separated = !self.problem.is_quadratic && self.runs_away(&self.trail[1])?;
                self.stop = if is_separated { Stop::Separated } else { Stop::Collinear };
            }
        }
        Ok(())
    }

    /// Whether every one of the `rungs` was certified.
    fn climb(&mut self, rungs: &[(f64, Option<f64>)]) -> Result<bool> {
        let (problem, is_unpenalised) = (&self.problem, rungs[0].0 == 0.0);
        let loose = || {
            problem
                .penalty
                .eligible()
                .filter(|&j| problem.penalty.ridge[j] == 0.0 && j >= problem.penalty.constrained)
        };
        // If no column ever enters, the first model is the unpenalised one too.
        if is_unpenalised
            && self.trail[1].lambda > 0.0
            && loose().count() > problem.design.rows().dimension()
        {
            self.stop = Stop::Separated;
            return Ok(false);
        }
        let starts: Vec<Point> = rungs.iter().map(|rung| self.extrapolate(rung.0)).collect();
        let points = self.descent.solve(problem, (&self.trail[1], &starts), self.tolerance)?;
        if is_unpenalised && points.first().map_or(Ok(true), |point| self.runs_away(point))? {
            self.stop = Stop::Separated;
            return Ok(false);
        }
        // Models that are too close would magnify their errors.
        if let Some(last) = points.last().filter(|last| last.lambda < self.trail[1].lambda) {
            let earlier = points.iter().rev().find(|point| {
                point.lambda * 0.9 > last.lambda && point.lambda < self.trail[1].lambda
            });
            self.trail = [earlier.unwrap_or(&self.trail[1]).clone(), last.clone()];
        }
        let is_whole = points.len() == rungs.len();
        for (point, given) in
            points.into_iter().zip(rungs).filter_map(|(point, rung)| Some((point, rung.1?)))
        {
            self.points.push(point);
            self.lambdas.push(given);
        }
        Ok(is_whole)
    }

    /// Along the line through the trail, which is exact between knots. No coefficient crosses zero.
    fn extrapolate(&self, lambda: f64) -> Point {
        let [earlier, last] = &self.trail;
        let span = earlier.lambda - last.lambda;
        let beyond =
            if span > 0.05 * last.lambda { (last.lambda - lambda).max(0.0) / span } else { 0.0 };
        let mut before = vec![0.0; self.design().width()];
        earlier.terms.iter().for_each(|&(j, b)| before[j] = b);
        let moved = |&(j, b): &(usize, f64)| {
            let new = b + beyond * (b - before[j]);
            (new * b > 0.0
                || self.problem.penalty.factors[j] == 0.0 && j >= self.problem.penalty.constrained)
                .then_some((j, new))
        };
        let intercept = last.intercept + beyond * (last.intercept - earlier.intercept);
        Point {
            lambda,
            intercept,
            terms: last.terms.iter().filter_map(moved).collect(),
            ..Point::default()
        }
    }

    /// Whether a Newton step still moves some link, though the gradient has vanished.
    fn runs_away(&self, point: &Point) -> Result<bool> {
        let working: Vec<usize> = point.terms.iter().map(|term| term.0).collect();
        let mut target = Models::new(std::slice::from_ref(point), &working, self.design().width());
        let at = self.problem.evaluate(&working, target.clone(), &mut Vec::new())?;
        self.problem.newton_step(&working, &at, 0, &mut target)?;
        let steps = target
            .coefficients
            .iter()
            .zip(&point.terms)
            .map(|(new, &(j, old))| (j, new.0[0] - old));
        let mut changes = vec![0.0; self.design().height()];
        self.design().combine(steps, &mut changes);
        Ok(largest_magnitude(changes) > 0.01)
    }
}
