//! Borrows R's arguments. R has checked their types, so a mismatch here is a fault of ours.

use extendr_api::AsTypedSlice;
use extendr_api::prelude::*;
use ndarray::{ArrayView2, ShapeBuilder};
use signlasso_core::design::{Column, Design, Response, Rows};
use signlasso_core::error::{Error, Result, reserve};
use signlasso_core::path::{Kind, Knots, Options, Position};
use signlasso_core::random::Seed;
use signlasso_core::runtime::Runtime;
use signlasso_core::study::Replicates;

pub struct Args(Vec<(&'static str, Robj)>);

impl Args {
    pub fn new(list: &List) -> Self {
        Self(list.iter().filter(|(_, value)| !value.is_null()).collect())
    }

    fn get(&self, name: &str) -> Option<&Robj> {
        self.0.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn optional_numbers(&self, name: &str) -> Option<&[f64]> {
        self.get(name).map(|value| value.as_real_slice().expect("a double vector"))
    }

    pub fn numbers(&self, name: &str) -> &[f64] {
        self.optional_numbers(name).expect("a required argument")
    }

    pub fn integers(&self, name: &str) -> &[i32] {
        self.get(name).and_then(Robj::as_integer_slice).expect("an integer vector")
    }

    pub fn list(&self, name: &str) -> List {
        self.get(name).and_then(Robj::as_list).expect("a list")
    }

    /// One-based positions, made zero-based.
    pub fn indices(&self, name: &str) -> Vec<usize> {
        self.integers(name).iter().map(|&index| index as usize - 1).collect()
    }

    pub fn optional_number(&self, name: &str) -> Option<f64> {
        let value = self.get(name)?;
        value.as_real().or_else(|| value.as_integer().map(f64::from))
    }

    pub fn number(&self, name: &str) -> f64 {
        self.optional_number(name).expect("a number")
    }

    /// Infinity becomes the largest count.
    pub fn count(&self, name: &str) -> usize {
        self.number(name) as usize
    }

    /// False if absent.
    pub fn flag(&self, name: &str) -> bool {
        self.get(name).and_then(Robj::as_bool).unwrap_or(false)
    }

    /// Empty if absent.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).and_then(Robj::as_str).unwrap_or_default()
    }

    pub fn optional_matrix(&self, name: &str, rows: usize) -> Option<ArrayView2<'_, f64>> {
        let values = self.optional_numbers(name)?;
        Some(
            ArrayView2::from_shape((rows, values.len() / rows).f(), values).expect("whole columns"),
        )
    }

    /// The replicates from `first` to `last`, counted from one, of stream number `stream`.
    pub fn replicates(&self) -> Replicates {
        Replicates {
            range: self.count("first") - 1..self.count("last"),
            seed: self.seed().child(self.count("stream")),
        }
    }

    pub fn seed(&self) -> Seed {
        Seed(self.numbers("seed").iter().fold(0, |seed, &half| seed << 32 | half as u64))
    }

    /// The columns of a list of vectors, matrices and sparse matrices, each of `rows` rows.
    pub fn columns(&self, name: &'static str) -> Result<Vec<Column<'_>>> {
        let (rows, mut columns) = (self.count("rows"), Vec::new());
        for block in self.list(name).values() {
            let whole = block.len() % rows == 0;
            reserve(&mut columns, block.len() / rows)?;
            if let Some(values) = block.as_typed_slice().filter(|_| whole) {
                columns.extend(<[f64]>::chunks_exact(values, rows).map(Column::from));
            } else if let Some(values) = integer_values(&block).filter(|_| whole) {
                columns.extend(values.chunks_exact(rows).map(Column::Integer));
            } else {
                let invalid = || Error::invalid(name, "does not hold numbers in equal columns.");
                columns.extend(sparse_columns(&block).ok_or_else(invalid)?);
            }
        }
        Ok(columns)
    }

    pub fn rows(&self) -> Rows {
        Rows::new(self.count("rows"), self.optional_numbers("weights"), self.flag("intercept"))
    }

    pub fn design(&self, runtime: &Runtime) -> Result<Design<'_>> {
        Design::new(self.columns("x")?, self.rows(), runtime)
    }

    pub fn problem(&self, runtime: &Runtime) -> Result<(Design<'_>, Response)> {
        let design = self.design(runtime)?;
        let response = design.response(self.numbers("y"))?;
        Ok((design, response))
    }

    pub fn options(&self) -> Options<'_> {
        let limit =
            |name: &str| self.optional_number(name).map_or(usize::MAX, |limit| limit as usize);
        Options {
            kind: match self.text("type") {
                "lar" => Kind::Lar,
                "stagewise" => Kind::Stagewise,
                "stepwise" => Kind::Stepwise,
                _ => Kind::Lasso,
            },
            standardize: self.flag("standardize"),
            penalty_factors: self.optional_numbers("penalty_factor"),
            positive: self.flag("positive"),
            ridge: self.optional_number("ridge").unwrap_or(0.0),
            max_steps: limit("max_steps"),
            max_size: limit("max_size"),
            min_lambda: self.optional_number("min_lambda").unwrap_or(0.0),
            ..Options::default()
        }
    }

    /// The knots of a saved fit, which may have been tampered with.
    pub fn knots(&self, width: usize) -> Result<(Knots<'_>, &[f64])> {
        let (starts, columns) = (self.integers("start"), self.integers("index"));
        let (values, intercepts) = (self.numbers("value"), self.numbers("offset"));
        let sound = starts.len() == intercepts.len() + 1
            && starts.first() == Some(&0)
            && starts.is_sorted()
            && starts.last() == Some(&(columns.len() as i32))
            && columns.len() == values.len()
            && columns.iter().fold(true, |all, &j| all & ((j as usize) < width));
        let damaged = || Error::invalid("object", "has damaged coefficients. Fit it again.");
        sound.then_some((Knots { starts, columns, values }, intercepts)).ok_or_else(damaged)
    }

    pub fn positions(&self) -> Vec<Position> {
        let pairs = self.indices("knot").into_iter().zip(self.numbers("fraction"));
        pairs.map(|(knot, &fraction)| Position { knot, fraction }).collect()
    }
}

/// R stores logicals as integers.
pub fn integer_values<'a>(block: &Robj) -> Option<&'a [i32]> {
    let logicals = || {
        let values: &[Rbool] = block.as_typed_slice()?;
        // SAFETY: `Rbool` wraps one `i32`.
        Some(unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) })
    };
    block.as_typed_slice().or_else(logicals)
}

fn sparse_columns<'a>(matrix: &Robj) -> Option<impl Iterator<Item = Column<'a>> + use<'a>> {
    let starts: &[i32] = matrix.get_attrib("p")?.as_typed_slice()?;
    let rows: &[i32] = matrix.get_attrib("i")?.as_typed_slice()?;
    let values: &[f64] = matrix.get_attrib("x")?.as_typed_slice()?;
    let ranges = starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
    Some(ranges.map(|range| Column::Sparse { rows: &rows[range.clone()], values: &values[range] }))
}
