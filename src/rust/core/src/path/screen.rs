//! Proves that columns outside a small watch list stay below lambda, mostly without reading them.
//!
//! Correlations are linear along a step, so only its end needs proof. The residual there is written
//! as a combination of a few earlier residuals, whose products with all columns are known, plus a
//! remainder `e`: a unit-norm column is then within `‖e‖` of the same combination of its products.
//! Columns that this does not clear are tried on the 16-bit sketch, and only then exactly.

use super::event::Step;
use super::geometry::Candidates;
use super::penalty::Penalty;
use super::{NOISE, Options};
use crate::design::{Design, Rounded, Sketch};
use crate::error::Result;
use crate::linalg::{add_scaled, dot, norm, scale, solve_small, vectorized};
use crate::runtime::Runtime;

const REFERENCES: usize = 3;
/// The number of candidates to aim for.
const WATCHED: usize = 16;

/// An earlier residual, scaled to unit norm, and its rough products with all columns.
struct Reference {
    vector: Vec<f64>,
    products: Vec<f64>,
}

pub struct Screen<'a> {
    design: &'a Design<'a>,
    runtime: &'a Runtime,
    sketch: Option<&'a Sketch>,
    factors: &'a [f64],
    /// The penalty factor of each screened column, and infinity for all others.
    limits: Vec<f64>,
    /// One if only positive correlations count, else minus one.
    mirror: f64,
    references: Vec<Reference>,
    /// Steps taken and columns read since the last full pass.
    age: usize,
    reads: usize,
    /// Columns within this fraction of lambda are worth watching.
    band: f64,
    /// Columns in the band at the last step's end, each with the lambda at which it would tie.
    near: Vec<(f64, usize)>,
    end: Vec<f64>,
    remainder: Vec<f64>,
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
        Ok(Self {
            design,
            runtime,
            sketch: (!design.is_sparse()).then(|| design.sketch(runtime)).transpose()?,
            factors: &penalty.factors,
            limits: penalty.factors.iter().map(limit).collect(),
            mirror: if options.positive { 1.0 } else { -1.0 },
            references: Vec::new(),
            age: 0,
            reads: 0,
            band: 0.2,
            near: Vec::new(),
            end: Vec::new(),
            remainder: Vec::new(),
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
        self.find_suspects(threshold);
        self.measure_suspects(length)?;

        let error = self.rough_error() * length;
        let mut doubtful = Vec::new();
        for (&j, &product) in self.suspects.iter().zip(&self.products) {
            let (pull, limit) = (self.pull(product), self.limits[j]);
            if pull + error > threshold * limit {
                self.near.push((pull / limit, j));
                if pull + error > step.lambda * limit {
                    doubtful.push((pull / limit, j));
                }
            }
        }
        Ok(self.confirm(doubtful, step.lambda))
    }

    fn pull(&self, correlation: f64) -> f64 {
        correlation.max(self.mirror * correlation)
    }

    fn rough_error(&self) -> f64 {
        self.sketch.map_or(0.1 * NOISE, Sketch::error)
    }

    /// The mix of references nearest the step's end, and a bound on the error of its products.
    fn extrapolate(&mut self) -> ([f64; REFERENCES], f64) {
        let (references, error) = (&self.references, self.rough_error());
        // Damping keeps the mix small enough that the references' own errors do not dominate.
        let damping = |a: usize, b: usize| if a == b { error * error + 1e-12 } else { 0.0 };
        let entry =
            |a: usize, b: usize| dot(&references[a].vector, &references[b].vector) + damping(a, b);
        let right = references.iter().map(|reference| dot(&reference.vector, &self.end)).collect();
        let solution = solve_small(entry, right).unwrap_or_default();
        let mut mix = [0.0; REFERENCES];
        self.remainder.clone_from(&self.end);
        for ((share, value), reference) in mix.iter_mut().zip(solution).zip(references) {
            *share = value;
            add_scaled(&mut self.remainder, -value, &reference.vector);
        }
        (mix, norm(&self.remainder) + error * mix.iter().map(|share| share.abs()).sum::<f64>())
    }

    /// Lists the screened columns that the references cannot prove to be below `threshold`.
    fn find_suspects(&mut self, threshold: f64) {
        let (mix, margin) = self.extrapolate();
        let (limits, mirror) = (&self.limits, self.mirror);
        self.suspects.clear();
        let Some(newest) = self.references.last() else {
            return self.suspects.extend((0..limits.len()).filter(|&j| limits[j].is_finite()));
        };
        let known: [&[f64]; REFERENCES] =
            std::array::from_fn(|k| &self.references.get(k).unwrap_or(newest).products[..]);
        let suspects = &mut self.suspects;
        vectorized(
            #[inline(always)]
            move || {
                for (block, limits) in limits.chunks(64).enumerate() {
                    let first = 64 * block;
                    let [a, b, c] = known.map(|products| &products[first..][..limits.len()]);
                    let mut flags: u64 = 0;
                    for i in 0..limits.len() {
                        let guess = mix[0] * a[i] + mix[1] * b[i] + mix[2] * c[i];
                        let room = threshold * limits[i] - margin;
                        flags |= u64::from((guess > room) | (mirror * guess > room)) << i;
                    }
                    while flags != 0 {
                        suspects.push(first + flags.trailing_zeros() as usize);
                        flags &= flags - 1;
                    }
                }
            },
        );
    }

    /// Finds the suspects' rough products, by a full pass once that is the cheaper way on average.
    fn measure_suspects(&mut self, length: f64) -> Result<()> {
        let (design, sketch) = (self.design, self.sketch);
        let probe = design.probe(&self.end);
        if let Some(sketch) = sketch {
            sketch.round(&self.end, &mut self.rounded);
        }
        self.age += 1;
        self.reads += self.suspects.len();
        let due = self.suspects.len() * (self.age + 1) > design.width() + self.reads;
        if !(due || self.references.is_empty() || 2 * self.suspects.len() > design.width()) {
            self.products.resize(self.suspects.len(), 0.0);
            let suspects = self.suspects.iter().copied();
            match sketch {
                Some(sketch) => sketch.dots(suspects, &self.rounded, &mut self.products),
                None => design.dots(suspects, &probe, &mut self.products),
            }
            return Ok(());
        }
        let mut products = design.map_columns(self.runtime, |columns, slots| match sketch {
            Some(sketch) => sketch.dots(columns, &self.rounded, slots),
            None => design.dots(columns, &probe, slots),
        })?;
        self.products.clear();
        self.products.extend(self.suspects.iter().map(|&j| products[j]));

        let mut vector = self.end.clone();
        scale(&mut vector, length.recip());
        scale(&mut products, length.recip());
        if self.references.len() == REFERENCES {
            self.references.remove(0);
        }
        self.references.push(Reference { vector, products });
        (self.age, self.reads) = (0, 0);
        Ok(())
    }

    /// The worst of the doubtful columns that pass `lambda` by their exact products.
    fn confirm(&mut self, mut doubtful: Vec<(f64, usize)>, lambda: f64) -> Vec<usize> {
        let probe = self.design.probe(&self.end);
        keep_largest_first(&mut doubtful, WATCHED);
        let passes =
            |&j: &usize| self.pull(self.design.dot(j, &probe)) > lambda * self.limits[j] + NOISE;
        let violators: Vec<usize> =
            doubtful.into_iter().map(|(_, j)| j).filter(passes).take(WATCHED).collect();
        violators.iter().for_each(|&j| self.limits[j] = f64::INFINITY);
        violators
    }

    /// Takes back the candidates furthest from `lambda`, and returns nearer columns to watch.
    pub fn exchange(&mut self, candidates: &mut Candidates, lambda: f64) -> Vec<usize> {
        keep_largest_first(&mut self.near, WATCHED / 2);
        let newcomers: Vec<usize> = self.near.drain(..).take(WATCHED / 2).map(|(_, j)| j).collect();
        newcomers.iter().for_each(|&j| self.limits[j] = f64::INFINITY);

        // Columns in the active span ride along with lambda, and would crowd out the rest.
        let ranked = |slot: usize| {
            let (correlation, factor) =
                (candidates.correlations[slot], self.factors[candidates.columns[slot]]);
            let rides = (correlation - lambda * candidates.slopes[slot]).abs() <= NOISE;
            let pinned = rides || candidates.barred[slot] || factor == 0.0;
            (!pinned).then(|| (self.pull(correlation) / factor, slot))
        };
        self.near = (0..candidates.count()).filter_map(ranked).collect();
        if self.near.len() + newcomers.len() < WATCHED {
            self.band = (1.2 * self.band).min(0.5);
        } else if self.near.len() >= 3 * WATCHED / 2 {
            keep_largest_first(&mut self.near, WATCHED);
            self.band = (1.0 - self.near[WATCHED].0 / lambda).clamp(1e-3, 0.5);
            let leaving = &mut self.near[WATCHED..];
            leaving.sort_unstable_by_key(|&(_, slot)| std::cmp::Reverse(slot));
            for &(_, slot) in &*leaving {
                let j = candidates.remove(slot);
                self.limits[j] = self.factors[j];
            }
        }
        newcomers
    }
}

/// Moves the `count` largest scores to the front, with the next largest just after them.
fn keep_largest_first(scored: &mut [(f64, usize)], count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0));
    }
}
