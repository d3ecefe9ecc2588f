//! Geometry from the Gram matrix, for tall designs: no work grows with the rows.
//!
//! A column's remainder is held as its inner product with each candidate.

use super::active::{Active, Departure};
use super::geometry::{Candidates, Entry, Geometry, Projection, Prospect};
use super::penalty::Penalty;
use crate::error::Result;
use crate::linalg::{Columns, Matrix, Operand, Panel, add_scaled, scale};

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

    fn load(&self, slot: usize, prospect: &mut Prospect) {
        let (panel, products) = (&self.coordinates, self.gram.col(prospect.column));
        prospect.coordinates.clear();
        prospect.coordinates.extend((0..panel.width()).map(|k| panel.column(k)[slot]));
        prospect.remainder.clear();
        prospect.remainder.extend(self.candidates.columns.iter().map(|&l| products[l]));
    }

    fn project<T: Operand>(&self, _: &Active, coordinates: &mut Vec<T>, remainder: &mut Vec<T>) {
        self.coordinates.subtract(coordinates, remainder);
    }

    fn measure(&self, Prospect { column: j, coordinates, .. }: &mut Prospect) -> Projection {
        Projection::from_coordinates(coordinates, self.gram[(*j, *j)] + self.ridge[*j])
    }

    fn enter(&mut self, entry: Entry, active: &Active, waiting: &mut [Prospect]) -> Result<()> {
        let Entry { slot, entrant: Prospect { remainder: along, .. }, distance } = entry;
        let width = self.coordinates.width();
        self.candidates.remove(slot);
        for k in 0..width {
            let column = self.coordinates.column_mut(k);
            column[slot] = column[self.candidates.count()];
        }
        along.swap_remove(slot);
        scale(along, distance.recip());
        add_scaled(&mut self.candidates.slopes, active.weights[width], along);
        for prospect in waiting {
            let coordinate = prospect.remainder.swap_remove(slot) / distance;
            prospect.gain(coordinate, along);
        }
        self.coordinates.push(along)
    }

    fn leave(&mut self, departure: &Departure, _: &Active, lambda: f64, waiting: &mut [Prospect]) {
        let (member, slot) = (departure.member, self.candidates.count());
        self.candidates.push(member.column, lambda * member.target, member.target);
        let width = self.coordinates.width();
        for k in 0..width {
            let coordinate = departure.coordinates.get(k).copied().unwrap_or(0.0);
            self.coordinates.column_mut(k)[slot] = coordinate;
        }
        self.coordinates.rotate(departure.position, &departure.rotations, slot + 1);
        let lost = self.coordinates.column(width - 1);
        add_scaled(&mut self.candidates.slopes, -departure.weight, lost);
        for prospect in waiting {
            prospect.remainder.push(0.0);
            prospect.lose_last(lost);
        }
        self.coordinates.pop();
    }

    fn aim(&mut self, active: &Active) {
        self.coordinates.combine(&active.weights, &mut self.candidates.slopes);
    }
}
