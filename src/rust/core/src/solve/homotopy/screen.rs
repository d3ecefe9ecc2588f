//! Proves that columns outside a small watch list stay below lambda, mostly without reading them.
//!
//! Correlations are linear along a step, so only its end needs proof. Columns that earlier passes
//! cannot clear are tried on the 16-bit sketch, and only then exactly.

use super::candidates::Candidates;
use super::event::Step;

use super::bounds::SafeBounds;
use super::{NOISE, Options, keep_largest_first};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::{Design, Rounded, Sketch};
use crate::linalg::{add_scaled, norm};
use crate::solve::penalty::Penalty;

/// The usual number of candidates to aim for.
pub const WATCHED: usize = 10;

pub struct Screen<'a> {
    design: &'a Design<'a>,
    runtime: &'a Runtime,
    sketch: Option<&'a Sketch>,
    factors: &'a [f64],
    /// The penalty factor of each screened column, and infinity for all others.
    limits: Vec<f64>,
    /// One if only positive correlations count, else minus one.
    mirror: f64,
    bounds: SafeBounds,
    /// Steps taken and columns read since the last full pass.
    age: usize,
    reads: usize,
    /// Columns within this fraction of lambda are worth watching.
    band: f64,
    /// Candidates that do not count, such as columns in the active span, which ride along with
    /// lambda.
    pinned: usize,
    /// Columns in the band at the last step's end, each with the lambda at which it would tie.
    near: Vec<(f64, usize)>,
    /// Those of them that may have passed lambda.
    doubtful: Vec<(f64, usize)>,
    end: Vec<f64>,
    rounded: Rounded,
    suspects: Vec<usize>,
    products: Vec<f64>,
}

impl<'a> Screen<'a> {
    pub fn new(
        design: &'a Design<'a>,
        penalty: &'a Penalty,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let limit = |&factor: &f64| if factor > 0.0 { factor } else { f64::INFINITY };
        let sketch = design.sketch(runtime)?;
        Ok(Self {
            design,
            runtime,
            sketch,
            factors: &penalty.factors,
            limits: penalty.factors.iter().map(limit).collect(),
            mirror: if options.positive { 1.0 } else { -1.0 },
            bounds: SafeBounds::new(sketch.map_or(0.1 * NOISE, Sketch::error)),
            age: 0,
            reads: 0,
            band: 0.2,
            pinned: 0,
            near: Vec::new(),
            doubtful: Vec::new(),
            end: Vec::new(),
            rounded: Rounded::default(),
            suspects: Vec::with_capacity(design.width()),
            products: Vec::new(),
        })
    }

    /// Some of the screened columns that pass lambda before the step ends, if there are any.
    /// They are no longer screened.
    pub fn violators(
        &mut self,
        residual: &[f64],
        velocity: &[f64],
        step: &Step,
    ) -> Result<Vec<usize>> {
        self.end.clear();
        self.end.extend_from_slice(residual);
        add_scaled(&mut self.end, -step.length, velocity);
        let length = norm(&self.end);
        self.near.clear();
        if length <= NOISE {
            return Ok(Vec::new());
        }
        let threshold = step.lambda * (1.0 - self.band);
        self.bounds.find_suspects(
            &self.end,
            (threshold, self.mirror),
            &self.limits,
            &mut self.suspects,
        );
        self.measure_suspects()?;

        let error = self.bounds.error * length;
        self.doubtful.clear();
        for (&j, &product) in self.suspects.iter().zip(&self.products) {
            let (pull, limit) = (self.pull(product), self.limits[j]);
            if pull + error > threshold * limit {
                self.near.push((pull / limit, j));
                if pull + error > step.lambda * limit {
                    self.doubtful.push((pull / limit, j));
                }
            }
        }
        Ok(self.confirm(step.lambda))
    }

    fn pull(&self, correlation: f64) -> f64 {
        correlation.max(self.mirror * correlation)
    }

    /// Finds the suspects' rough products, by a full pass once that is the cheaper way on average.
    fn measure_suspects(&mut self) -> Result<()> {
        let (design, sketch) = (self.design, self.sketch);
        let probe = design.probe(&self.end);
        if let Some(sketch) = sketch {
            sketch.round(&self.end, &mut self.rounded);
        }
        self.age += 1;
        self.reads += self.suspects.len();
        let due = self.suspects.len() * (self.age + 1) > design.width() + self.reads;
        if !(due || self.bounds.is_empty() || 2 * self.suspects.len() > design.width()) {
            self.products.resize(self.suspects.len(), 0.0);
            match sketch {
                Some(sketch) => {
                    sketch.dots(|k| self.suspects[k], &self.rounded, &mut self.products)
                }
                None => design.dots(self.suspects.iter().copied(), &probe, &mut self.products),
            }
            return Ok(());
        }
        let products = design.map_columns(self.runtime, |columns, slots| match sketch {
            Some(sketch) => sketch.dots(|k| columns.start + k, &self.rounded, slots),
            None => design.dots(columns, &probe, slots),
        })?;
        self.products.clear();
        self.products.extend(self.suspects.iter().map(|&j| products[j]));

        self.bounds.add(&self.end, products);
        (self.age, self.reads) = (0, 0);
        Ok(())
    }

    /// The worst of the doubtful columns that pass `lambda` by their exact products.
    fn confirm(&mut self, lambda: f64) -> Vec<usize> {
        let probe = self.design.probe(&self.end);
        keep_largest_first(&mut self.doubtful, WATCHED);
        let passes =
            |&j: &usize| self.pull(self.design.dot(j, &probe)) > lambda * self.limits[j] + NOISE;
        let violators: Vec<usize> =
            self.doubtful.iter().map(|&(_, j)| j).filter(passes).take(WATCHED).collect();
        violators.iter().for_each(|&j| self.limits[j] = f64::INFINITY);
        violators
    }

    /// Takes back the candidates furthest from `lambda`, and returns nearer columns to watch, so
    /// that there are about `watched`.
    pub fn exchange(
        &mut self,
        candidates: &mut Candidates,
        lambda: f64,
        watched: usize,
    ) -> Vec<usize> {
        keep_largest_first(&mut self.near, WATCHED / 2);
        let newcomers: Vec<usize> = self.near.drain(..).take(WATCHED / 2).map(|(_, j)| j).collect();
        newcomers.iter().for_each(|&j| self.limits[j] = f64::INFINITY);
        if candidates.count() >= self.pinned + watched + WATCHED / 2 {
            self.release(candidates, lambda, watched);
        } else if candidates.count() + newcomers.len() < self.pinned + watched {
            self.band = (1.2 * self.band).min(0.5);
        }
        newcomers
    }

    fn release(&mut self, candidates: &mut Candidates, lambda: f64, watched: usize) {
        for slot in 0..candidates.count() {
            let (correlation, factor) =
                (candidates.correlations[slot], self.factors[candidates.columns[slot]]);
            let rides = (correlation - lambda * candidates.slopes[slot]).abs() <= NOISE;
            if !(rides || candidates.barred[slot] || factor == 0.0) {
                self.near.push((self.pull(correlation) / factor, slot));
            }
        }
        self.pinned = candidates.count() - self.near.len();
        if self.near.len() > watched {
            keep_largest_first(&mut self.near, watched);
            self.band = (1.0 - self.near[watched].0 / lambda).clamp(1e-3, 0.5);
            let leaving = &mut self.near[watched..];
            leaving.sort_unstable_by_key(|&(_, slot)| std::cmp::Reverse(slot));
            for &(_, slot) in &*leaving {
                let j = candidates.remove(slot);
                self.limits[j] = self.factors[j];
            }
        }
    }
}
