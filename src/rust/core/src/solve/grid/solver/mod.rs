//! One problem's solutions at ever smaller values of lambda, by whichever method is quicker.

mod ladder;

use super::Solutions;
use super::descent::Descent;
use super::problem::{Models, Point, Problem};
use crate::base::error::{Fault, Result};
use crate::base::runtime::Runtime;
use crate::data::{Design, Response};
use crate::family::{Law, Outcome};
use crate::linalg::LANES;
use crate::solve::penalty::Penalty;
use crate::solve::{Kind, KnotStore, Options, Path, Stop, exact_path, wants_gram};
use ladder::STEEPEST;

/// Free columns that fit or separate the outcome leave a first lambda below this.
const ROUNDING: f64 = 1e-9;

pub struct Solver<'a> {
    problem: Problem<'a>,
    options: Options<'a>,
    /// Centred and of unit norm for squared error. A likelihood's only has its scaling, of one.
    response: Response,
    tolerance: f64,
    descent: Descent,
    /// The two latest models, from which the next are extrapolated.
    trail: [Point; 2],
    points: Vec<Point>,
    /// As the caller gave them.
    lambdas: Vec<f64>,
    null_loss: f64,
    has_intercept: bool,
    pub stop: Stop,
}

impl<'a> Solver<'a> {
    pub fn new(
        design: Design<'a>,
        outcome: &Outcome,
        options: Options<'a>,
        tolerance: f64,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let (rows, is_quadratic) = (design.rows(), outcome.law == Law::Gaussian);
        let (response, family) = if is_quadratic {
            let response = design.response(&outcome.y)?;
            let family = Outcome::gaussian(rows.unweigh(&response.values)).family(rows);
            (response, family)
        } else if outcome.is_informative(rows) {
            (Response::of_links(), outcome.family(rows))
        } else {
            return Err(Fault::NoEvents.into());
        };
        let penalty = Penalty::new(&design, response.scaling.norm, &options)?;
        let mut solver = Self {
            null_loss: f64::from(response.scaling.norm > 0.0) / 2.0,
            problem: Problem { design, family, is_quadratic, correlations: None, penalty, runtime },
            options,
            response,
            tolerance,
            descent: Descent::default(),
            trail: Default::default(),
            points: Vec::new(),
            lambdas: Vec::new(),
            has_intercept: outcome.has_intercept(),
            stop: Stop::Complete,
        };
        if !is_quadratic {
            solver.fit_unpenalised()?;
        }
        Ok(solver)
    }

    fn fit_unpenalised(&mut self) -> Result<()> {
        let problem = &mut self.problem;
        let free = problem
            .penalty
            .factors
            .iter()
            .map(|&f| if f == 0.0 { f } else { f64::INFINITY })
            .collect();
        let factors = std::mem::replace(&mut problem.penalty.factors, free);
        let intercept =
            if problem.design.rows().intercept { problem.family.null_link() } else { 0.0 };
        let empty = Point { intercept, loss: f64::INFINITY, ..Point::default() };
        let found =
            self.descent.solve(problem, (&empty, std::slice::from_ref(&empty)), self.tolerance)?;
        problem.penalty.factors = factors;
        let mut start = found.into_iter().next().ok_or(Fault::UnpenalisedFitFails)?;
        let mut links = vec![0.0; problem.design.height()];
        problem.design.link(start.intercept, start.terms.iter().copied(), &mut links);
        let mut scores = problem.design.rows().unweigh(&problem.family.expand(&links).scores);
        problem.design.rows().center(&mut scores);
        let (gradients, penalty) =
            (problem.design.correlations(&scores, problem.runtime)?, &problem.penalty);
        let entries = penalty.eligible().filter(|&j| penalty.factors[j] > 0.0);
        start.lambda =
            entries.map(|j| penalty.pull(j, gradients[j]) / penalty.factors[j]).fold(0.0, f64::max);
        start.lambda *= f64::from(start.lambda > ROUNDING);
        self.null_loss = start.loss;
        self.trail = [start.clone(), start];
        Ok(())
    }

