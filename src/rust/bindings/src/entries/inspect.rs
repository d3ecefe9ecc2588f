//! Looks at the machine and at the data, with no model.

use crate::arguments::Data;
use crate::failure::Outcome;
use crate::memory;
use crate::output::{self, numbers};
use crate::request::Numbers;
use extendr_api::prelude::*;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::{Adjusted, Calls, Column, Summarised};
use signlasso_core::linalg;
use signlasso_core::study;

pub fn available_cores((): (), _: &Runtime) -> Outcome<List> {
    Ok(list!(cores = std::thread::available_parallelism().map_or(1, |count| count.get() as i32)))
}

request!(Table { columns: List });

/// Which columns are bare numbers or logicals, and which of those are all finite. R would take a
/// closure call for each.
pub fn inspect_columns(table: Table, runtime: &Runtime) -> Outcome<List> {
    let bare = |column: Robj| {
        if column.has_attrib(class_symbol()) || column.has_attrib(dim_symbol()) {
            return None;
        }
        let real = memory::reals(&column).map(Column::from);
        real.or_else(|| memory::integers(&column).map(Column::Integer))
    };
    let columns: Vec<Option<Column>> = table.columns.values().map(bare).collect();
    let work = columns.iter().flatten().map(Column::stored).sum();
    let is_finite = |column: &Option<Column>| {
        column.as_ref().is_some_and(|values| values.first_unusable().is_none())
    };
    let finite = runtime.map(columns.chunks(64), work, |block| {
        Ok(block.iter().map(is_finite).collect::<Vec<bool>>())
    })?;
    Ok(list!(
        bare = columns.iter().map(Option::is_some).collect::<Vec<bool>>(),
        finite = finite.concat()
    ))
}

request!(OnData { data: Data });

pub fn correlations(OnData { data }: OnData, runtime: &Runtime) -> Outcome<List> {
    Ok(list!(values = output::matrix(&*data.design(runtime)?.gram(runtime)?)?))
}

pub fn standardize(OnData { data }: OnData, runtime: &Runtime) -> Outcome<List> {
    let design = data.design(runtime)?;
    let fill = |j: usize, target: &mut [f64]| study::standardize(&design, j, target);
    let values = output::matrix_by_columns(design.height(), design.width(), fill)?;
    Ok(list!(values = values, varying = design.varying().len() as i32))
}

/// The predictors and the response, less their regression on the covariates.
pub fn adjust(OnData { data }: OnData, runtime: &Runtime) -> Outcome<List> {
    let (whole, mut y) = (data.design(runtime)?, data.y.to_vec());
    let adjusted = Adjusted::new(&whole, data.predictors, runtime)?;
    adjusted.adjust(&mut y)?;
    let fill = |j: usize, target: &mut [f64]| adjusted.design.columns()[j].write(0, target, |x| x);
    Ok(list!(x = output::matrix_by_columns(y.len(), data.predictors, fill)?, y = numbers(&y)?))
}

request!(Summary { z: Numbers, correlation: Numbers, n: usize });

pub fn summarise(Summary { z, correlation, n }: Summary, _: &Runtime) -> Outcome<List> {
    let correlation = linalg::from_fn(z.len(), z.len(), |i, j| correlation[i + j * z.len()])?;
    let found = Summarised::new(z, &correlation, n)?;
    Ok(list!(
        x = output::matrix(&found.x)?,
        y = numbers(&found.y)?,
        unseen_rows = found.dimension.saturating_sub(found.y.len()) as f64,
        mismatch = found.mismatch,
        flipped = output::indices(found.flipped)?
    ))
}

request!(Genotypes { file: crate::genotypes::Bed, fills_gaps: bool });

/// Copies of each variant's first allele, and its mean. A missing call is that mean, or else NA.
pub fn read_genotypes(
    Genotypes { file, fills_gaps }: Genotypes,
    runtime: &Runtime,
) -> Outcome<List> {
    let calls = file.calls(runtime)?;
    let fill = |j: usize, target: &mut [f64]| {
        let gap = if fills_gaps { calls[j].mean() } else { f64::na() };
        calls[j].borrowed().with_fill(gap).write(0, target, |x| x)
    };
    Ok(list!(
        means = output::each(&calls, Calls::mean)?,
        values = output::matrix_by_columns(file.height(), calls.len(), fill)?
    ))
}
