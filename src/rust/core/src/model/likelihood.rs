//! Maximum likelihood on a few columns, by Newton's method.

use super::secants::Secants;
use super::{Estimate, Information};
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::data::{Design, Response};
use crate::family::{Expansion, Family};
use crate::linalg::{LANES, Lanes, Matrix, dot, largest_magnitude};

const MOST_STEPS: usize = 100;
const MOST_HALVINGS: usize = 40;
/// Twice the fall in the loss that a further step would bring.
const CONVERGED: f64 = 1e-13;
const CONVERGED_FOR_A_TEST: f64 = 1e-9;
const NEGLIGIBLE: f64 = 0.01;
/// An old information matrix serves for as long as each step cuts that by this much.
const BRISK: f64 = 0.05;
/// Or by this much in a test on many columns, whose new matrix would cost dozens of steps.
const STEADY: f64 = 0.4;
const MANY_COLUMNS: usize = 100;
/// A link that still moves this far when the loss has stopped falling is on its way to infinity.
const RUNAWAY: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Likelihood<'a> {
    pub design: &'a Design<'a>,
    pub family: &'a dyn Family,
    pub runtime: &'a Runtime,
}

/// For unit-norm columns. One that depends on those before it keeps its start.
#[derive(Clone)]
pub struct Maximum {
    pub columns: Vec<usize>,
    pub coefficients: Vec<f64>,
    pub intercept: f64,
    pub links: Vec<f64>,
    pub expansion: Expansion,
    /// Whether the maximum is at infinity.
    pub is_separated: bool,
    pub has_converged: bool,
}

impl Maximum {
    pub fn terms(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.columns.iter().copied().zip(self.coefficients.iter().copied())
    }

    pub fn estimate(&self, design: &Design, has_intercept: bool) -> Result<Estimate> {
        let terms = self.terms().filter(|term| term.1.abs() > 1e-100);
        let estimate = Estimate::new(design, &Response::of_links(), terms)?;
        Ok(Estimate {
            intercept: f64::from(has_intercept) * (estimate.intercept + self.intercept),
            ..estimate
        })
    }
}

