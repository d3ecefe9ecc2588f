//! The irrepresentability and identifiability of a sign pattern.

use crate::base::error::Result;
use crate::base::random::Generator;
use crate::base::runtime::Runtime;
use crate::data::{Column, Design, Response, Scaling, Span};
use crate::linalg::{add_scaled, dot, largest_magnitude, norm, scale};
use crate::solve::{self, Options};
use rand::RngExt;

/// Columns with their signs. A sign of zero marks a covariate, which is not penalised.
#[derive(Debug, Clone)]
pub struct Pattern {
    pub columns: Vec<usize>,
    pub signs: Vec<f64>,
}

impl Pattern {
    /// `size` of the `eligible` columns.
    pub fn random(
        eligible: &[usize],
        size: usize,
        positive_effects: bool,
        generator: &mut Generator,
    ) -> Self {
        let picks = rand::seq::index::sample(generator, eligible.len(), size);
        let columns = picks.iter().map(|k| eligible[k]).collect();
        let signs =
            (0..size).map(|_| if positive_effects || generator.random() { 1.0 } else { -1.0 });
        Self { columns, signs: signs.collect() }
    }
}

/// A pattern on independent columns of a design.
pub struct SignedSupport<'a> {
    design: &'a Design<'a>,
    pub(super) span: Span,
    /// The coordinates of `dual` in the span's basis.
    coordinates: Vec<f64>,
    /// The shortest vector whose product with each column is its signed penalty factor.
    pub(super) dual: Vec<f64>,
    /// Each column's penalty factor, relative to `unit`. Infinite for those not compared.
    pub(super) factors: Vec<f64>,
    pub(super) unit: f64,
}

/// Duplicated columns give exactly one, which must not round to the good side.
pub(super) fn snap_to_one(index: f64) -> f64 {
    if (index - 1.0).abs() < 1e-9 { 1.0 } else { index }
}

impl<'a> SignedSupport<'a> {
    /// `None` if the pattern's columns are dependent. Dependent covariates are passed over, and
    /// must come first.
    pub fn new(
        design: &'a Design<'a>,
        pattern: &Pattern,
        standardize: bool,
        runtime: &Runtime,
    ) -> Result<Option<Self>> {
        let options = Options { standardize, ..Options::default() };
        let span = Span::new(design, &pattern.columns, runtime)?;
        let mut kept = span.columns.iter().peekable();
        let mut coordinates = Vec::new();
        for (&j, &sign) in pattern.columns.iter().zip(&pattern.signs) {
            match kept.next_if_eq(&&j) {
                Some(_) => coordinates.push(sign * options.shrinkage(design, j)),
                None if sign != 0.0 => return Ok(None),
                None => {}
            }
        }
        let unit = Some(largest_magnitude(coordinates.iter().copied()))
            .filter(|&unit| unit > 0.0)
            .unwrap_or(1.0);
        scale(&mut coordinates, unit.recip());
        span.triangle.solve_transposed(&mut coordinates);
        let mut dual = vec![0.0; design.height()];
        span.basis.combine(&coordinates, &mut dual);
        let factor = |j: usize| {
            if design.varies(j) { options.shrinkage(design, j) / unit } else { f64::INFINITY }
        };
        let mut factors: Vec<f64> = (0..design.width()).map(factor).collect();
        pattern.columns.iter().for_each(|&j| factors[j] = f64::INFINITY);
        Ok(Some(Self { design, span, coordinates, dual, factors, unit }))
    }

    pub fn irrepresentability(&self, runtime: &Runtime) -> Result<f64> {
        let products = self.design.correlations(&self.dual, runtime)?;
        Ok(snap_to_one(largest_magnitude(
            products.iter().zip(&self.factors).map(|(a, factor)| a / factor),
        )))
    }

    /// One over the least L1 norm of a combination of the other columns that lies in the pattern's
    /// span and has a product of one with the dual vector.
    pub fn identifiability(&self, runtime: &Runtime) -> Result<f64> {
        // The squared residual of a pursuit that has reached its target, at its resolution.
        const REACHED: f64 = 1e-14;
        let length = norm(&self.coordinates);
        if length == 0.0 {
            return Ok(0.0);
        }
        // The rest of the span comes free, as unpenalised columns, which leaves one pursuit of the
        // dual.
        let mut target = self.dual.clone();
        scale(&mut target, length.recip());
        let free = self.rest_of_span(&target);
        let design =
            self.design.extended(free.iter().map(|values| Column::from(&values[..])).collect())?;
        let mut factors = self.factors.clone();
        factors.resize(design.width(), 0.0);
        let options = Options { penalty_factors: Some(&factors), ..Options::default() };
        let response = Response { values: target, scaling: Scaling::UNIT };
        let path = solve::exact_path(&design, &response, &options, runtime)?;
        if path.unexplained(&design, &response, false)[path.last().knot] > REACHED {
            return Ok(0.0);
        }
        let least_norm: f64 =
            path.knots().terms(path.last()).map(|(j, b)| factors[j] * b.abs()).sum();
        Ok(snap_to_one(length / least_norm))
    }

    /// Columns that, with the unit vector `target`, span the pattern's columns.
    fn rest_of_span(&self, target: &[f64]) -> Vec<Vec<f64>> {
        let sizes = 0..self.coordinates.len();
        let nearest = sizes
            .clone()
            .max_by(|&a, &b| self.coordinates[a].abs().total_cmp(&self.coordinates[b].abs()));
        let off_target = |k: usize| {
            let mut vector = self.span.basis.column(k).to_vec();
            add_scaled(&mut vector, -dot(self.span.basis.column(k), target), target);
            self.design.rows().unweigh(&vector)
        };
        sizes.filter(|&k| Some(k) != nearest).map(off_target).collect()
    }

    /// Whether each condition holds. The first implies the second, which then needs no pursuit.
    pub fn conditions(&self, runtime: &Runtime) -> Result<[bool; 2]> {
        let irrepresentable = self.irrepresentability(runtime)? < 1.0;
        Ok([irrepresentable, irrepresentable || self.identifiability(runtime)? < 1.0])
    }
}
