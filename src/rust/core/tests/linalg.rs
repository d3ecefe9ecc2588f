//! The kernels and factors against nalgebra and plain loops, at every awkward length.

use nalgebra::{DMatrix, DVector};
use signlasso_core::design::{Design, Rounded, Rows, Span, matrix_columns};
use signlasso_core::linalg::{self, Cholesky, Columns, Matrix, dot, norm};
use signlasso_core::random::{Seed, normal_matrix, normals};
use signlasso_core::runtime::Runtime;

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
        let mut factor = Span::new(&design, &all, &Runtime::default()).unwrap().factor;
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
            (design.sketch(&Runtime::default()).unwrap(), design.load_all(0..20).unwrap());
        let (mut rounded, mut products) = (Rounded::default(), [0.0; 20]);
        for vector in [loaded.col(0), loaded.col(7), x.col(3)] {
            sketch.round(vector, &mut rounded);
            sketch.dots(0..20, &rounded, &mut products);
            for (j, product) in products.iter().enumerate() {
                assert!(
                    (product - dot(loaded.col(j), vector)).abs() <= sketch.error() * norm(vector)
                );
            }
        }
    }
}
