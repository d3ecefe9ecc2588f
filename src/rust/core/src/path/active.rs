//! The columns whose coefficients are moving, and the direction they move in.

use crate::linalg::{Rotation, Triangle, dot};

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
}

impl Active {
    pub fn expecting(size: usize) -> Self {
        Self {
            members: Vec::with_capacity(size),
            factor: Triangle::expecting(size),
            weights: Vec::with_capacity(size),
            direction: Vec::with_capacity(size),
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.column)
    }

    /// The weight that a new basis vector needs for its column to reach `target`.
    pub fn weight_for(&self, target: f64, coordinates: &[f64], distance: f64) -> f64 {
        (target - dot(coordinates, &self.weights)) / distance
    }

    pub fn push(&mut self, member: Member, coordinates: &[f64], distance: f64, weight: f64) {
        self.members.push(member);
        self.factor.push(coordinates, distance);
        self.weights.push(weight);
        self.find_direction();
    }

    pub fn remove(&mut self, position: usize) -> Departure {
        let coordinates = self.factor.column(position).collect();
        let rotations = self.factor.remove(position);
        for (k, rotation) in (position..).zip(&rotations) {
            (self.weights[k], self.weights[k + 1]) =
                rotation.of(self.weights[k], self.weights[k + 1]);
        }
        let weight = self.weights.pop().unwrap_or_default();
        let member = self.members.remove(position);
        self.find_direction();
        Departure { member, position, coordinates, rotations, weight }
    }

    /// Solves for the weights afresh from the targets.
    pub fn aim(&mut self) {
        self.weights.clear();
        self.weights.extend(self.members.iter().map(|member| member.target));
        self.factor.solve_transposed(&mut self.weights);
        self.find_direction();
    }

    fn find_direction(&mut self) {
        self.direction.clone_from(&self.weights);
        self.factor.solve(&mut self.direction);
    }

    /// Each member with its entry of the direction.
    pub fn moving(&self) -> impl Iterator<Item = (&Member, f64)> {
        self.members.iter().zip(self.direction.iter().copied())
    }
}
