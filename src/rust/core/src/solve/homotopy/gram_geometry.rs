//! Geometry from the Gram matrix, for tall designs: no work grows with the rows.
//!
//! A column's remainder is held as its inner product with each candidate.

use super::active::{Active, Departure};
use super::candidates::Candidates;
use super::geometry::{Entry, Geometry, Projected, Projection};
use crate::base::error::Result;
use crate::linalg::{Columns, Matrix, Operand, Panel, add_scaled, scale};
use crate::solve::penalty::Penalty;

pub struct GramGeometry<'a> {
    gram: &'a Matrix,
    ridge: &'a [f64],
    candidates: Candidates,
    /// A row for each candidate: its coordinates in the basis of the active columns.
    coordinates: Panel,
}

impl<'a> GramGeometry<'a> {
    pub fn new(gram: &'a Matrix, correlations: &[f64], penalty: &'a Penalty) -> Self {
        let mut candidates = Candidates::default();
        penalty.eligible().for_each(|j| candidates.push(j, correlations[j], 0.0));
        let coordinates = Panel::new(candidates.count(), candidates.count());
        Self { gram, ridge: &penalty.ridge, candidates, coordinates }
    }
}

impl Geometry for GramGeometry<'_> {
    fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    fn candidates_mut(&mut self) -> &mut Candidates {
        &mut self.candidates
    }

    fn load(&self, slot: usize, projected: &mut Projected) {
        let (panel, products) = (&self.coordinates, self.gram.col(projected.column));
        projected.coordinates.clear();
        projected.coordinates.extend((0..panel.width()).map(|k| panel.column(k)[slot]));
        projected.remainder.clear();
        projected.remainder.extend(self.candidates.columns.iter().map(|&l| products[l]));
    }

    fn project<T: Operand>(&self, _: &Active, coordinates: &mut Vec<T>, remainder: &mut Vec<T>) {
        self.coordinates.subtract(coordinates, remainder);
    }

    fn measure(&self, Projected { column: j, coordinates, .. }: &mut Projected) -> Projection {
        Projection::from_coordinates(coordinates, self.gram[(*j, *j)] + self.ridge[*j])
    }

    fn enter(&mut self, entry: Entry, active: &Active, waiting: &mut [Projected]) -> Result<()> {
        let Entry { slot, entrant: Projected { remainder: along, .. }, distance } = entry;
        let width = self.coordinates.width();
        self.candidates.remove(slot);
        for k in 0..width {
            let column = self.coordinates.column_mut(k);
            column[slot] = column[self.candidates.count()];
        }
        along.swap_remove(slot);
        scale(along, distance.recip());
        add_scaled(&mut self.candidates.slopes, active.equiangular[width], along);
        for projected in waiting {
            let coordinate = projected.remainder.swap_remove(slot) / distance;
            projected.gain(coordinate, along);
        }
        self.coordinates.push(along)
    }

    fn leave(&mut self, departure: &Departure, _: &Active, lambda: f64, waiting: &mut [Projected]) {
        let (member, slot) = (departure.member, self.candidates.count());
        self.candidates.push(member.column, lambda * member.target, member.target);
        let width = self.coordinates.width();
        for k in 0..width {
            let coordinate = departure.coordinates.get(k).copied().unwrap_or(0.0);
            self.coordinates.column_mut(k)[slot] = coordinate;
        }
        self.coordinates.rotate(departure.position, &departure.rotations, slot + 1);
        let lost = self.coordinates.column(width - 1);
        add_scaled(&mut self.candidates.slopes, -departure.lost_speed, lost);
        for projected in waiting {
            projected.remainder.push(0.0);
            projected.lose_last(lost);
        }
        self.coordinates.pop();
    }

    fn aim(&mut self, active: &Active) {
        self.coordinates.combine(&active.equiangular, &mut self.candidates.slopes);
    }
}
