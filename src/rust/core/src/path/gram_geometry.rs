//! Geometry from the Gram matrix, for tall designs: no work grows with the rows.

use super::active::{Active, Departure};
use super::geometry::{Candidates, Geometry, Projection};
use super::penalty::Penalty;
use crate::error::Result;
use crate::linalg::{Columns, Matrix, Panel, add_scaled, dot, scale};

pub struct GramGeometry<'a> {
    gram: &'a Matrix,
    ridge: &'a [f64],
    candidates: Candidates,
    /// A row for each candidate: its coordinates in the basis of the active columns.
    coordinates: Panel,
    scratch: Vec<f64>,
}

impl<'a> GramGeometry<'a> {
    pub fn new(gram: &'a Matrix, correlations: &[f64], penalty: &'a Penalty) -> Self {
        let mut candidates = Candidates::default();
        penalty.eligible().for_each(|j| candidates.push(j, correlations[j], 0.0));
        let coordinates = Panel::new(candidates.count(), candidates.count());
        Self { gram, ridge: &penalty.ridge, candidates, coordinates, scratch: Vec::new() }
    }
}

impl Geometry for GramGeometry<'_> {
    fn candidates(&self) -> &Candidates {
        &self.candidates
    }

    fn candidates_mut(&mut self) -> &mut Candidates {
        &mut self.candidates
    }

    fn project(&mut self, slot: usize, _: &Active, coordinates: &mut Vec<f64>) -> Projection {
        coordinates.clear();
        coordinates.extend((0..self.coordinates.width()).map(|k| self.coordinates.column(k)[slot]));
        let j = self.candidates.columns[slot];
        let length = self.gram[(j, j)] + self.ridge[j];
        Projection::from_squares(length - dot(coordinates, coordinates), length)
    }

    fn enter(&mut self, slot: usize, active: &Active, along: &[f64], distance: f64) -> Result<()> {
        let products = self.gram.col(self.candidates.remove(slot));
        for k in 0..along.len() {
            let column = self.coordinates.column_mut(k);
            column[slot] = column[self.candidates.count()];
        }
        self.scratch.clear();
        self.scratch.extend(self.candidates.columns.iter().map(|&l| products[l]));
        self.coordinates.subtract(along, &mut self.scratch);
        scale(&mut self.scratch, distance.recip());
        add_scaled(&mut self.candidates.slopes, active.weights[along.len()], &self.scratch);
        self.coordinates.push(&self.scratch)
    }

    fn leave(&mut self, departure: &Departure, _: &Active, lambda: f64) {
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
        self.coordinates.pop();
    }

    fn aim(&mut self, active: &Active) {
        self.coordinates.combine(&active.weights, &mut self.candidates.slopes);
    }
}
