use nalgebra::DMatrix;
use signlasso_core::base::random::{Seed, normal_matrix, normals};
use signlasso_core::base::runtime::Runtime;
use signlasso_core::data::{Design, Rows, matrix_columns};
use signlasso_core::linalg::Matrix;

/// Normal columns, of which the first have these effects, in unit noise.
pub fn simulated(rows: usize, columns: usize, effects: &[f64], seed: u64) -> (Matrix, Vec<f64>) {
    let mut generator = Seed(seed).generator();
    let x = normal_matrix(&mut generator, rows, columns).unwrap();
    let signal = |i: usize| effects.iter().enumerate().map(|(j, b)| b * x[(i, j)]).sum::<f64>();
    let y = normals(&mut generator, rows).iter().enumerate().map(|(i, e)| signal(i) + e).collect();
    (x, y)
}

pub fn design(x: &Matrix, intercept: bool) -> Design<'_> {
    Design::new(matrix_columns(x), Rows::new(x.nrows(), None, intercept), &Runtime::default())
        .unwrap()
}

pub fn plain(x: &Matrix) -> DMatrix<f64> {
    DMatrix::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, j)])
}
