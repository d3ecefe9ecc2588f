//! The parts that several requests share.

use crate::failure::{Failure, Outcome};
use crate::genotypes::Bed;
use crate::memory;
use crate::request::{Field, Indices, Numbers, expected};
use extendr_api::prelude::*;
use ndarray::{ArrayView2, ShapeBuilder};
use signlasso_core::base::error::{Fault, reserve};
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::{Column, Design, Response, Rows};
use signlasso_core::family::{self, Law, Times};
use signlasso_core::knockoff::Moments;
use signlasso_core::linalg;
use signlasso_core::noise::Clusters;
use signlasso_core::signs::Settings;
use signlasso_core::solve::{Kind, Knots, Options, Position};

/// The columns of a list of vectors, matrices, sparse matrices and genotype files, each of `rows`
/// rows.
pub fn columns(blocks: &List, rows: usize, runtime: &Runtime) -> Outcome<Vec<Column<'static>>> {
    let mut columns = Vec::new();
    for block in blocks.values() {
        let whole = block.len() % rows == 0;
        reserve(&mut columns, block.len() / rows)?;
        if let Some(values) = memory::reals(&block).filter(|_| whole) {
            columns.extend(values.chunks_exact(rows).map(Column::from));
        } else if let Some(values) = memory::integers(&block).filter(|_| whole) {
            columns.extend(values.chunks_exact(rows).map(Column::Integer));
        } else if let Some(file) =
            block.as_list().and_then(|parts| parts.iter().find(|part| part.0 == "file"))
        {
            let bed = Bed::read(&file.1)?;
            expected((bed.height() == rows).then_some(()), "equal columns")?;
            columns.extend(bed.calls(runtime)?.into_iter().map(Column::Genotypes));
        } else {
            columns.extend(expected(sparse_columns(&block), "numbers in equal columns")?);
        }
    }
    Ok(columns)
}

fn sparse_columns(matrix: &Robj) -> Option<impl Iterator<Item = Column<'static>> + use<>> {
    let starts = memory::integers(&matrix.get_attrib("p")?)?;
    let rows = memory::integers(&matrix.get_attrib("i")?)?;
    let values = memory::reals(&matrix.get_attrib("x")?)?;
    let ranges = starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
    Some(ranges.map(|range| Column::Sparse { rows: &rows[range.clone()], values: &values[range] }))
}

request!(Data {
    x: List,
    y: Numbers,
    weights: Option<Numbers>,
    intercept: bool,
    /// The columns after this many are covariates.
    predictors: usize,
    /// The further rows of the study, if these only summarise it.
    unseen_rows: usize,
    /// `NULL` for squared error.
    likelihood: Option<Likelihood>,
});

choice!(Law { "binomial" => Binomial, "poisson" => Poisson, "cox" => Cox });
request!(Periods { start: Numbers, stop: Numbers, stratum: Numbers });
request!(Likelihood {
    family: Law,
    offset: Option<Numbers>,
    trials: Option<Numbers>,
    times: Option<Periods>,
});

impl Data {
    pub fn rows(&self) -> Rows {
        let rows = Rows {
            unseen: self.unseen_rows,
            ..Rows::new(self.y.len(), self.weights, self.intercept)
        };
        let trials = self.likelihood.as_ref().and_then(|likelihood| likelihood.trials);
        trials.map(|trials| rows.reweighted(|i| trials[i])).unwrap_or(rows)
    }

    pub fn design(&self, runtime: &Runtime) -> Outcome<Design<'static>> {
        Ok(Design::new(columns(&self.x, self.y.len(), runtime)?, self.rows(), runtime)?)
    }

    pub fn outcome(&self) -> family::Outcome {
        let numeric = family::Outcome::gaussian(self.y.into());
        let Some(Likelihood { family, offset, times, .. }) = &self.likelihood else {
            return numeric;
        };
        let times = times.as_ref().map(|times| Times {
            start: times.start.into(),
            stop: times.stop.into(),
            stratum: times.stratum.into(),
        });
        family::Outcome { law: *family, offsets: offset.map(Vec::from), times, ..numeric }
    }

    pub fn problem(&self, runtime: &Runtime) -> Outcome<(Design<'static>, Response)> {
        let design = self.design(runtime)?;
        let response = design.response(self.y)?;
        Ok((design, response))
    }
}

