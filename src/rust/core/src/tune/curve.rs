//! The held-out error against decreasing lambda.

/// One fold's errors, and the weight that they rest on.
pub type Errors<'a> = (&'a [f64], f64);

pub struct Curve {
    pub errors: Vec<f64>,
    pub standard_errors: Vec<f64>,
    pub minimum: usize,
    /// The largest lambda whose error is within one standard error of the minimum.
    pub one_se: usize,
    /// Whether the error ends clearly above its minimum.
    pub has_risen: bool,
}

impl Curve {
    pub fn new(folds: &[Errors], count: usize) -> Self {
        // Folds differ in level far more than in shape, so their own rises say more. But a curve
        // may dip again, so those must be large and have lasted.
        const CLEAR_RISE: f64 = 3.0;
        const LASTING: usize = 8;
        let total = folds.iter().map(|fold| fold.1).sum::<f64>().max(f64::MIN_POSITIVE);
        let freedom = folds.iter().filter(|fold| fold.1 > 0.0).count().max(2) as f64 - 1.0;
        let summarise = |term: &dyn Fn(&[f64]) -> f64| {
            let mean = |term: &dyn Fn(&[f64]) -> f64| {
                folds.iter().map(|fold| fold.1 * term(fold.0)).sum::<f64>() / total
            };
            let middle = mean(term);
            (middle, (mean(&|errors| (term(errors) - middle).powi(2)) / freedom).sqrt())
        };
        let (errors, standard_errors): (Vec<f64>, Vec<f64>) =
            (0..count).map(|k| summarise(&|errors| errors[k])).unzip();
        let minimum = (0..count).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        let limit = errors[minimum] + standard_errors[minimum];
        let one_se = errors.iter().position(|&error| error <= limit).unwrap_or(minimum);
        let (rise, spread) = summarise(&|errors| errors[count - 1] - errors[minimum]);
        let has_risen =
            minimum + LASTING < count && rise > standard_errors[minimum].min(CLEAR_RISE * spread);
        Self { errors, standard_errors, minimum, one_se, has_risen }
    }

    /// Whether it ends at its minimum, with the error falling by enough to matter.
    pub fn is_still_falling(&self) -> bool {
        let earlier = self.errors[self.minimum.saturating_sub(10)];
        self.minimum + 1 == self.errors.len()
            && self.errors[self.minimum] < earlier - 0.02 * earlier.abs()
    }
}
