//! Geometry from the columns themselves, for wide, sparse or ill-conditioned designs.

use super::active::{Active, Departure};
use super::candidates::Candidates;
use super::event::Step;
use super::geometry::{BATCHED_SIZE, Entry, Geometry, Projected, Projection};
use super::lookahead::HORIZON;
use super::screen::{Screen, WATCHED};
use super::{Kind, NOISE, Options};
use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Design;
use crate::linalg::{Operand, Panel, add_scaled, dot, norm, scale};
use crate::solve::penalty::Penalty;

/// Narrower designs keep every column as a candidate.
const SCREENED_WIDTH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// Holds Q, which is dense. A ridge adds a row to it for each column.
    Orthonormal,
    /// Holds nothing but R, and reads the active columns when it needs them.
    Implicit,
}

pub struct ColumnGeometry<'a> {
    design: &'a Design<'a>,
    ridge: &'a [f64],
    basis: Option<Panel>,
    screen: Option<Screen<'a>>,
    candidates: Candidates,
    residual: Vec<f64>,
    /// The gain in the fit as lambda falls by one.
    velocity: Vec<f64>,
}

impl<'a> ColumnGeometry<'a> {
    pub fn new(
        design: &'a Design<'a>,
        response: &[f64],
        penalty: &'a Penalty,
        options: &Options,
        basis: Basis,
        runtime: &'a Runtime,
    ) -> Result<Self> {
        let explicit = basis == Basis::Orthonormal;
        let ridged = options.ridge > 0.0;
        let height = design.height() + if explicit && ridged { design.width() } else { 0 };
        // The screen bounds correlations by lambda, and knows nothing of a ridge's part in them.
        let screened = design.width() >= SCREENED_WIDTH
            && options.kind != Kind::Stepwise
            && !(options.kind == Kind::Stagewise && ridged);
        let expected = design.height().min(design.width()).min(options.max_size);
        let mut geometry = Self {
            design,
            ridge: &penalty.ridge,
            basis: explicit.then(|| Panel::new(height, expected)),
            screen: screened.then(|| Screen::new(design, penalty, options, runtime)).transpose()?,
            candidates: Candidates::default(),
            residual: response.to_vec(),
            velocity: vec![0.0; height],
        };
        let watched = penalty.eligible().filter(|&j| !screened || penalty.factors[j] == 0.0);
        geometry.watch(&watched.collect::<Vec<_>>());
        Ok(geometry)
    }

    fn watch(&mut self, columns: &[usize]) {
        if columns.is_empty() {
            return;
        }
        let (design, first) = (self.design, self.candidates.count());
        columns.iter().for_each(|&j| self.candidates.push(j, 0.0, 0.0));
        let Candidates { correlations, slopes, .. } = &mut self.candidates;
        let columns = columns.iter().copied();
        design.dots(columns.clone(), &design.probe(&self.residual), &mut correlations[first..]);
        design.dots(columns, &design.probe(&self.velocity), &mut slopes[first..]);
    }

    /// Brings the slopes up to date, after the velocity itself if no basis has updated it.
    fn update_slopes(&mut self, active: &Active) {
        if self.basis.is_none() {
            let terms = active.moving().map(|(member, rate)| (member.column, rate));
            self.design.combine(terms, &mut self.velocity);
        }
        let Candidates { columns, slopes, .. } = &mut self.candidates;
        self.design.dots(columns.iter().copied(), &self.design.probe(&self.velocity), slopes);
    }
}

