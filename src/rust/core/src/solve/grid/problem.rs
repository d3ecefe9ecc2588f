//! A penalised loss, and how far sixteen models are from minimising it.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::family::{Expansion, Family, Totals};
use crate::linalg::{Columns, LANES, Lanes, widest};
use crate::solve::penalty::Penalty;

pub struct Problem<'a> {
    pub design: Design<'a>,
    pub family: Box<dyn Family>,
    pub is_quadratic: bool,
    /// For squared error, each column's product with the response, if the design holds its Gram
    /// matrix.
    pub correlations: Option<Vec<f64>>,
    pub penalty: Penalty,
    pub runtime: &'a Runtime,
}

/// One model, for unit-norm columns.
#[derive(Debug, Clone, Default)]
pub struct Point {
    pub lambda: f64,
    pub intercept: f64,
    pub terms: Vec<(usize, f64)>,
    /// Infinite until it is measured.
    pub loss: f64,
    /// Not a number until it is measured.
    pub breach: f64,
}

/// A model in each lane, on the same working columns.
#[derive(Clone, Default)]
pub struct Models {
    pub lambdas: Lanes,
    pub intercepts: Lanes,
    pub coefficients: Vec<Lanes>,
}

pub struct Iterate {
    pub models: Models,
    pub totals: Totals,
    /// Minus the loss's, for the working columns.
    pub gradients: Vec<Lanes>,
    /// How much of a gradient may be rounding.
    pub rounding: Lanes,
    pub objectives: Lanes,
}

impl Models {
    /// Spare lanes repeat the last point.
    pub fn new(points: &[Point], working: &[usize], width: usize) -> Self {
        let point = |lane: usize| &points[lane.min(points.len() - 1)];
        let (mut slots, mut coefficients) = (vec![0; width], vec![Lanes::default(); working.len()]);
        working.iter().enumerate().for_each(|(k, &j)| slots[j] = k);
        for lane in 0..LANES {
            point(lane).terms.iter().for_each(|&(j, b)| coefficients[slots[j]].0[lane] += b);
        }
        let lambdas = Lanes::from_fn(|lane| point(lane).lambda);
        Self { lambdas, intercepts: Lanes::from_fn(|lane| point(lane).intercept), coefficients }
    }

    pub fn terms(&self, working: &[usize], lane: usize) -> impl Iterator<Item = (usize, f64)> {
        let all = working.iter().zip(&self.coefficients).map(move |(&j, b)| (j, b.0[lane]));
        all.filter(|&(_, b)| b != 0.0)
    }

    /// Each lane goes its share of the way to `target`. A whole step lands on exact zeros.
    pub fn towards(&self, target: &Self, shares: Lanes) -> Self {
        let between =
            |(&from, &to): (&Lanes, &Lanes)| from * (Lanes::splat(1.0) - shares) + to * shares;
        Self {
            lambdas: self.lambdas,
            intercepts: between((&self.intercepts, &target.intercepts)),
            coefficients: self.coefficients.iter().zip(&target.coefficients).map(between).collect(),
        }
    }
}

impl Iterate {
    pub fn point(&self, working: &[usize], lane: usize, breaches: Lanes) -> Point {
        Point {
            lambda: self.models.lambdas.0[lane],
            intercept: self.models.intercepts.0[lane],
            terms: self.models.terms(working, lane).collect(),
            loss: self.totals.loss.0[lane],
            breach: breaches.0[lane],
        }
    }
}

