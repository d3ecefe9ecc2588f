//! Turns every failure into a value for R, and the core's faults into R's arguments.

use extendr_api::prelude::*;
use signlasso_core::base::error::{Error, Fault};

pub enum Failure {
    Core(Error),
    /// R sent a request of the wrong shape.
    Request(String),
    /// A genotype file, by its path, is not as it was when it was opened.
    ChangedFile(String),
    Panic,
}

pub type Outcome<T> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Core(fault.into())
    }
}

impl Failure {
    pub fn describe(self) -> List {
        match self {
            Self::Panic => list!(failure = "internal", reason = "a panic"),
            Self::ChangedFile(path) => list!(failure = "file", path = path),
            Self::Request(reason) => list!(failure = "internal", reason = reason),
            // R never sees this: the jump that was held back goes on instead.
            Self::Core(Error::Interrupted) => list!(failure = "internal", reason = "a lost jump"),
            Self::Core(Error::OutOfMemory { bytes }) => list!(failure = "memory", bytes = bytes),
            Self::Core(Error::NotFinite { row, column }) => {
                list!(failure = "not_finite", row = row as i32 + 1, column = column as i32 + 1)
            }
            Self::Core(Error::OutOfRange { column }) => about_column(
                column,
                "values too large or too small to work with (beyond 1e290 or 1e-290) in",
                "",
            ),
            Self::Core(Error::Invalid(fault)) => describe_fault(fault),
        }
    }
}

fn about_column(column: usize, reason: &str, advice: &str) -> List {
    list!(failure = "column", column = column as i32 + 1, reason = reason, advice = advice)
}

fn describe_fault(fault: Fault) -> List {
    const TOO_WIDE: &str = "spans too many orders of magnitude. Rescale it.";
    let (argument, reason) = match fault {
        Fault::ResponseOutOfRange => {
            ("y", "has values too large or too small to work with. Rescale it.")
        }
        Fault::CoefficientOverflow => {
            ("y", "and `x` are so different in scale that the coefficients overflow.")
        }
        Fault::PredictionOverflow => ("x", "has values so large that the predictions overflow."),
        Fault::ColumnScalesTooWide => ("x", TOO_WIDE),
        Fault::PenaltyFactorsTooWide => ("penalty_factor", TOO_WIDE),
        Fault::InitialEstimateTooWide => ("initial", TOO_WIDE),
        Fault::RidgeTooLarge => ("ridge", "is too large for the scale of the columns."),
        Fault::PathTooLong => ("max_steps", "is needed: the path is too long to store."),
        Fault::DamagedKnots => ("object", "has damaged coefficients. Fit it again."),
        Fault::OneFoldHoldsAllRows => ("folds", "puts every row that has any weight in one fold."),
        Fault::NoEvents => (
            "y",
            "needs events, and if it is a yes or a no, both, among the rows that have any weight.",
        ),
        Fault::OneFoldHoldsAllEvents => {
            ("folds", "puts every event, or every row without one, in one fold.")
        }
        Fault::UnpenalisedFitFails => {
            ("covariates", "and the other unpenalised columns are too nearly dependent to fit.")
        }
        Fault::NoModelOnGrid => (
            "lambda",
            "is too small: the outcome is separated, or the columns are too nearly dependent.",
        ),
        Fault::TooFewRowsToTest { needed } => {
            ("x", &*format!("needs at least {needed} rows to test a sign."))
        }
        Fault::TooFewRowsForKnockoffs => ("x", "has too few rows for fixed-X knockoffs."),
        Fault::TooCollinearForKnockoffs => {
            ("x", "has columns so nearly collinear that no knockoffs can be built.")
        }
        Fault::NotACovariance => ("covariance", "must be symmetric and positive semi-definite."),
        Fault::NotAKinship => ("kinship", "is far from positive semi-definite."),
        Fault::NotACorrelation => ("correlation", "is far from positive semi-definite."),
        Fault::DependentPattern => (
            "signs",
            "picks columns that are constant or linearly dependent, so no method can recover them.",
        ),
        Fault::PatternTooLarge => ("size", "is more than the number of columns that vary."),
        Fault::DependentColumn { column } => {
            let reason =
                "duplicated or dependent columns, which a threshold cannot tell apart, such as";
            return about_column(column, reason, " recover_signs() can handle them.");
        }
        Fault::NoiseFollowsColumns => (
            "y",
            "is noisier on the rows where `x` is extreme, in a way that no scaling of the rows removes. Knockoffs cannot keep their rate there: use recover_signs(), or transform the skewed columns.",
        ),
    };
    list!(failure = "invalid", argument = argument, reason = reason)
}
