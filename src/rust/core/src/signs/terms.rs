//! Columns that belong together, such as the levels of a factor.

use crate::data::{Column, Design};
use std::ops::Range;

/// The terms of several columns: those that share an id, and runs of dummies that a caller made.
pub fn terms(design: &Design, predictors: usize, ids: Option<&[usize]>) -> Vec<Range<usize>> {
    let (mut terms, mut first) = (Vec::new(), 0);
    let length =
        |j: usize| ids.map_or(1, |ids| ids[j..].iter().take_while(|&&id| id == ids[j]).count());
    while first < predictors {
        let declared = length(first);
        let alone = (first..predictors).take_while(|&j| length(j) == 1);
        let count = if declared > 1 { declared } else { dummies(design, alone, predictors).max(1) };
        terms.extend((count > 1).then_some(first..first + count));
        first += count;
    }
    terms
}

/// How many of the leading `columns` mark levels of one factor, beside a reference level. Rare
/// columns also miss each other by chance, so a run must be one that chance would not give.
fn dummies(design: &Design, columns: impl Iterator<Item = usize>, predictors: usize) -> usize {
    const FALSE_ALARMS: f64 = 0.001;
    let (mut taken, mut count, mut expected_overlaps) = (Vec::new(), 0, 0.0);
    for j in columns {
        let Some(rows) = marked_rows(&design.columns()[j]) else { break };
        if rows.is_empty() || rows.iter().any(|i| taken.binary_search(i).is_ok()) {
            break;
        }
        expected_overlaps += (rows.len() * taken.len()) as f64 / design.height() as f64;
        taken.extend(rows);
        taken.sort();
        count += 1;
    }
    let has_reference = taken.len() < design.height();
    if has_reference && expected_overlaps > (predictors as f64 / FALSE_ALARMS).ln() {
        count
    } else {
        0
    }
}

/// The rows that hold a one, if all others hold zero.
pub fn marked_rows(column: &Column) -> Option<Vec<usize>> {
    let mut rows = Vec::new();
    let is_indicator = column.all(|i, x| {
        rows.extend((x == 1.0).then_some(i));
        x == 0.0 || x == 1.0
    });
    is_indicator.then_some(rows)
}
