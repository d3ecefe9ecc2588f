//! Likelihoods that are sums over the rows.

use super::{Curvature, Expansion, Family, Outcome, Totals};
use crate::data::Rows;
use crate::linalg::{LANES, Lanes, exp, flatten, keep_rows_apart, ln, widest};
use std::marker::PhantomData;

/// Rows of sixteen links that stay in the nearest cache.
const TILE: usize = 32;

pub trait Unit: Send + Sync {
    /// What `at` needs of `y` besides itself.
    fn anchor(_y: f64) -> f64 {
        0.0
    }

    /// One row's loss, score and curvature.
    fn at(y: f64, anchor: f64, link: f64) -> [f64; 3];

    fn variance(mean: f64) -> f64;

    fn link(mean: f64) -> f64;
}

pub struct Gaussian;
pub struct Binomial;
pub struct Poisson;

impl Unit for Gaussian {
    #[inline(always)]
    fn at(y: f64, _: f64, link: f64) -> [f64; 3] {
        [(y - link) * (y - link) / 2.0, y - link, 1.0]
    }

    #[inline(always)]
    fn variance(_: f64) -> f64 {
        1.0
    }

    fn link(mean: f64) -> f64 {
        mean
    }
}

impl Unit for Binomial {
    fn anchor(y: f64) -> f64 {
        if y > 0.0 && y < 1.0 { y * y.ln() + (1.0 - y) * (-y).ln_1p() } else { 0.0 }
    }

    /// In terms of the rarer result, whose chance keeps its digits.
    #[inline(always)]
    fn at(y: f64, anchor: f64, link: f64) -> [f64; 3] {
        let odds = exp(-link.abs());
        let (chance, seen) = (odds / (1.0 + odds), if link > 0.0 { 1.0 - y } else { y });
        let score = if link > 0.0 { chance - seen } else { seen - chance };
        [ln(1.0 + odds) + seen * link.abs() + anchor, score, chance * (1.0 - chance)]
    }

    #[inline(always)]
    fn variance(mean: f64) -> f64 {
        mean * (1.0 - mean)
    }

    fn link(mean: f64) -> f64 {
        (mean / (1.0 - mean)).ln()
    }
}

impl Unit for Poisson {
    fn anchor(y: f64) -> f64 {
        if y > 0.0 { y.ln() } else { 0.0 }
    }

    #[inline(always)]
    fn at(y: f64, anchor: f64, link: f64) -> [f64; 3] {
        let mean = exp(link);
        [(mean - y) - y * (link - anchor), y - mean, mean]
    }

    #[inline(always)]
    fn variance(mean: f64) -> f64 {
        mean
    }

    fn link(mean: f64) -> f64 {
        mean.ln()
    }
}

struct Row {
    y: f64,
    anchor: f64,
    offset: f64,
    weight: f64,
}

pub struct Pointwise<U>(Vec<Row>, PhantomData<U>);

impl<U: Unit> Pointwise<U> {
    pub fn new(outcome: &Outcome, rows: &Rows) -> Self {
        let row = |(i, &y): (usize, &f64)| Row {
            y,
            anchor: U::anchor(y),
            offset: outcome.offset(i),
            weight: rows.weight(i),
        };
        Self(outcome.y.iter().enumerate().map(row).collect(), PhantomData)
    }
}

/// Replaces each link, anchor and response by the row's score, curvature and loss.
fn units<U: Unit>(links: &mut [f64], anchors: &mut [f64], ys: &mut [f64]) {
    widest(
        #[inline(always)]
        move || {
            for ((link, anchor), y) in links.iter_mut().zip(anchors).zip(ys) {
                [*y, *link, *anchor] = U::at(*y, *anchor, *link);
            }
        },
    );
}

impl<U: Unit> Family for Pointwise<U> {
    fn evaluate(&self, values: &mut [Lanes]) -> Totals {
        widest(
            #[inline(always)]
            move || {
                let (mut totals, [mut anchors, mut ys]) =
                    (Totals::default(), [[Lanes::default(); TILE]; 2]);
                for (values, rows) in values.chunks_mut(TILE).zip(self.0.chunks(TILE)) {
                    for (((value, anchor), y), row) in
                        values.iter_mut().zip(&mut anchors).zip(&mut ys).zip(rows)
                    {
                        *value += Lanes::splat(row.offset);
                        (*anchor, *y) = (Lanes::splat(row.anchor), Lanes::splat(row.y));
                        keep_rows_apart();
                    }
                    units::<U>(flatten(values), flatten(&mut anchors), flatten(&mut ys));
                    for (((score, &curvature), &loss), row) in
                        values.iter_mut().zip(&anchors).zip(&ys).zip(rows)
                    {
                        *score = *score * row.weight;
                        totals.score += *score;
                        totals.curvature += curvature * row.weight;
                        totals.loss += loss * row.weight;
                        keep_rows_apart();
                    }
                }
                totals
            },
        )
    }

    fn curvature(&self, scores: &[Lanes], totals: &Totals, total: f64) -> Curvature {
        Curvature::new(
            (scores, totals, total),
            #[inline(always)]
            |i, scores| {
                let Row { y, weight, .. } = self.0[i];
                let shrink = weight.max(f64::MIN_POSITIVE).recip();
                (Lanes::splat(y) - scores * shrink).map(U::variance) * weight
            },
        )
    }

    fn expand(&self, links: &[f64]) -> Expansion {
        let ([mut scores, mut weights], mut loss) =
            ([(); 2].map(|()| Vec::with_capacity(links.len())), 0.0);
        let [mut own, mut anchors, mut ys] = [[0.0; TILE * LANES]; 3];
        for (links, rows) in links.chunks(own.len()).zip(self.0.chunks(own.len())) {
            for (k, (link, row)) in links.iter().zip(rows).enumerate() {
                (own[k], anchors[k], ys[k]) = (link + row.offset, row.anchor, row.y);
            }
            units::<U>(&mut own[..rows.len()], &mut anchors, &mut ys);
            scores.extend(own.iter().zip(rows).map(|(score, row)| score * row.weight));
            weights.extend(anchors.iter().zip(rows).map(|(weight, row)| weight * row.weight));
            loss += ys.iter().zip(rows).map(|(loss, row)| loss * row.weight).sum::<f64>();
        }
        Expansion { loss, scores, weights, risks: None }
    }

    fn null_link(&self) -> f64 {
        let sum =
            |part: fn(&Row) -> f64| self.0.iter().map(|row| row.weight * part(row)).sum::<f64>();
        U::link(sum(|row| row.y) / sum(|_| 1.0)) - sum(|row| row.offset) / sum(|_| 1.0)
    }
}
