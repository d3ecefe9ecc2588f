//! Geometry from the columns themselves, for wide, sparse or ill-conditioned designs.

use super::active::{Active, Departure};
use super::event::Step;
use super::geometry::{BATCHED_SIZE, Candidates, Entry, Geometry, Projection, Prospect};
use super::lookahead::HORIZON;
use super::penalty::Penalty;
use super::screen::{Screen, WATCHED};
use super::{Kind, NOISE, Options};
use crate::design::{DEPENDENT, Design};
use crate::error::Result;
use crate::linalg::{Operand, Panel, add_scaled, dot, norm, scale};
use crate::runtime::Runtime;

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

    fn load(&self, _: usize, Prospect { column: j, coordinates, remainder, .. }: &mut Prospect) {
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
        active.factor.solve_transposed(coordinates);
        remainder.clear();
    }

    fn gains_by_batches(&self, size: usize) -> bool {
        // A batch is dense, so without a basis the solves must outweigh its rows.
        size >= BATCHED_SIZE && (self.basis.is_some() || size * size >= 30 * self.design.height())
    }

    fn measure(&self, entrant: &mut Prospect) -> Projection {
        let Prospect { column, coordinates, remainder, .. } = entrant;
        let Some(basis) = &self.basis else {
            return Projection::from_coordinates(coordinates, 1.0 + self.ridge[*column]);
        };
        let mut distance = norm(remainder);
        // The velocity lies in the span, so it shows at no cost when one pass was not enough.
        let leak = dot(remainder, &self.velocity).abs();
        if distance < 0.01 || leak > 0.1 * NOISE * distance * norm(&self.velocity) {
            basis.project_out(remainder, coordinates);
            distance = norm(remainder);
        }
        if distance > DEPENDENT { Projection::Distance(distance) } else { Projection::Dependent }
    }

    fn enter(&mut self, entry: Entry, active: &Active, waiting: &mut [Prospect]) -> Result<()> {
        let Entry { slot, entrant: Prospect { column, coordinates, remainder, .. }, distance } =
            entry;
        self.candidates.remove(slot);
        if let Some(basis) = &mut self.basis {
            scale(remainder, distance.recip());
            add_scaled(&mut self.velocity, active.weights[coordinates.len()], remainder);
            basis.push(remainder)?;
            for prospect in waiting {
                prospect.gain(dot(&prospect.remainder, remainder), remainder);
            }
        } else if !waiting.is_empty() {
            remainder.resize(self.design.height(), 0.0);
            self.design.load(*column, remainder);
            let probe = self.design.probe(remainder);
            for prospect in waiting {
                let known = dot(&prospect.coordinates, coordinates);
                prospect.gain((self.design.dot(prospect.column, &probe) - known) / distance, &[]);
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
        waiting: &mut [Prospect],
    ) {
        let member = departure.member;
        self.candidates.push(member.column, lambda * member.target, 0.0);
        if let Some(basis) = &mut self.basis {
            basis.rotate(departure.position, &departure.rotations, self.velocity.len());
            let lost = basis.column(basis.width() - 1);
            add_scaled(&mut self.velocity, -departure.weight, lost);
            waiting.iter_mut().for_each(|prospect| prospect.lose_last(lost));
            basis.pop();
        } else {
            waiting.iter_mut().for_each(|prospect| prospect.lose_last(&[]));
        }
        self.update_slopes(active);
    }

    fn aim(&mut self, active: &Active) {
        if let Some(basis) = &self.basis {
            basis.combine(&active.weights, &mut self.velocity);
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