impl Problem<'_> {
    /// Leaves each row's `scores`, unless the Gram matrix stands for the rows.
    pub fn evaluate(
        &self,
        working: &[usize],
        models: Models,
        scores: &mut Vec<Lanes>,
    ) -> Result<Iterate> {
        const ROUNDING: f64 = 2e-14;
        let (design, total) = (&self.design, self.design.rows().total);
        let (totals, gradients) = match self.by_gram(working, &models)? {
            Some(found) => found,
            None => {
                scores.resize(design.height(), Lanes::default());
                design.links(
                    working,
                    (models.intercepts, &models.coefficients),
                    scores,
                    self.runtime,
                )?;
                let totals = self.family.evaluate(scores);
                let gradients = design.gradients(working, (scores, totals.score), self.runtime)?;
                (totals, gradients)
            }
        };
        // Each link is off by some of the last digits of its terms, and of the exponential.
        let digits = models.intercepts.map(|a| a.abs() + f64::from(!self.is_quadratic));
        let sizes =
            models.coefficients.iter().fold(digits * total.sqrt(), |sum, b| sum + b.map(f64::abs));
        let objectives = totals.loss + self.penalties(working, &models);
        let rounding = (sizes * totals.curvature * total.recip() + Lanes::splat(1.0)) * ROUNDING;
        Ok(Iterate { models, totals, gradients, rounding, objectives })
    }

    pub fn penalties(&self, working: &[usize], models: &Models) -> Lanes {
        widest(
            #[inline(always)]
            || {
                let mut sums = Lanes::default();
                for (&j, &b) in working.iter().zip(&models.coefficients) {
                    sums += b.map(f64::abs) * models.lambdas * self.penalty.factors[j]
                        + b * b * (self.penalty.ridge[j] / 2.0);
                }
                sums
            },
        )
    }

    /// Moves each lane as far towards `target` as keeps its objective under its ceiling.
    pub fn approach(
        &self,
        working: &[usize],
        (from, target): (&Models, &Models),
        ceilings: Lanes,
        scores: &mut Vec<Lanes>,
        most_halvings: usize,
    ) -> Result<Iterate> {
        let mut shares = Lanes::splat(1.0);
        for halvings in 0.. {
            let trial = self.evaluate(working, from.towards(target, shares), scores)?;
            let is_lower = |lane: usize| trial.objectives.0[lane] <= ceilings.0[lane];
            if halvings == most_halvings || (0..LANES).all(is_lower) {
                return Ok(trial);
            }
            let cut = if halvings + 1 < most_halvings { 0.5 } else { 0.0 };
            shares = Lanes::from_fn(|lane| shares.0[lane] * if is_lower(lane) { 1.0 } else { cut });
        }
        unreachable!("the halvings are bounded")
    }

    /// The totals and gradients without a pass over the rows, if that keeps the loss's digits.
    fn by_gram(&self, working: &[usize], models: &Models) -> Result<Option<(Totals, Vec<Lanes>)>> {
        const CANCELLED: f64 = 1e-9;
        let (Some(correlations), Some(gradients)) =
            (&self.correlations, self.gram_gradients(working, working, models)?)
        else {
            return Ok(None);
        };
        let (mut loss, mut size) = (Lanes::splat(0.5), Lanes::splat(1.0));
        for ((&j, &b), &gradient) in working.iter().zip(&models.coefficients).zip(&gradients) {
            loss += b * (gradient + Lanes::splat(correlations[j])) * -0.5;
            size += b.map(f64::abs);
        }
        let totals =
            Totals { loss, curvature: Lanes::splat(self.design.rows().total), ..Totals::default() };
        Ok(((size * size * CANCELLED - loss).largest() < 0.0).then_some((totals, gradients)))
    }

    /// The `listed` columns' gradients, if there is a Gram matrix to give them.
    pub fn gram_gradients(
        &self,
        listed: &[usize],
        working: &[usize],
        models: &Models,
    ) -> Result<Option<Vec<Lanes>>> {
        const COLUMNS_PER_TASK: usize = 128;
        let (Some(correlations), Some(gram)) = (&self.correlations, self.design.known_gram())
        else {
            return Ok(None);
        };
        let mut all = vec![Lanes::default(); gram.nrows()];
        working.iter().zip(&models.coefficients).for_each(|(&j, &b)| all[j] = b);
        let parts = self.runtime.map(
            listed.chunks(COLUMNS_PER_TASK),
            2 * listed.len() * all.len(),
            |listed| {
                let mut gradients = Vec::with_capacity(listed.len());
                for four in listed.chunks(4) {
                    let (all, columns) =
                        (&all[..], [0, 1, 2, 3].map(|k| gram.col(four[k % four.len()])));
                    let products = widest(
                        #[inline(always)]
                        move || Lanes::<f64>::dot_four(all, columns),
                    );
                    gradients.extend(
                        four.iter()
                            .zip(products)
                            .map(|(&j, fit)| Lanes::splat(correlations[j]) - fit),
                    );
                }
                Ok(gradients)
            },
        )?;
        Ok(Some(parts.concat()))
    }

    /// The worst breach of the optimality conditions by the intercept or a working column, beyond
    /// rounding, as a share of that column's lambda.
    pub fn breaches(&self, working: &[usize], at: &Iterate) -> Lanes {
        let (penalty, rows, lambdas) = (&self.penalty, self.design.rows(), at.models.lambdas);
        widest(
            #[inline(always)]
            || {
                let intercept =
                    at.totals.score.map(f64::abs) * (f64::from(rows.intercept) / rows.total.sqrt());
                let mut worst = intercept - at.rounding;
                for ((&j, &b), &gradient) in
                    working.iter().zip(&at.models.coefficients).zip(&at.gradients)
                {
                    let (gradient, bounds) =
                        (gradient - b * penalty.ridge[j], lambdas * penalty.factors[j]);
                    let excess = Lanes::from_fn(
                        #[inline(always)]
                        |lane| {
                            let (b, gradient, bound) =
                                (b.0[lane], gradient.0[lane], bounds.0[lane]);
                            if b == 0.0 {
                                penalty.pull(j, gradient) - bound
                            } else {
                                (gradient - bound.copysign(b)).abs()
                            }
                        },
                    );
                    worst = worst.max((excess - at.rounding) * penalty.factors[j].max(1.0).recip());
                }
                let is_finite = |lane: usize| at.objectives.0[lane].is_finite();
                Lanes::from_fn(|lane| match worst.0[lane] {
                    excess if excess <= 0.0 && is_finite(lane) => 0.0,
                    excess if is_finite(lane) => excess / lambdas.0[lane],
                    _ => f64::INFINITY,
                })
            },
        )
    }

    pub fn expand(&self, working: &[usize], models: &Models, lane: usize) -> Expansion {
        let mut links = vec![0.0; self.design.height()];
        self.design.link(models.intercepts.0[lane], models.terms(working, lane), &mut links);
        self.family.expand(&links)
    }

    /// The intercept's step, when the coefficients' steps shift the links by `shift` on average.
    pub fn intercept_step(&self, at: &Iterate, lane: usize, shift: f64) -> f64 {
        let own = at.totals.score.0[lane] / at.totals.curvature.0[lane].max(f64::MIN_POSITIVE);
        if self.design.rows().intercept { own - shift } else { 0.0 }
    }
}