choice!(Kind { "lasso" => Lasso, "lar" => Lar, "stagewise" => Stagewise, "stepwise" => Stepwise });

request!(Penalty {
    kind: Kind,
    standardize: bool,
    penalty_factor: Option<Numbers>,
    positive: bool,
    ridge: Numbers,
});

impl Penalty {
    pub fn options(&self, predictors: usize) -> Options<'static> {
        let Self { kind, standardize, penalty_factor, positive, ridge } = *self;
        Options {
            kind,
            standardize,
            penalty_factors: penalty_factor,
            predictors,
            positive,
            ridge: if ridge.len() == 1 {
                ridge[0]
            } else {
                f64::from(ridge.iter().any(|&ridge| ridge > 0.0))
            },
            ridge_factors: (ridge.len() == predictors && predictors > 1).then_some(ridge),
            ..Options::LASSO
        }
    }
}

request!(SavedKnots {
    start: &'static [i32],
    index: &'static [i32],
    value: Numbers,
    intercept: Numbers,
});

impl SavedKnots {
    /// They may have been tampered with.
    pub fn checked(&self, width: usize) -> Outcome<(Knots<'static>, Numbers)> {
        let knots = Knots { starts: self.start, columns: self.index, values: self.value };
        Ok((knots.checked(self.intercept.len(), width)?, self.intercept))
    }
}

request!(Models { knots: SavedKnots, knot: Indices, fraction: Numbers });

impl Models {
    pub fn positions(&self) -> Outcome<Vec<Position>> {
        let position = |(&knot, &fraction): (&usize, &f64)| {
            let within = knot + usize::from(fraction > 0.0) < self.knots.intercept.len();
            Ok(within.then_some(Position { knot, fraction }).ok_or(Fault::DamagedKnots)?)
        };
        self.knot.0.iter().zip(self.fraction).map(position).collect()
    }
}

request!(Known { mean: Option<Numbers>, covariance: Option<Numbers> });

impl Known {
    pub fn moments(&self, width: usize) -> Outcome<Moments<'static>> {
        let square = |values| {
            expected(ArrayView2::from_shape((width, width).f(), values).ok(), "a square matrix")
        };
        Ok(Moments { means: self.mean, covariance: self.covariance.map(square).transpose()? })
    }
}

/// Two 32-bit halves.
impl Field for Seed {
    fn read(value: &Robj) -> Outcome<Self> {
        Ok(Self(Numbers::read(value)?.iter().fold(0, |seed, &half| seed << 32 | half as u64)))
    }
}

request!(Inference {
    fwer: f64,
    terms: Option<Indices>,
    clusters: Option<Indices>,
    robust: bool,
    kinship: Option<Numbers>,
});

impl Inference {
    pub fn settings(&self, data: &Data, design: &Design) -> Outcome<Settings<'_>> {
        let size = design.height();
        let kinship = |values: Numbers| {
            let view =
                expected(ArrayView2::from_shape((size, size).f(), values).ok(), "a square matrix")?;
            Ok::<_, Failure>(linalg::from_fn(size, size, |i, j| view[(i, j)])?.into())
        };
        Ok(Settings {
            fwer: self.fwer,
            predictors: data.predictors,
            terms: self.terms.as_ref().map(|terms| &terms.0[..]),
            clusters: self.clusters.as_ref().map(|ids| Clusters::new(ids.0.iter())),
            is_robust: self.robust,
            kinship: self.kinship.map(kinship).transpose()?,
            events: data.likelihood.as_ref().map(|_| data.outcome().events(design.rows())),
            seeks_background: true,
            has_case_weights: data.weights.is_some(),
        })
    }
}
