//! The users of the path, judged by plain matrix algebra.

mod common;

use common::{design, plain, simulated};
use nalgebra::{DMatrix, DVector};
use signlasso_core::base::random::Seed;
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::Adjusted;
use signlasso_core::family::Outcome;
use signlasso_core::knockoff::{self, Combination, Comparison, Construction, Method};
use signlasso_core::solve::Options;
use signlasso_core::study::{self, Replicates};
use signlasso_core::theory::{Pattern, SignedSupport};
use signlasso_core::tune::{self, CrossValidation, Pursuit};

fn least_squares(x: &DMatrix<f64>, y: &DVector<f64>) -> DVector<f64> {
    x.tr_mul(x).cholesky().unwrap().solve(&x.tr_mul(y))
}

#[test]
fn leaving_one_out_at_no_penalty_is_the_press_statistic() {
    let ((x, y), runtime) = (simulated(30, 4, &[1.0, -1.0], 1), Runtime::default());
    let folds: Vec<usize> = (0..30).collect();
    let (outcome, folds) = (Outcome::gaussian(y.clone()), tune::held_out_rows(&folds));
    let (design, measure) = (design(&x, true), tune::Measure::Deviance);
    let curve = CrossValidation {
        design,
        outcome: &outcome,
        folds,
        measure,
        tolerance: 1e-3,
        runtime: &runtime,
    }
    .run(&Options::LASSO, Some(&[0.0]));
    let (x, y) = (plain(&x).insert_column(0, 1.0), DVector::from_vec(y));
    let hat = &x * x.tr_mul(&x).try_inverse().unwrap() * x.transpose();
    let residual = &y - &x * least_squares(&x, &y);
    let press: f64 = (0..30).map(|i| (residual[i] / (1.0 - hat[(i, i)])).powi(2)).sum();
    assert!((curve.unwrap().curve.errors[0] - press / 30.0).abs() < 1e-10);
}

#[test]
fn pursuit_has_the_residual_that_was_asked_for() {
    let ((x, y), runtime) = (simulated(20, 50, &[3.0], 2), Runtime::default());
    let design = design(&x, false);
    for radius in [0.0, 2.5] {
        let found = tune::basis_pursuit(
            &design,
            &design.response(&y).unwrap(),
            &Options::LASSO,
            radius,
            &runtime,
        );
        let Ok(Pursuit::Found { estimate, .. }) = found else { panic!("a wide design reaches y") };
        let residual =
            DVector::from_row_slice(&y) - plain(&x) * DVector::from_vec(estimate.coefficients);
        assert!((residual.norm() - radius).abs() < 1e-9);
    }
}

#[test]
fn irrepresentability_follows_its_definition_and_bounds_identifiability() {
    let ((x, _), runtime) = (simulated(25, 60, &[], 3), Runtime::default());
    let (design, pattern) =
        (design(&x, false), Pattern { columns: vec![0, 1, 2], signs: vec![1.0, -1.0, 1.0] });
    let support = SignedSupport::new(&design, &pattern, false, &runtime).unwrap().unwrap();
    let x = plain(&x);
    let (inside, outside) = (x.columns(0, 3), x.columns(3, 57));
    let dual =
        inside * inside.tr_mul(&inside).try_inverse().unwrap() * DVector::from_vec(pattern.signs);
    let expected = outside.tr_mul(&dual).amax();
    assert!((support.irrepresentability(&runtime).unwrap() - expected).abs() < 1e-10);
    assert!((0.1..expected).contains(&support.identifiability(&runtime).unwrap()));
}

#[test]
fn fixed_knockoffs_are_exchangeable_given_the_covariates() {
    let ((x, y), runtime) = (simulated(40, 10, &[], 4), Runtime::default());
    let whole = design(&x, true);
    let adjusted = Adjusted::new(&whole, 8, &runtime).unwrap();
    let knockoffs = Construction::Fixed.prepare(&adjusted, &y, Method::Mvr, &runtime).unwrap();
    let copies = plain(&knockoffs.draw(&mut Seed(1).generator()).unwrap());
    let z = plain(&x).columns(8, 2).insert_column(0, 1.0);
    let beside =
        DMatrix::identity(40, 40) - &z * z.tr_mul(&z).try_inverse().unwrap() * z.transpose();
    let (x, copies) = (&beside * plain(&x).columns(0, 8), &beside * copies);
    assert!((copies.tr_mul(&copies) - x.tr_mul(&x)).amax() < 1e-8);
    let mut difference = x.tr_mul(&x) - x.tr_mul(&copies);
    assert!(difference.diagonal().min() > 1.0);
    difference.fill_diagonal(0.0);
    assert!(difference.amax() < 1e-8);
}

#[test]
fn the_filter_stops_at_the_least_threshold_that_keeps_its_level() {
    let statistics = vec![9.0, 8.0, 7.0, 6.0, -5.0, 4.0, -3.0, -2.0, 1.0];
    let draw = [Comparison { signs: vec![1.0; 9], statistics }];
    let selected = |level: f64| {
        knockoff::select(&draw, level, Combination::EValues, &Runtime::default()).unwrap().selected
    };
    assert_eq!(
        [selected(0.2), selected(0.25), selected(0.4)],
        [vec![], vec![0, 1, 2, 3], vec![0, 1, 2, 3, 5]]
    );
}

#[test]
fn shares_of_a_study_add_up_to_the_whole() {
    let (x, _) = simulated(30, 80, &[], 5);
    let run = |range| {
        let replicates = Replicates { range, seed: Seed(1) };
        study::condition_draws(
            &design(&x, true),
            (5, false),
            true,
            &replicates,
            &Runtime::default(),
        )
        .unwrap()
    };
    let whole = run(0..40);
    assert_eq!([run(0..7), run(7..40)].concat(), whole);
    assert!(whole.contains(&[false, true]) && !whole.contains(&[true, false]));
}