impl Likelihood<'_> {
    pub fn at(&self, intercept: f64, terms: impl Iterator<Item = (usize, f64)>) -> Maximum {
        let ((columns, coefficients), mut links): ((Vec<_>, Vec<_>), _) =
            (terms.unzip(), vec![0.0; self.design.height()]);
        self.design.link(
            intercept,
            columns.iter().copied().zip(coefficients.iter().copied()),
            &mut links,
        );
        Maximum {
            columns,
            coefficients,
            intercept,
            expansion: self.family.expand(&links),
            links,
            is_separated: false,
            has_converged: false,
        }
    }

    /// The better start for these columns: what a `nearby` fit has for them, or nothing.
    pub fn start(&self, columns: &[usize], nearby: Option<&Maximum>) -> Maximum {
        let intercept = if self.design.rows().intercept { self.family.null_link() } else { 0.0 };
        let empty = self.at(intercept, columns.iter().map(|&j| (j, 0.0)));
        let Some(nearby) = nearby else { return empty };
        let known =
            |&j: &usize| (j, nearby.terms().find(|term| term.0 == j).map_or(0.0, |term| term.1));
        let warm = self.at(nearby.intercept, columns.iter().map(known));
        if warm.expansion.loss < empty.expansion.loss { warm } else { empty }
    }

    pub fn curvature(&self, at: &Maximum) -> Result<Matrix> {
        at.expansion.information(self.design, &at.columns, 0, self.runtime)
    }

    pub fn information(&self, at: &Maximum) -> Result<Information> {
        self.factor(self.curvature(at)?, at)
    }

    /// `curvature` may be from a nearby fit.
    pub fn factor(&self, curvature: Matrix, at: &Maximum) -> Result<Information> {
        Information::new(curvature, at, self.design, self.runtime)
    }

    /// Minus the loss's, for each column and last for the intercept. Steps are in the same order.
    fn gradient(&self, at: &Maximum, scores: &[f64]) -> Vec<f64> {
        let rows = self.design.rows();
        let mut centred = rows.unweigh(scores);
        rows.center(&mut centred);
        let total = f64::from(rows.intercept) * scores.iter().sum::<f64>();
        let mut gradient = vec![total; at.columns.len() + 1];
        self.design.dots(at.columns.iter().copied(), &self.design.probe(&centred), &mut gradient);
        gradient
    }

    fn moved(&self, at: &Maximum, step: &[f64], share: f64) -> Maximum {
        self.at(
            at.intercept + share * step[at.columns.len()],
            at.terms().zip(step).map(|((j, b), step)| (j, b + share * step)),
        )
    }

    pub fn maximize(&self, columns: &[usize], nearby: Option<&Maximum>) -> Result<Maximum> {
        // Separation cannot be seen from infinity, but a larger model inherits it.
        let nearby = nearby.filter(|nearby| {
            !nearby.is_separated || nearby.columns.iter().all(|j| columns.contains(j))
        });
        let start = self.start(columns, nearby);
        let mut maximum = self.climb(self.steering(&start)?, start, (CONVERGED, BRISK))?;
        maximum.is_separated |= nearby.is_some_and(|nearby| nearby.is_separated);
        Ok(maximum)
    }

    fn steering(&self, at: &Maximum) -> Result<Information> {
        self.information(&Maximum { expansion: at.expansion.guarded(), ..at.clone() })
    }

    /// The maximum's loss to a test's precision, from a start and its `information`. Its
    /// coefficients are rough.
    pub fn least_loss(&self, information: Information, start: Maximum) -> Result<Maximum> {
        let brisk = if start.columns.len() >= MANY_COLUMNS { STEADY } else { BRISK };
        self.climb(information, start, (CONVERGED_FOR_A_TEST, brisk))
    }

    fn climb(
        &self,
        mut information: Information,
        mut at: Maximum,
        (tolerance, brisk): (f64, f64),
    ) -> Result<Maximum> {
        let (mut promised, mut secants) = (f64::INFINITY, Secants::default());
        for _ in 0..MOST_STEPS {
            self.runtime.check()?;
            let gradient = self.gradient(&at, &at.expansion.scores);
            let mut step = secants.step(&at, &gradient, &information);
            let is_fresh = dot(&step, &gradient) > brisk * promised;
            if is_fresh {
                (information, secants) = (self.steering(&at)?, Secants::default());
                step = secants.step(&at, &gradient, &information);
            }
            let promise = dot(&step, &gradient);
            let is_last = promise <= tolerance * (1e3 + at.expansion.loss);
            let mut trials =
                (0..MOST_HALVINGS).map(|k| self.moved(&at, &step, 0.5_f64.powi(k as i32)));
            let Some(mut next) =
                trials.find(|next| is_last || next.expansion.loss < at.expansion.loss)
            else {
                // Only rounding is left to gain, unless the information was too old to steer by.
                (at.has_converged, promised) = (is_fresh && promise < NEGLIGIBLE, 0.0);
                if is_fresh { break } else { continue }
            };
            next.has_converged = promise < NEGLIGIBLE || is_last;
            let counted = (0..at.links.len()).filter(|&i| self.design.rows().weight(i) > 0.0);
            next.is_separated =
                largest_magnitude(counted.map(|i| next.links[i] - at.links[i])) > RUNAWAY;
            (at, promised) = (next, promise);
            if is_last {
                break;
            }
        }
        Ok(at)
    }

    /// The maximum if it is finite, and otherwise Firth's estimate, which always is.
    pub fn finite(&self, maximum: Maximum) -> Result<Maximum> {
        self.finite_near(maximum, None)
    }

    /// The same, starting from a `nearby` finite fit.
    pub fn finite_near(&self, maximum: Maximum, nearby: Option<&Maximum>) -> Result<Maximum> {
        const PRECISION: f64 = 1e-8;
        if !maximum.is_separated {
            return Ok(maximum);
        }
        let mut at = self.start(&maximum.columns, nearby);
        let mut information = self.information(&at)?;
        let rank = information.rank;
        let penalised = |at: &Maximum, information: &Information| {
            let volume = information.log_determinant() / 2.0;
            let own =
                f64::from(self.design.rows().intercept) * at.expansion.total_weight().ln() / 2.0;
            if information.rank == rank { at.expansion.loss - volume - own } else { f64::INFINITY }
        };
        'steps: for _ in 0..MOST_STEPS {
            let gradient = self.gradient(&at, &self.firth_scores(&at, &information)?);
            let step = information.step(&at, gradient.clone());
            for halvings in (0..MOST_HALVINGS / 4).filter(|_| dot(&step, &gradient) > PRECISION) {
                self.runtime.check()?;
                let next = self.moved(&at, &step, 0.5_f64.powi(halvings as i32));
                let informed = self.information(&next)?;
                if penalised(&next, &informed) < penalised(&at, &information) {
                    (at, information) = (next, informed);
                    continue 'steps;
                }
            }
            break;
        }
        Ok(at)
    }

    /// The scores plus half the gradient of the information's log determinant. Along each of an
    /// orthonormal set of directions, that gradient is minus the scores' second difference.
    fn firth_scores(&self, at: &Maximum, information: &Information) -> Result<Vec<f64>> {
        const PROBE: f64 = 1e-3;
        let (whitener, expansion) = (information.whitener(self.runtime)?, &at.expansion);
        let direction = |k: usize| {
            let mut links = vec![
                f64::from(self.design.rows().intercept)
                    / expansion.total_weight().sqrt();
                at.links.len()
            ];
            if k < at.columns.len() {
                let slopes = whitener.row(k).to_vec();
                self.design.link(
                    -dot(&slopes, &information.means),
                    at.columns.iter().copied().zip(slopes),
                    &mut links,
                );
            }
            (largest_magnitude(links.iter().copied()).max(1e-100), links)
        };
        let mut scores = expansion.scores.clone();
        for block in blocks(at.columns.len() + 1, LANES / 2) {
            let directions: Vec<(f64, Vec<f64>)> = block.map(direction).collect();
            let shift = |i: usize, lane: usize| {
                directions
                    .get(lane / 2)
                    .map_or(0.0, |(size, links)| links[i] / size * [PROBE, -PROBE][lane % 2])
            };
            let mut values: Vec<Lanes> = (0..scores.len())
                .map(|i| Lanes::from_fn(|lane| at.links[i] + shift(i, lane)))
                .collect();
            self.family.evaluate(&mut values);
            for ((score, probed), middle) in scores.iter_mut().zip(&values).zip(&expansion.scores) {
                for (pair, (size, _)) in probed.0.chunks(2).zip(&directions) {
                    *score -= (pair[0] + pair[1] - 2.0 * middle) * (size / PROBE).powi(2) / 2.0;
                }
            }
        }
        Ok(scores)
    }
}
