//! Rows that are one observation entered more than once.

use crate::base::error::Result;
use crate::base::runtime::Runtime;
use crate::data::Column;
use std::collections::HashSet;

/// Values are continuous if at least this share of the different rows have their own.
const CONTINUOUS: f64 = 0.9;
/// Equal rows are copies if there are this many times more than coincidence would give.
const BEYOND_COINCIDENCE: f64 = 10.0;
/// Fewer different rows than this are the cells of a table, whatever their values.
const FEWEST_ROWS: usize = 10;

/// The rows that repeat an earlier one in y and every column. In discrete data rows are equal by
/// coincidence, and then there are none.
pub fn copied_rows(columns: &[Column], y: &[f64], runtime: &Runtime) -> Result<Vec<usize>> {
    let bits = |value: f64| (value + 0.0).to_bits();
    let mut keys = vec![0_u64; y.len()];
    for (j, column) in columns.iter().enumerate() {
        runtime.check()?;
        column.for_each(|i, x| {
            if x != 0.0 {
                let mixed = (keys[i] ^ j as u64).rotate_left(29) ^ bits(x);
                keys[i] = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        });
        if (j + 1).is_power_of_two()
            && j.trailing_ones() % 2 == 1
            && equal_pairs(keys.clone()) == 0.0
        {
            return Ok(Vec::new());
        }
    }
    let rows: Vec<(u64, u64)> = keys.iter().zip(y).map(|(&key, &y)| (key, bits(y))).collect();
    let mut seen = HashSet::new();
    let copies: Vec<usize> = (0..y.len()).filter(|&i| !seen.insert(rows[i])).collect();
    let (xs, ys): (Vec<u64>, Vec<u64>) = seen.iter().copied().unzip();
    let count = seen.len() as f64;
    let is_continuous =
        |values: &[u64]| values.iter().collect::<HashSet<_>>().len() as f64 >= CONTINUOUS * count;
    if seen.len() < FEWEST_ROWS || !(is_continuous(&xs) || is_continuous(&ys)) {
        return Ok(Vec::new());
    }
    // Pairs that agree in x but not in y show how often rows would agree in both.
    let tie_rate = equal_pairs(ys) / (count * (count - 1.0) / 2.0);
    let equal = equal_pairs(rows);
    let expected = (equal_pairs(keys) - equal + 1.0) * tie_rate / (1.0 - tie_rate);
    Ok(if equal > BEYOND_COINCIDENCE * expected { copies } else { Vec::new() })
}

fn equal_pairs<T: Ord>(mut values: Vec<T>) -> f64 {
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).map(|run| (run.len() * (run.len() - 1) / 2) as f64).sum()
}
