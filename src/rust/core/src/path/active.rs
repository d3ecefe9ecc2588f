//! The columns whose coefficients are moving, and the direction they move in.

use crate::linalg::{Rotation, Triangle, add_scaled, dot};

#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub column: usize,
    pub coefficient: f64,
    /// The sign it must keep, or zero if it is free.
    pub sign: f64,
    /// Its correlation with the residual, over lambda.
    pub target: f64,
    pub negligible: f64,
}

/// With the members' columns equal to QR, the fit moves along `Q weights` as lambda falls.
pub struct Active {
    pub members: Vec<Member>,
    pub factor: Triangle,
    /// `R⁻ᵀ targets`.
    pub weights: Vec<f64>,
    /// `R⁻¹ weights`: the gain in each coefficient as lambda falls by one.
    pub direction: Vec<f64>,
    /// Changes to the direction since it was last solved for.
    updates: usize,
}

/// What a geometry needs to follow a member's departure.
pub struct Departure {
    pub member: Member,
    pub position: usize,
    /// Its column of R before it left.
    pub coordinates: Vec<f64>,
    pub rotations: Vec<Rotation>,
    /// The weight on the basis vector that the rotations move to the end, and that is lost.
    pub weight: f64,
    /// Its entry of the direction.
    rate: f64,
}

impl Departure {
    /// Restates coordinates in the rotated basis.
    pub fn rotate(&self, vectors: &mut [&mut [f64]]) {
        // Each rotation waits for the last, so the vectors take turns.
        for (k, rotation) in (self.position..).zip(&self.rotations) {
            for vector in &mut *vectors {
                (vector[k], vector[k + 1]) = rotation.of(vector[k], vector[k + 1]);
            }
        }
    }
}

impl Active {
    pub fn expecting(size: usize) -> Self {
        Self {
            members: Vec::with_capacity(size),
            factor: Triangle::expecting(size),
            weights: Vec::with_capacity(size),
            direction: Vec::with_capacity(size),
            updates: 0,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.column)
    }

    /// Takes the column's `loadings` on the members, if they are known, in place of a solve.
    pub fn push(
        &mut self,
        member: Member,
        coordinates: &[f64],
        distance: f64,
        loadings: Option<&[f64]>,
    ) {
        let weight = (member.target - dot(coordinates, &self.weights)) / distance;
        self.members.push(member);
        self.factor.push(coordinates, distance);
        self.weights.push(weight);
        self.direction.push(weight / distance);
        self.update_direction(-weight / distance, loadings);
    }

    /// The direction is out of date until `redirect`.
    pub fn remove(&mut self, position: usize) -> Departure {
        let mut departure = Departure {
            member: self.members.remove(position),
            position,
            coordinates: self.factor.column(position).collect(),
            rotations: self.factor.remove(position),
            weight: 0.0,
            rate: self.direction.remove(position),
        };
        departure.rotate(&mut [&mut self.weights]);
        departure.weight = self.weights.pop().unwrap_or_default();
        departure
    }

    /// The departed column's regression on the members, and its distance from their span.
    pub fn regress(&self, departure: &Departure) -> (Vec<f64>, f64) {
        let mut loadings = departure.coordinates.clone();
        loadings.resize(self.members.len() + 1, 0.0);
        departure.rotate(&mut [&mut loadings]);
        let distance = loadings.pop().unwrap_or_default().abs();
        self.factor.solve(&mut loadings);
        (loadings, distance)
    }

    pub fn redirect(&mut self, departure: &Departure, loadings: Option<&[f64]>) {
        self.update_direction(departure.rate, loadings);
    }

    fn update_direction(&mut self, factor: f64, loadings: Option<&[f64]>) {
        // Each update adds its rounding error, and a solve clears them all.
        const MOST_UPDATES: usize = 64;
        self.updates += 1;
        match loadings.filter(|_| self.updates <= MOST_UPDATES) {
            Some(loadings) => add_scaled(&mut self.direction, factor, loadings),
            None => self.find_direction(),
        }
    }

    /// Solves for the weights afresh from the targets.
    pub fn aim(&mut self) {
        self.weights.clear();
        self.weights.extend(self.members.iter().map(|member| member.target));
        self.factor.solve_transposed(&mut self.weights);
        self.find_direction();
    }

    fn find_direction(&mut self) {
        self.updates = 0;
        self.direction.clone_from(&self.weights);
        self.factor.solve(&mut self.direction);
    }

    /// Each member with its entry of the direction.
    pub fn moving(&self) -> impl Iterator<Item = (&Member, f64)> {
        self.members.iter().zip(self.direction.iter().copied())
    }
}
