//! The second derivatives of sixteen losses, in single precision.

use super::Totals;
use super::cox::Risks;
use crate::linalg::{Lanes, Single, keep_rows_apart, widest};
use std::sync::Arc;

/// Keeps a step finite on rows that are fitted perfectly.
const LEAST_WEIGHT: f32 = 1e-12;

pub struct Curvature {
    /// As an expansion's, but scaled.
    pub weights: Vec<Single>,
    scale: Lanes,
    risks: Option<Arc<Risks<Lanes>>>,
}

impl Curvature {
    /// `weight` takes a row and its scores.
    #[inline(always)]
    pub(super) fn new(
        (scores, totals, total): (&[Lanes], &Totals, f64),
        weight: impl Fn(usize, Lanes) -> Lanes,
    ) -> Self {
        let scale = totals.curvature.map(|own| total / own);
        let mut weights = Vec::with_capacity(scores.len());
        widest(
            #[inline(always)]
            || {
                for (i, &score) in scores.iter().enumerate() {
                    weights
                        .push(Single::splat(LEAST_WEIGHT).max((weight(i, score) * scale).single()));
                    keep_rows_apart();
                }
            },
        );
        Self { weights, scale, risks: totals.risks.clone() }
    }

    /// Whether the weights are the whole of the curvature.
    pub fn is_diagonal(&self) -> bool {
        self.risks.is_none()
    }

    /// `image` is `earlier` plus the weights times a change in the links. Takes from it what that
    /// change does to the other rows at risk.
    pub fn couple(&self, earlier: &[Single], image: &mut [Single]) {
        let Some(risks) = &self.risks else { return };
        widest(
            #[inline(always)]
            move || {
                let terms = risks.terms(
                    #[inline(always)]
                    |i| (image[i] - earlier[i]).zip(self.weights[i], |a, b| a / b).double(),
                );
                risks.expect(
                    &terms,
                    #[inline(always)]
                    |i, expected| image[i] = image[i] - (expected * self.scale).single(),
                );
            },
        );
    }
}
