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

/// With the members' columns equal to QR, the fit moves along `Q equiangular` as lambda falls.
pub struct Active {
    pub members: Vec<Member>,
    pub triangle: Triangle,
    /// `R⁻ᵀ targets`.
    pub equiangular: Vec<f64>,
    /// `R⁻¹ equiangular`: the gain in each coefficient as lambda falls by one.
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
    /// The speed along the basis vector that the rotations move to the end, and that is lost.
    pub lost_speed: f64,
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
            triangle: Triangle::expecting(size),
            equiangular: Vec::with_capacity(size),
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
        let speed = (member.target - dot(coordinates, &self.equiangular)) / distance;
        self.members.push(member);
        self.triangle.push(coordinates, distance);
        self.equiangular.push(speed);
        self.direction.push(speed / distance);
        self.update_direction(-speed / distance, loadings);
    }

    /// The direction is out of date until `redirect`.
    pub fn remove(&mut self, position: usize) -> Departure {
        let mut departure = Departure {
            member: self.members.remove(position),
            position,
            coordinates: self.triangle.column(position).collect(),
            rotations: self.triangle.remove(position),
            lost_speed: 0.0,
            rate: self.direction.remove(position),
        };
        departure.rotate(&mut [&mut self.equiangular]);
        departure.lost_speed = self.equiangular.pop().unwrap_or_default();
        departure
    }

    /// The departed column's regression on the members, and its distance from their span.
    pub fn regress(&self, departure: &Departure) -> (Vec<f64>, f64) {
        let mut loadings = departure.coordinates.clone();
        loadings.resize(self.members.len() + 1, 0.0);
        departure.rotate(&mut [&mut loadings]);
        let distance = loadings.pop().unwrap_or_default().abs();
        self.triangle.solve(&mut loadings);
        (loadings, distance)
    }

    pub fn redirect(&mut self, departure: &Departure, loadings: Option<&[f64]>) {
        self.update_direction(departure.rate, loadings);
    }

    fn update_direction(&mut self, multiple: f64, loadings: Option<&[f64]>) {
        // Each update adds its rounding error, and a solve clears them all.
        const MOST_UPDATES: usize = 64;
        self.updates += 1;
        match loadings.filter(|_| self.updates <= MOST_UPDATES) {
            Some(loadings) => add_scaled(&mut self.direction, multiple, loadings),
            None => self.find_direction(),
        }
    }

    /// Solves for the equiangular vector afresh from the targets.
    pub fn aim(&mut self) {
        self.equiangular.clear();
        self.equiangular.extend(self.members.iter().map(|member| member.target));
        self.triangle.solve_transposed(&mut self.equiangular);
        self.find_direction();
    }

    fn find_direction(&mut self) {
        self.updates = 0;
        self.direction.clone_from(&self.equiangular);
        self.triangle.solve(&mut self.direction);
    }

    /// Each member with its entry of the direction.
    pub fn moving(&self) -> impl Iterator<Item = (&Member, f64)> {
        self.members.iter().zip(self.direction.iter().copied())
    }
}
