//! Who is at risk at each event, with Efron's rule for ties.

use crate::data::Rows;
use crate::family::Outcome;
use std::ops::Range;

/// A row is at risk in its stratum after `start`, up to and including `stop`.
#[derive(Debug, Clone)]
pub struct Times {
    pub start: Vec<f64>,
    pub stop: Vec<f64>,
    pub stratum: Vec<f64>,
}

/// A moment at which there are events.
pub struct Moment {
    /// Positions among all events. The k-th of d tied events has k/d of the tied rows gone.
    pub events: Range<usize>,
    pub opens_stratum: bool,
}

pub struct Member {
    pub at_risk: Range<usize>,
    /// Whether it is at risk, but not from its stratum's first moment.
    pub is_late: bool,
    pub has_event: bool,
    pub weight: f64,
    pub offset: f64,
}

pub struct RiskSets {
    /// The rows that are late.
    pub late: Vec<usize>,
    pub moments: Vec<Moment>,
    pub members: Vec<Member>,
    /// For each event, the mean weight of those tied with it.
    pub weights: Vec<f64>,
    pub saturated: f64,
}

impl Moment {
    #[inline(always)]
    pub fn shares_gone(&self) -> impl Iterator<Item = (usize, f64)> {
        let (first, step) = (self.events.start, (self.events.len() as f64).recip());
        self.events.clone().map(move |event| (event, (event - first) as f64 * step))
    }
}

impl Member {
    #[inline(always)]
    pub fn events(&self) -> f64 {
        if self.has_event { self.weight } else { 0.0 }
    }

    /// The last moment at which the row is at risk.
    #[inline(always)]
    pub fn last(&self) -> Option<usize> {
        self.at_risk.clone().next_back()
    }
}

impl RiskSets {
    pub fn new(outcome: &Outcome, rows: &Rows) -> Self {
        let Times { start, stop, stratum } = outcome.times.as_ref().expect("times for Cox's model");
        let has_event = |i: usize| outcome.y[i] > 0.0 && rows.weight(i) > 0.0;
        let key = |i: usize| (stratum[i], stop[i]);
        let mut events: Vec<usize> = (0..rows.count).filter(|&i| has_event(i)).collect();
        events.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).expect("times are numbers"));
        let (mut moments, mut keys, mut weights) =
            (Vec::<Moment>::new(), Vec::<(f64, f64)>::new(), Vec::new());
        let mut saturated = 0.0;
        for tied in events.chunk_by(|&a, &b| key(a) == key(b)) {
            let mean = tied.iter().map(|&i| rows.weight(i)).sum::<f64>() / tied.len() as f64;
            let opens_stratum = keys.last().is_none_or(|last| last.0 != stratum[tied[0]]);
            moments
                .push(Moment { events: weights.len()..weights.len() + tied.len(), opens_stratum });
            keys.push(key(tied[0]));
            weights.extend(tied.iter().map(|_| mean));
            saturated += (1..=tied.len()).map(|left| mean * (mean * left as f64).ln()).sum::<f64>();
        }
        let member = |i: usize| {
            let passed = |time: f64| keys.partition_point(|&key| key <= (stratum[i], time));
            let at_risk =
                if rows.weight(i) > 0.0 { passed(start[i])..passed(stop[i]) } else { 0..0 };
            Member {
                is_late: !at_risk.is_empty() && !moments[at_risk.start].opens_stratum,
                at_risk,
                has_event: has_event(i),
                weight: rows.weight(i),
                offset: outcome.offset(i),
            }
        };
        let members: Vec<Member> = (0..rows.count).map(member).collect();
        let late = (0..rows.count).filter(|&i| members[i].is_late).collect();
        Self { late, members, moments, weights, saturated }
    }
}
