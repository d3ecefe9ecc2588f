//! The entry points, by name.

mod inspect;
mod knockoff;
mod models;
mod path;
mod signs;
mod study;
mod theory;

use crate::failure::{Failure, Outcome};
use crate::request::Field;
use extendr_api::prelude::*;
use signlasso_core::base::runtime::Runtime;

macro_rules! entry_points {
    ($($module:ident: $($entry:ident)*;)*) => {
        pub fn run(entry: &str, request: &Robj, runtime: &Runtime) -> Outcome<List> {
            match entry {
                $($(stringify!($entry) => $module::$entry(Field::read(request)?, runtime),)*)*
                other => Err(Failure::Request(format!("unknown entry point {other}"))),
            }
        }
    };
}

entry_points! {
    inspect: available_cores inspect_columns correlations standardize adjust summarise
        read_genotypes;
    path: fit_path fit_grid cross_validate adaptive_lasso pursue;
    models: locate_lambda locate_norm coefficients predictions refit assess covariance criteria;
    signs: refit_signs threshold_signs test_sets locate_effects copied_rows;
    knockoff: whiten working_response build_knockoffs compare_knockoffs compare_given
        select_by_knockoffs knockoff_threshold;
    theory: condition_index recovery_bound lambda_for_bound lambda_amp;
    study: simulate_design condition_counts noise_feature_counts calibration_rounds recovery_counts;
}
