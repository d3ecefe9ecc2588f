//! Paths judged by the optimality conditions, computed apart from the engine.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use signlasso_core::base::error::Error;
use signlasso_core::base::random::{Seed, normal_matrix, normals};
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::{Column, Design, Rows, matrix_columns};
use signlasso_core::linalg::{self, Matrix};
use signlasso_core::signs::{Selector, Settings, Verdict};
use signlasso_core::solve::{self, Options, Position, Route, Stop};

/// The worst breach at the knots and half way between them, on the columns as given.
fn breach(x: &Matrix, y: &[f64]) -> (f64, Route) {
    let runtime = Runtime::default();
    let stored: Vec<(Vec<i32>, Vec<f64>)> = x
        .columns()
        .into_iter()
        .map(|column| (0..).zip(column.iter().copied()).filter(|&(_, x)| x != 0.0).unzip())
        .collect();
    let sparse = stored.iter().map(|(rows, values)| Column::Sparse { rows, values }).collect();
    let is_sparse = 5 * stored.iter().map(|(rows, _)| rows.len()).sum::<usize>() < x.len();
    let columns = if is_sparse { sparse } else { matrix_columns(x) };
    let design = Design::new(columns, Rows::new(y.len(), None, false), &runtime).unwrap();
    let response = design.response(y).unwrap();
    let path = solve::exact_path(
        &design,
        &response,
        &Options { standardize: false, ..Options::LASSO },
        &runtime,
    );
    let (path, _) = path.unwrap().into_caller_units(&design, &response).unwrap();
    assert_eq!((path.stop, path.lambdas.last()), (Stop::Complete, Some(&0.0)));

    let (x, y) =
        (DMatrix::from_fn(y.len(), x.ncols(), |i, j| x[(i, j)]), DVector::from_row_slice(y));
    let mut worst: f64 = 0.0;
    for half in 0..2 * path.lambdas.len() - 1 {
        let position = Position { knot: half / 2, fraction: 0.5 * (half % 2) as f64 };
        let lambda = position.interpolate(&path.lambdas);
        let b = DVector::from_vec(path.knots().coefficients(position, x.ncols()));
        for (c, b) in x.tr_mul(&(&y - &x * &b)).iter().zip(&b) {
            worst = worst.max(if *b == 0.0 {
                c.abs() - lambda
            } else {
                (c - lambda * b.signum()).abs()
            });
        }
    }
    (worst / path.lambdas[0].max(1.0), path.route)
}

#[test]
fn gaussian_paths_are_optimal_in_every_geometry() {
    for (rows, columns, density, route) in [
        (50, 9, 1.0, Route::Gram),
        (200, 150, 1.0, Route::Gram),
        (31, 70, 1.0, Route::OrthonormalBasis),
        (45, 700, 1.0, Route::OrthonormalBasis),
        (60, 400, 0.15, Route::TriangleAlone),
    ] {
        let mut generator = Seed(1).generator();
        let mut x = normal_matrix(&mut generator, rows, columns).unwrap();
        x.map_inplace(|value| *value *= f64::from(generator.random_bool(density)));
        let (breach, taken) = breach(&x, &normals(&mut generator, rows));
        assert_eq!(taken, route);
        assert!(breach < 1e-10);
    }
}

#[test]
fn small_integer_paths_are_optimal_despite_ties() {
    for seed in 0..3000 {
        let mut generator = Seed(seed).generator();
        let (rows, columns) = (generator.random_range(1..9), generator.random_range(1..20));
        let mut x = linalg::zeros(rows, if seed % 10 == 0 { 150 } else { columns }).unwrap();
        x.map_inplace(|value| *value = f64::from(generator.random_range(-1..=1)));
        let y: Vec<f64> = (0..rows).map(|_| f64::from(generator.random_range(0..3))).collect();
        assert!(breach(&x, &y).0 < 1e-10, "seed {seed}");
    }
}

#[test]
fn the_selector_confirms_strong_signs() {
    let (runtime, mut generator) = (Runtime::default(), Seed(2).generator());
    let x = normal_matrix(&mut generator, 60, 200).unwrap();
    let mut y = normals(&mut generator, 60);
    y.iter_mut().enumerate().for_each(|(i, y)| *y += 3.0 * x[(i, 4)] - 2.0 * x[(i, 9)]);
    let design = Design::new(matrix_columns(&x), Rows::new(60, None, true), &runtime).unwrap();
    let selector = Selector::new(&design, Settings::new(0.05, 200), &runtime).unwrap();
    let findings = selector.analyse(&y).unwrap().recover(&[]).unwrap().findings;
    let found: Vec<_> =
        findings.iter().map(|f| (f.column, f.evidence.estimate > 0.0, f.verdict)).collect();
    assert_eq!(found, [(4, true, Verdict::Confirmed), (9, false, Verdict::Confirmed)]);
}

#[test]
fn an_interrupt_reaches_every_thread() {
    let runtime = Runtime::new(2, || true);
    let endless = |_| -> Result<(), Error> {
        loop {
            runtime.check()?;
        }
    };
    assert_eq!(runtime.map(0..4, usize::MAX, endless), Err(Error::Interrupted));
}
