//! What can go wrong, in terms that a caller can turn into a message.

#[derive(Debug, Clone, PartialEq)]
pub enum Error {
    /// The caller's interrupt check asked for a stop.
    Interrupted,
    OutOfMemory {
        bytes: f64,
    },
    /// A missing or infinite value, at zero-based positions.
    NotFinite {
        row: usize,
        column: usize,
    },
    /// A column whose values cannot be centred and scaled in double precision.
    OutOfRange {
        column: usize,
    },
    Invalid(Fault),
}

/// Why a problem cannot be solved as it was posed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    ResponseOutOfRange,
    CoefficientOverflow,
    PredictionOverflow,
    /// The largest penalty dwarfs the least, because of the columns' own scales.
    ColumnScalesTooWide,
    PenaltyFactorsTooWide,
    InitialEstimateTooWide,
    RidgeTooLarge,
    PathTooLong,
    DamagedKnots,
    OneFoldHoldsAllRows,
    /// The rows lack an event, or for a yes/no outcome one of its two results.
    NoEvents,
    OneFoldHoldsAllEvents,
    UnpenalisedFitFails,
    NoModelOnGrid,
    TooFewRowsToTest {
        needed: usize,
    },
    TooFewRowsForKnockoffs,
    TooCollinearForKnockoffs,
    NotACovariance,
    NotACorrelation,
    NotAKinship,
    DependentColumn {
        column: usize,
    },
    NoiseFollowsColumns,
    DependentPattern,
    PatternTooLarge,
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Invalid(fault)
    }
}

/// Checks that `count` numbers can be allocated, because a failed allocation ends the process.
pub fn ensure_memory(count: f64) -> Result<()> {
    const TOO_SMALL_TO_CHECK: f64 = 1e6;
    let bytes = 8.0 * count;
    if bytes < TOO_SMALL_TO_CHECK {
        return Ok(());
    }
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(bytes as usize);
    std::hint::black_box(&probe);
    reserved.map_err(|_| Error::OutOfMemory { bytes })
}

/// Makes room for `extra` more items, or reports that there is none.
pub fn reserve<T>(vector: &mut Vec<T>, extra: usize) -> Result<()> {
    let bytes = (vector.len() as f64 + extra as f64) * size_of::<T>() as f64;
    vector.try_reserve(extra).map_err(|_| Error::OutOfMemory { bytes })
}