impl Geometry for ColumnGeometry<'_> {
    fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    fn candidates_mut(&mut self) -> &mut Candidates {
        &mut self.candidates
    }

    fn load(&self, _: usize, Projected { column: j, coordinates, remainder, .. }: &mut Projected) {
        coordinates.clear();
        remainder.resize(self.velocity.len(), 0.0);
        let (column, ridge_rows) = remainder.split_at_mut(self.design.height());
        self.design.load(*j, column);
        if !ridge_rows.is_empty() {
            ridge_rows.fill(0.0);
            ridge_rows[*j] = self.ridge[*j].sqrt();
        }
    }

    fn project<T: Operand>(
        &self,
        active: &Active,
        coordinates: &mut Vec<T>,
        remainder: &mut Vec<T>,
    ) {
        coordinates.resize(active.members.len(), T::default());
        if let Some(basis) = &self.basis {
            return basis.project_out(remainder, coordinates);
        }
        self.design.dots(active.columns(), &self.design.probe(remainder), coordinates);
        active.triangle.solve_transposed(coordinates);
        remainder.clear();
    }

    fn gains_by_batches(&self, size: usize) -> bool {
        // A batch is dense, so without a basis the solves must outweigh its rows.
        size >= BATCHED_SIZE && (self.basis.is_some() || size * size >= 30 * self.design.height())
    }

    fn measure(&self, entrant: &mut Projected) -> Projection {
        let Projected { column, coordinates, remainder, .. } = entrant;
        let Some(basis) = &self.basis else {
            return Projection::from_coordinates(coordinates, 1.0 + self.ridge[*column]);
        };
        // The velocity lies in the span, so it shows at no cost when one pass was not enough.
        let leaks = |remainder: &[f64], distance: f64| {
            let leak = dot(remainder, &self.velocity).abs();
            distance < 0.01 || leak > 0.1 * NOISE * distance * norm(&self.velocity)
        };
        basis
            .settle(remainder, coordinates, leaks)
            .map_or(Projection::Dependent, Projection::Distance)
    }

    fn enter(&mut self, entry: Entry, active: &Active, waiting: &mut [Projected]) -> Result<()> {
        let Entry { slot, entrant: Projected { column, coordinates, remainder, .. }, distance } =
            entry;
        self.candidates.remove(slot);
        if let Some(basis) = &mut self.basis {
            scale(remainder, distance.recip());
            add_scaled(&mut self.velocity, active.equiangular[coordinates.len()], remainder);
            basis.push(remainder)?;
            for projected in waiting {
                projected.gain(dot(&projected.remainder, remainder), remainder);
            }
        } else if !waiting.is_empty() {
            remainder.resize(self.design.height(), 0.0);
            self.design.load(*column, remainder);
            let probe = self.design.probe(remainder);
            for projected in waiting {
                let known = dot(&projected.coordinates, coordinates);
                projected.gain((self.design.dot(projected.column, &probe) - known) / distance, &[]);
            }
        }
        self.update_slopes(active);
        Ok(())
    }

    fn leave(
        &mut self,
        departure: &Departure,
        active: &Active,
        lambda: f64,
        waiting: &mut [Projected],
    ) {
        let member = departure.member;
        self.candidates.push(member.column, lambda * member.target, 0.0);
        if let Some(basis) = &mut self.basis {
            basis.rotate(departure.position, &departure.rotations, self.velocity.len());
            let lost = basis.column(basis.width() - 1);
            add_scaled(&mut self.velocity, -departure.lost_speed, lost);
            waiting.iter_mut().for_each(|projected| projected.lose_last(lost));
            basis.pop();
        } else {
            waiting.iter_mut().for_each(|projected| projected.lose_last(&[]));
        }
        self.update_slopes(active);
    }

    fn aim(&mut self, active: &Active) {
        if let Some(basis) = &self.basis {
            basis.combine(&active.equiangular, &mut self.velocity);
        }
        self.update_slopes(active);
    }

    fn certify(&mut self, step: &Step) -> Result<bool> {
        let Some(screen) = &mut self.screen else { return Ok(true) };
        let violators = screen.violators(&self.residual, &self.velocity, step)?;
        self.watch(&violators);
        Ok(violators.is_empty())
    }

    fn advance(&mut self, length: f64) {
        self.candidates.advance(length);
        add_scaled(&mut self.residual, -length, &self.velocity);
    }

    fn review(&mut self, lambda: f64, active: &Active) {
        let watched = if self.gains_by_batches(active.members.len()) { HORIZON } else { WATCHED };
        if let Some(screen) = &mut self.screen {
            let newcomers = screen.exchange(&mut self.candidates, lambda, watched);
            self.watch(&newcomers);
        }
    }
}
