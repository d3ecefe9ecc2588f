//! Corrects an old information matrix by the gradients met since: limited-memory BFGS (Nocedal 1980).

use super::{Information, Maximum};
use crate::linalg::{add_scaled, dot};

#[derive(Default)]
pub struct Secants {
    /// The latest point and its gradient.
    last: Option<[Vec<f64>; 2]>,
    /// Each move, and the fall in the gradient over it.
    pairs: Vec<[Vec<f64>; 2]>,
}

impl Secants {
    /// The step from `at`, which it remembers.
    pub fn step(&mut self, at: &Maximum, gradient: &[f64], information: &Information) -> Vec<f64> {
        let point = [&at.coefficients[..], &[at.intercept]].concat();
        if let Some([earlier, mut fall]) = self.last.replace([point.clone(), gradient.to_vec()]) {
            let mut change = point;
            add_scaled(&mut change, -1.0, &earlier);
            add_scaled(&mut fall, -1.0, gradient);
            if dot(&change, &fall) > 0.0 {
                self.pairs.push([change, fall]);
            }
        }
        let (mut rest, mut shares) = (gradient.to_vec(), Vec::new());
        for [change, fall] in self.pairs.iter().rev() {
            shares.push(dot(change, &rest) / dot(change, fall));
            add_scaled(&mut rest, -shares[shares.len() - 1], fall);
        }
        let mut step = information.step(at, rest);
        for ([change, fall], share) in self.pairs.iter().zip(shares.into_iter().rev()) {
            let taken = dot(fall, &step) / dot(change, fall);
            add_scaled(&mut step, share - taken, change);
        }
        step
    }
}