    pub fn design(&self) -> &Design<'a> {
        &self.problem.design
    }

    pub fn response(&self) -> &Response {
        &self.response
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }

    /// The least lambda that keeps every penalised column out, before anything is solved.
    pub fn first_lambda(&self, path: Option<&Path>) -> f64 {
        let unit = self.problem.penalty.lambda_unit;
        let first = path.map_or(self.trail[1].lambda * unit, |path| path.lambdas[0]);
        let is_rounding = first <= ROUNDING * unit && self.problem.penalty.factors.contains(&0.0);
        if is_rounding { 0.0 } else { first }
    }

    /// Holds the Gram matrix, if solving down to `min_lambda` is quicker on it.
    pub fn prefer_gram(&mut self, min_lambda: f64) -> Result<()> {
        if !self.problem.is_quadratic {
            return Ok(());
        }
        let (options, Problem { design, runtime, .. }) =
            (Options { min_lambda, ..self.options }, &mut self.problem);
        // Descent on dense columns builds only the part that it uses, and on sparse ones it needs
        // none.
        let is_small = design.width().pow(2) <= 2 * (design.stored() + 10 * design.height());
        let would_build =
            (design.is_sparse() && is_small) || Self::handover(design, &options) == usize::MAX;
        if would_build && wants_gram(design, &self.response, &options, runtime)? {
            design.hold_gram(runtime)?;
        }
        Ok(())
    }

    /// For squared error, lets a Gram matrix that the design holds stand for its rows.
    fn use_known_gram(&mut self) -> Result<()> {
        let Problem { design, is_quadratic, correlations, runtime, .. } = &mut self.problem;
        if *is_quadratic
            && correlations.is_none()
            && self.response.scaling.norm > 0.0
            && design.known_gram().is_some()
        {
            *correlations = Some(design.correlations(&self.response.values, runtime)?);
        }
        Ok(())
    }

    /// For squared error, the exact path for as long as it is the quicker way.
    pub fn short_path(
        &self,
        (min_lambda, min_ratio): (f64, f64),
        most: usize,
    ) -> Result<Option<Path>> {
        let max_size = Self::handover(self.design(), &self.options).min(most);
        let options = Options { min_lambda, min_ratio, max_size, ..self.options };
        self.problem
            .is_quadratic
            .then(|| exact_path(self.design(), &self.response, &options, self.problem.runtime))
            .transpose()
    }

    /// The size of model at which descent takes over, since an exact path costs its cube.
    pub fn handover(design: &Design, options: &Options) -> usize {
        // Up to these ranks the homotopy is quicker to the very end, on a Gram matrix and on rows.
        const SHORT_TALL: usize = 2500;
        const SHORT_WIDE: usize = 1300;
        const DENSE_SIZE: usize = 300;
        let (size, short) = if design.is_sparse() {
            let size = (design.stored() as f64).cbrt() as usize + 20;
            (size, if design.suits_gram() { 7 * size } else { 3 * size })
        } else {
            (DENSE_SIZE, if design.suits_gram() { SHORT_TALL } else { SHORT_WIDE })
        };
        let is_long = design.width().min(design.rows().dimension()) > short;
        if options.kind == Kind::Lasso && is_long { size } else { usize::MAX }
    }

    /// For squared error, the exact path however long it is.
    pub fn path(&self, min_lambda: f64) -> Result<Path> {
        let options = Options { min_lambda, max_size: usize::MAX, ..self.options };
        exact_path(self.design(), &self.response, &options, self.problem.runtime)
    }

    /// Reads off the path the leading `lambdas` that it reaches, and returns their number.
    pub fn follow(&mut self, path: &Path, lambdas: &[f64]) -> usize {
        let (unit, end) = (self.problem.penalty.lambda_unit, path.lambdas[path.last().knot]);
        let mut sums = vec![0.0; self.design().width()];
        let mut point = |lambda: f64| {
            let terms = || path.knots().terms(path.position(lambda));
            terms().for_each(|(j, b)| sums[j] += b);
            let terms = terms()
                .map(|(j, _)| (j, std::mem::take(&mut sums[j])))
                .filter(|term| term.1 != 0.0);
            Point {
                lambda: lambda / unit,
                terms: terms.collect(),
                loss: f64::INFINITY,
                breach: f64::NAN,
                ..Point::default()
            }
        };
        let reached = &lambdas[..lambdas.partition_point(|&lambda| lambda >= end * (1.0 - 1e-13))];
        self.points.extend(reached.iter().map(|&lambda| point(lambda)));
        self.lambdas.extend(reached);
        self.trail = [point(end / STEEPEST), point(end)];
        reached.len()
    }

    /// Measures the models that were read off a path, whose own screen has cleared the other
    /// columns.
    pub fn measure(&mut self) -> Result<()> {
        self.use_known_gram()?;
        let (width, mut scores) = (self.design().width(), Vec::new());
        let mut unknown: Vec<&mut Point> =
            self.points.iter_mut().filter(|point| point.breach.is_nan()).collect();
        for points in unknown.chunks_mut(LANES) {
            let (mut is_new, copies) = (
                vec![true; width],
                points.iter().map(|point| (*point).clone()).collect::<Vec<Point>>(),
            );
            let used = copies.iter().flat_map(|point| point.terms.iter().map(|term| term.0));
            let working: Vec<usize> = used.filter(|&j| std::mem::take(&mut is_new[j])).collect();
            let at = self.problem.evaluate(
                &working,
                Models::new(&copies, &working, width),
                &mut scores,
            )?;
            let breaches = self.problem.breaches(&working, &at);
            for (lane, point) in points.iter_mut().enumerate() {
                // A path that reaches zero ends at least squares, by an orthonormal basis if need
                // be.
                (point.loss, point.breach) = (
                    at.totals.loss.0[lane],
                    if point.lambda > 0.0 { breaches.0[lane] } else { 0.0 },
                );
            }
        }
        Ok(())
    }

    /// Drops the models from the first that is not within the tolerance, and returns whether all
    /// were.
    pub fn verify(&mut self) -> Result<bool> {
        self.measure()?;
        let failed = self.points.iter().position(|point| point.breach > self.tolerance);
        if let Some(count) = failed {
            self.trail = [self.points[count].clone(), self.points[count].clone()];
            self.truncate(count);
        }
        Ok(failed.is_none())
    }

    fn truncate(&mut self, count: usize) {
        self.points.truncate(count);
        self.lambdas.truncate(count);
    }

    /// Ends the solutions before the first that `fails`, given its size and the share of deviance
    /// that the one before it explains.
    pub fn stop_at(&mut self, stop: Stop, fails: impl Fn(usize, f64) -> bool) {
        let explained =
            |k: usize| if k == 0 { 0.0 } else { 1.0 - self.points[k - 1].loss / self.null_loss };
        if let Some(count) =
            (0..self.points.len()).find(|&k| fails(self.size(&self.points[k]), explained(k)))
        {
            self.truncate(count);
            self.stop = stop;
        }
    }

    fn size(&self, point: &Point) -> usize {
        point.terms.iter().filter(|term| term.0 < self.options.predictors).count()
    }

    /// In the caller's units, from the solution at `first` on.
    pub fn solutions(&self, first: usize) -> Result<Solutions> {
        let (points, unit) = (&self.points[first..], 2.0 * self.response.scaling.norm.powi(2));
        let mut store = KnotStore::with_capacity(
            points.len(),
            points.iter().map(|point| point.terms.len()).sum(),
        );
        points.iter().try_for_each(|point| store.push(point.terms.iter().copied()))?;
        let mut intercepts = store.restate(self.design(), &self.response)?;
        for (intercept, point) in intercepts.iter_mut().zip(points) {
            *intercept = f64::from(self.has_intercept)
                * (*intercept + point.intercept * self.response.scaling.norm);
        }
        Ok(Solutions {
            lambdas: self.lambdas[first..].to_vec(),
            store,
            intercepts,
            sizes: points.iter().map(|point| self.size(point)).collect(),
            deviances: points.iter().map(|point| point.loss.max(0.0) * unit).collect(),
            null_deviance: self.null_loss.max(0.0) * unit,
            breaches: points.iter().map(|point| point.breach).collect(),
            column_norms: (0..self.design().width())
                .map(|j| self.design().scaling(j).norm)
                .collect(),
            stop: self.stop,
        })
    }
}
