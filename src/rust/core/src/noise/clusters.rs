//! Groups of rows that share noise: given, or shown by columns that are constant within them.

use super::Observed;
use crate::base::distributions::f_tail;
use crate::linalg::dot;
use std::collections::HashMap;

/// With fewer groups, a column's values are categories, and no sandwich could be estimated.
pub const FEWEST_GROUPS: usize = 8;
/// Groups on which several columns agree are real, so slight evidence of shared noise is enough.
const SHARED_LEVEL: f64 = 0.2;
/// Most lone columns with ties are only rounded, and together they get this chance of an alarm.
const LONE_LEVEL: f64 = 0.01;

#[derive(Debug, Clone, PartialEq)]
pub struct Clusters {
    /// The rows of each cluster.
    rows: Vec<Vec<usize>>,
    /// The column that showed them, if they were not given.
    pub shown_by: Option<usize>,
}

impl Clusters {
    pub fn new<T: std::hash::Hash + Eq>(ids: impl Iterator<Item = T>) -> Self {
        let (mut numbers, mut rows) = (HashMap::new(), Vec::new());
        for (i, id) in ids.enumerate() {
            let number = *numbers.entry(id).or_insert(rows.len());
            rows.resize(rows.len().max(number + 1), Vec::new());
            rows[number].push(i);
        }
        Self { rows, shown_by: None }
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn members(&self) -> impl Iterator<Item = &[usize]> {
        self.rows.iter().map(Vec::as_slice)
    }

    /// `Σ (Σ values)²` over clusters, each divided by `divisor(size)`.
    pub fn squared_totals(&self, values: &[f64], divisor: impl Fn(f64) -> f64) -> f64 {
        let total = |rows: &[usize]| rows.iter().map(|&i| values[i]).sum::<f64>();
        self.members().map(|rows| total(rows).powi(2) / divisor(rows.len() as f64)).sum()
    }

    /// The F test is misled by unequal variance. This one takes only the residuals' signs as
    /// random.
    fn agreement_p_value(&self, residual: &[f64]) -> f64 {
        let (mut products, mut variance) = (0.0, 0.0);
        for rows in self.members() {
            let [first, second, fourth] =
                [1, 2, 4].map(|power| rows.iter().map(|&i| residual[i].powi(power)).sum::<f64>());
            products += (first * first - second) / rows.len() as f64;
            variance += 2.0 * (second * second - fourth) / rows.len().pow(2) as f64;
        }
        let statistic = products.max(0.0).powi(2) / variance;
        f_tail(statistic, 1.0, self.count() as f64) / 2.0
    }

    /// Whether neighbouring rows of different clusters have clearly correlated residuals.
    pub(super) fn are_linked(&self, residual: &[f64]) -> bool {
        const CLEAR: f64 = 2.5;
        let across = |rows: &[usize]| {
            let ends = rows
                .iter()
                .filter(|&&i| i + 1 < residual.len() && rows.binary_search(&(i + 1)).is_err());
            ends.map(|&i| residual[i] * residual[i + 1]).sum()
        };
        let products: Vec<f64> = self.members().map(across).collect();
        products.iter().sum::<f64>().abs() > CLEAR * dot(&products, &products).sqrt()
    }

    fn is_constant(&self, values: &[f64]) -> bool {
        self.members().all(|rows| rows.iter().all(|&i| values[i] == values[rows[0]]))
    }

    /// The rows with equal values, if those form many groups that hold most of the rows.
    fn of_ties(values: &[f64]) -> Option<Self> {
        const PROBES: usize = 8;
        let count = |probe: f64| values.iter().filter(|&&value| value == probe).count();
        let counts = (0..PROBES).map(|k| count(values[k * values.len() / PROBES]));
        let largest = counts.max().unwrap_or(0);
        if largest < 2 || 3 * largest > values.len() {
            return None;
        }
        let clusters = Self::new(values.iter().map(|value| (value + 0.0).to_bits()));
        (clusters.count() >= FEWEST_GROUPS && 3 * clusters.count() <= 2 * values.len())
            .then_some(clusters)
    }

    /// The groups, among those of the `suspects`' ties, whose residuals most clearly differ.
    pub(super) fn find(observed: &Observed, suspects: &[usize]) -> Option<Self> {
        let Observed { design, residual, .. } = *observed;
        let dense =
            suspects.iter().filter(|&&j| 3 * design.columns()[j].stored() >= 2 * design.height());
        let tied: Vec<(usize, Vec<f64>, Self)> = dense
            .filter_map(|&j| {
                let values = design.raw_column(j);
                Self::of_ties(&values).map(|clusters| (j, values, clusters))
            })
            .collect();
        let evidence = |clusters: &Self| {
            let constant: Vec<usize> = tied
                .iter()
                .filter(|other| clusters.is_constant(&other.1))
                .map(|other| other.0)
                .collect();
            let fitted = constant.iter().filter(|j| observed.columns.contains(j)).count();
            let between = clusters.count() as f64 - 1.0 - fitted as f64;
            let within = observed.freedom() as f64 - between;
            let explained = clusters.squared_totals(residual, |size| size);
            let statistic =
                (explained / between) / ((dot(residual, residual) - explained) / within);
            let p_value = f_tail(statistic, between, within);
            if constant.len() > 1 {
                p_value / SHARED_LEVEL
            } else {
                p_value.max(clusters.agreement_p_value(residual)) / (LONE_LEVEL / tied.len() as f64)
            }
        };
        let scored = tied.iter().map(|(j, _, clusters)| (evidence(clusters), *j, clusters));
        let (_, j, clusters) =
            scored.filter(|found| found.0 < 1.0).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self { shown_by: Some(j), ..clusters.clone() })
    }
}
