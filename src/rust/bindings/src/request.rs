//! Reads R's lists into typed requests. A missing or unknown field is an error, never a default.

use crate::failure::{Failure, Outcome};
use crate::memory;
use extendr_api::prelude::*;

pub type Numbers = &'static [f64];

pub trait Field: Sized {
    fn read(value: &Robj) -> Outcome<Self>;
}

pub fn expected<T>(found: Option<T>, what: &str) -> Outcome<T> {
    found.ok_or_else(|| Failure::Request(format!("expected {what}")))
}

/// The fields of a list that have not been taken yet.
pub struct Fields(Vec<(&'static str, Robj)>);

impl Fields {
    pub fn of(value: &Robj) -> Outcome<Self> {
        Ok(Self(expected(value.as_list(), "a list")?.iter().collect()))
    }

    pub fn take<T: Field>(&mut self, name: &str) -> Outcome<T> {
        let position = self.0.iter().position(|(key, _)| *key == name);
        let value = position.map(|at| self.0.swap_remove(at).1);
        match value.as_ref().map(T::read) {
            None => Err(Failure::Request(format!("missing field {name}"))),
            Some(Err(Failure::Request(why))) => Err(Failure::Request(format!("{why} in {name}"))),
            Some(read) => read,
        }
    }

    pub fn finish(self) -> Outcome<()> {
        self.0
            .first()
            .map_or(Ok(()), |(name, _)| Err(Failure::Request(format!("unknown field {name}"))))
    }
}

/// A struct that is read from a list with exactly its fields.
macro_rules! request {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        $(#[$doc])*
        pub struct $name { $($(#[$note])* pub $field: $kind),* }

        impl $crate::request::Field for $name {
            fn read(value: &extendr_api::Robj) -> $crate::failure::Outcome<Self> {
                let mut fields = $crate::request::Fields::of(value)?;
                let request = Self { $($field: fields.take(stringify!($field))?),* };
                fields.finish().map(|()| request)
            }
        }
    };
}

/// An enum that is read from one of these strings.
macro_rules! choice {
    ($name:ty { $($text:literal => $variant:ident),* $(,)? }) => {
        impl $crate::request::Field for $name {
            fn read(value: &extendr_api::Robj) -> $crate::failure::Outcome<Self> {
                match <&str as $crate::request::Field>::read(value)? {
                    $($text => Ok(Self::$variant),)*
                    other => Err($crate::failure::Failure::Request(format!("unknown choice {other}"))),
                }
            }
        }
    };
}

impl Field for () {
    fn read(value: &Robj) -> Outcome<Self> {
        Fields::of(value)?.finish()
    }
}

impl Field for f64 {
    fn read(value: &Robj) -> Outcome<Self> {
        expected(value.as_real().or_else(|| value.as_integer().map(f64::from)), "a number")
    }
}

/// Infinity becomes the largest count.
impl Field for usize {
    fn read(value: &Robj) -> Outcome<Self> {
        let count = f64::read(value)?;
        expected((count >= 0.0 && count == count.trunc()).then_some(count as usize), "a count")
    }
}

impl Field for bool {
    fn read(value: &Robj) -> Outcome<Self> {
        expected(value.as_bool(), "a flag")
    }
}

impl Field for &'static str {
    fn read(value: &Robj) -> Outcome<Self> {
        expected(
            value.as_str_iter().filter(|_| value.len() == 1).and_then(|mut all| all.next()),
            "a string",
        )
    }
}

impl Field for Numbers {
    fn read(value: &Robj) -> Outcome<Self> {
        expected(memory::reals(value), "doubles")
    }
}

impl Field for &'static [i32] {
    fn read(value: &Robj) -> Outcome<Self> {
        expected(memory::integers(value), "integers")
    }
}

impl Field for List {
    fn read(value: &Robj) -> Outcome<Self> {
        expected(value.as_list(), "a list")
    }
}

/// The field must be there, but may be `NULL`.
impl<T: Field> Field for Option<T> {
    fn read(value: &Robj) -> Outcome<Self> {
        (!value.is_null()).then(|| T::read(value)).transpose()
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(value: &Robj) -> Outcome<Self> {
        List::read(value)?.values().map(|item| T::read(&item)).collect()
    }
}

/// Positions that R counts from one, counted from zero.
pub struct Indices(pub Vec<usize>);

impl Field for Indices {
    fn read(value: &Robj) -> Outcome<Self> {
        let from_zero = |&index: &i32| (index > 0).then(|| index as usize - 1);
        expected(<&[i32]>::read(value)?.iter().map(from_zero).collect::<Option<_>>(), "positions")
            .map(Self)
    }
}
