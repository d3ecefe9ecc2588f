//! A first look at a data frame's columns, which R would take a closure call each to give.

use crate::call::guarded;
use crate::input::integer_values;
use extendr_api::AsTypedSlice;
use extendr_api::prelude::*;
use signlasso_core::design::Column;

/// Which `variables` are bare numbers, and which of those are all finite.
#[extendr]
fn inspect_variables(args: List) -> List {
    guarded(&args, |args, runtime| {
        let bare = |variable: Robj| {
            let real = variable.as_typed_slice().map(|values: &[f64]| Column::from(values));
            let column = real.or_else(|| integer_values(&variable).map(Column::Integer));
            column.filter(|_| {
                !variable.has_attrib(class_symbol()) && !variable.has_attrib(dim_symbol())
            })
        };
        let columns: Vec<Option<Column>> = args.list("variables").values().map(bare).collect();
        let work = columns.iter().flatten().map(Column::stored).sum();
        let is_clean = |column: &Option<Column>| {
            column.as_ref().is_some_and(|values| values.first_unusable().is_none())
        };
        let clean = runtime.map(columns.chunks(64), work, |block| {
            Ok(block.iter().map(is_clean).collect::<Vec<bool>>())
        })?;
        Ok(list!(
            plain = columns.iter().map(Option::is_some).collect::<Vec<bool>>(),
            clean = clean.concat()
        ))
    })
}

extendr_module! {
    mod frame;
    fn inspect_variables;
}
