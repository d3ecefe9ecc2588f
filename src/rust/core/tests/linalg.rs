//! The kernels and factors against nalgebra and plain loops, at every awkward length.

use nalgebra::{DMatrix, DVector};
use signlasso_core::base::random::{Seed, normal_matrix, normals};
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::{Design, Rounded, Rows, Span, matrix_columns};
use signlasso_core::linalg::{self, Cholesky, Columns, Matrix, dot, norm};

fn gaussian(rows: usize, columns: usize) -> Matrix {
    normal_matrix(&mut Seed(rows as u64).generator(), rows, columns).unwrap()
}

fn independent(matrix: &Matrix) -> DMatrix<f64> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)])
}

fn design(x: &Matrix) -> Design<'_> {
    Design::new(matrix_columns(x), Rows::new(x.nrows(), None, true), &Runtime::default()).unwrap()
}

#[test]
fn dot_matches_a_loop() {
    for length in 0..70 {
        let x = gaussian(length, 2);
        let expected: f64 = (0..length).map(|i| x[(i, 0)] * x[(i, 1)]).sum();
        assert!((dot(x.col(0), x.col(1)) - expected).abs() < 1e-12);
    }
}

#[test]
fn the_factor_solves_normal_equations_after_a_removal() {
    for size in 2..24 {
        let x = gaussian(2 * size + 3, size);
        let (design, all) = (design(&x), (0..size).collect::<Vec<_>>());
        let mut factor = Span::new(&design, &all, &Runtime::default()).unwrap().triangle;
        factor.remove(size / 3);
        let z = independent(&design.load_all(0..size).unwrap()).remove_column(size / 3);
        let mut solution = normals(&mut Seed(1).generator(), size - 1);
        let expected = z.tr_mul(&z).lu().solve(&DVector::from_vec(solution.clone())).unwrap();
        factor.solve_transposed(&mut solution);
        factor.solve(&mut solution);
        assert!((DVector::from_vec(solution) - expected).amax() < 1e-10);
    }
}

#[test]
fn cholesky_inverts_across_strips_and_refuses_indefinite_matrices() {
    let runtime = Runtime::new(2, || false);
    for size in [1, 7, 150, 300] {
        let mut gram = linalg::cross_product(gaussian(2 * size, size).view(), &runtime).unwrap();
        let inverse =
            Cholesky::new(gram.clone(), &runtime).unwrap().unwrap().inverse(&runtime).unwrap();
        assert!((independent(&gram) * independent(&inverse)).is_identity(1e-10));
        gram[(size - 1, size - 1)] = -1.0;
        assert!(Cholesky::new(gram, &runtime).unwrap().is_none());
    }
}

#[test]
fn the_sketch_stays_within_its_error() {
    for rows in [2, 15, 16, 100, 3000] {
        let mut x = gaussian(rows, 20);
        x[(0, 0)] = 1e9;
        let design = design(&x);
        let (sketch, loaded) =
            (design.sketch(&Runtime::default()).unwrap().unwrap(), design.load_all(0..20).unwrap());
        let (mut rounded, mut products) = (Rounded::default(), [0.0; 20]);
        for vector in [loaded.col(0), loaded.col(7), x.col(3)] {
            sketch.round(vector, &mut rounded);
            sketch.dots(|k| k, &rounded, &mut products);
            for (j, product) in products.iter().enumerate() {
                assert!(
                    (product - dot(loaded.col(j), vector)).abs() <= sketch.error() * norm(vector)
                );
            }
        }
    }
}

/// Gaussian columns, of which every seventh is the sum of the two before it.
fn with_dependent_columns(size: usize) -> (Matrix, Vec<usize>) {
    let mut x = gaussian(2 * size, size);
    for j in (6..size).step_by(7) {
        let sum = &x.column(j - 1) + &x.column(j - 2);
        x.column_mut(j).assign(&sum);
    }
    (x, (0..size).filter(|j| j % 7 != 6).collect())
}

#[test]
fn cholesky_passes_over_dependent_columns() {
    let runtime = Runtime::default();
    for size in [7, 90, 200] {
        let (x, expected) = with_dependent_columns(size);
        let gram = (*design(&x).gram(&runtime).unwrap()).clone();
        let (factor, kept) = Cholesky::of_independent(gram.clone(), 1e-10, &runtime).unwrap();
        assert_eq!(kept, expected);
        let whitener = independent(&factor.inverse_factor(&runtime).unwrap()).select_rows(&kept);
        assert!((&whitener * independent(&gram) * whitener.transpose()).is_identity(1e-10));
    }
}

#[test]
fn a_span_is_an_orthonormal_basis_of_its_independent_columns() {
    let runtime = Runtime::default();
    for (size, shared) in [(7, 0.0), (53, 0.0), (53, 1000.0)] {
        let (mut x, expected) = with_dependent_columns(size);
        let common = normals(&mut Seed(3).generator(), x.nrows());
        for j in 0..size {
            linalg::add_scaled(x.col_mut(j), shared * if j % 7 == 6 { 2.0 } else { 1.0 }, &common);
        }
        let design = design(&x);
        let span = Span::new(&design, &(0..size).collect::<Vec<_>>(), &runtime).unwrap();
        assert_eq!(span.columns, expected);
        let basis = independent(&span.basis.view().to_owned());
        assert!(basis.tr_mul(&basis).is_identity(1e-13));
        let z = independent(&design.load_all(expected.into_iter()).unwrap());
        let inverse = independent(&span.triangle.inverse_transposed(&runtime).unwrap());
        assert!((z * inverse.transpose() - basis).amax() < 1e-10);
    }
}

#[test]
fn the_gram_matrix_is_right_for_reals_and_for_integers_of_any_size() {
    let runtime = Runtime::new(2, || false);
    let cases: [fn(f64) -> f64; 5] = [
        |x| x,
        |x| f64::from(x > 2.0) + 1e9,
        |x| x.round().clamp(0.0, 2.0),
        |x| 940.0 * x.signum(),
        |x| (5000.0 * x).round(),
    ];
    for (rows, columns) in [(17, 23), (4500, 51)] {
        for (case, transform) in cases.into_iter().enumerate() {
            let mut x = gaussian(rows, columns);
            x.mapv_inplace(transform);
            let design = design(&x);
            let z = independent(&design.load_all(0..columns).unwrap());
            let error = independent(&design.gram(&runtime).unwrap()) - z.tr_mul(&z);
            assert!(error.amax() < 1e-12, "case {case}");
        }
    }
}
