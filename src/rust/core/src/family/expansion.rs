//! A loss to second order around one set of links.

use super::cox::Risks;
use crate::base::error::Result;
use crate::base::runtime::{Runtime, blocks};
use crate::data::Design;
use crate::linalg::{self, Columns, Matrix, dot};

#[derive(Clone)]
pub struct Expansion {
    pub loss: f64,
    pub scores: Vec<f64>,
    /// Each row's curvature. For Cox's model it is the row's expected events, which bound that.
    pub weights: Vec<f64>,
    pub(super) risks: Option<Risks<f64>>,
}

impl Expansion {
    /// With no row's working residual beyond a bound. A row far on the wrong side of a fit has a
    /// score but no curvature, and would otherwise leave Newton's method stranded.
    pub fn guarded(&self) -> Self {
        const LONGEST: f64 = 50.0;
        let weights = self.weights.iter().zip(&self.scores).map(|(w, s)| w.max(s.abs() / LONGEST));
        Self {
            weights: weights.collect(),
            scores: self.scores.clone(),
            risks: self.risks.clone(),
            ..*self
        }
    }

    pub fn total_weight(&self) -> f64 {
        self.weights.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// The listed columns' means under the weights, which an intercept absorbs.
    pub fn means(&self, design: &Design, listed: &[usize], runtime: &Runtime) -> Result<Vec<f64>> {
        let (mut means, total) = (vec![0.0; listed.len()], self.total_weight());
        if design.rows().intercept {
            runtime.check()?;
            let mut excess = design.rows().unweigh(&self.weights);
            design.rows().center(&mut excess);
            design.dots(listed.iter().copied(), &design.probe(&excess), &mut means);
            linalg::scale(&mut means, total.recip());
        }
        Ok(means)
    }

    /// Multiplies a change in the links by the information, less what an `intercept` absorbs.
    pub fn apply(&self, values: &mut [f64], intercept: bool) {
        let coupled = self.risks.as_ref().map(|risks| (risks, risks.terms(|i| values[i])));
        let is_centred = intercept && coupled.is_none();
        let mean = if is_centred { dot(values, &self.weights) / self.total_weight() } else { 0.0 };
        values.iter_mut().zip(&self.weights).for_each(|(x, weight)| *x = (*x - mean) * weight);
        if let Some((risks, terms)) = coupled {
            risks.expect(&terms, |i, expected| values[i] -= expected);
        }
    }

    /// The information between the listed columns and those of them from `first` on.
    pub fn information(
        &self,
        design: &Design,
        listed: &[usize],
        first: usize,
        runtime: &Runtime,
    ) -> Result<Matrix> {
        const AT_ONCE: usize = 192;
        if first == 0 && self.risks.is_none() {
            let weighted = design.reweighted(listed, self.weights.clone(), runtime)?;
            let stretch =
                |(k, &j): (usize, &usize)| weighted.scaling(k).norm * design.scaling(j).reciprocal;
            let stretches: Vec<f64> = listed.iter().enumerate().map(stretch).collect();
            let mut gram = std::sync::Arc::unwrap_or_clone(weighted.gram(runtime)?);
            for (k, own) in stretches.iter().enumerate() {
                gram.col_mut(k)
                    .iter_mut()
                    .zip(&stretches)
                    .for_each(|(entry, other)| *entry *= own * other);
            }
            return Ok(gram);
        }
        let mut information = linalg::zeros(listed.len(), listed.len() - first)?;
        for block in blocks(listed.len() - first, AT_ONCE) {
            let mut applied = linalg::zeros(design.height(), block.len())?;
            for (k, &j) in listed[first..][block.clone()].iter().enumerate() {
                let values = applied.col_mut(k);
                design.load_unweighted(j, 0, values);
                self.apply(values, design.rows().intercept);
                if design.rows().weights.is_some() {
                    let unweighted = design.rows().unweigh(values);
                    values.copy_from_slice(&unweighted);
                }
            }
            let reached = first + block.end;
            let products =
                design.select(listed[..reached].iter().copied()).products(&applied, runtime)?;
            for (k, at) in block.enumerate() {
                information.col_mut(at)[..reached].copy_from_slice(products.col(k));
            }
        }
        linalg::mirror_lower(information.slice_mut(ndarray::s![first.., ..]).reversed_axes());
        Ok(information)
    }
}
