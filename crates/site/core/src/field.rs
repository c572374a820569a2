//! Reads JSON-shaped input, and names the field that is wrong.
//!
//! The page holds JavaScript values and the tools hold `serde_json` values. Both implement
//! [`Json`], so one set of rules and messages serves both, and the page does not carry a
//! deserializer.
//!
//! A reader returns only the end of a sentence, a [`Problem`]. The walk that called it puts the
//! field's path in front and writes the whole down. Errors that own nothing keep the page module
//! small.

use alloc::string::String;
use core::cell::RefCell;
use core::fmt;

use crate::hint::did_you_mean;
use crate::text::{append, join, push_decimal};

/// What is wrong with a field, such as `must be a number`.
pub type Problem = &'static str;

pub const UNKNOWN_KEY: Problem = "is not a known key";
/// Passed up in place of a problem that has been written down.
const NOTED: Problem = "";

/// A parsed JSON value. Each method answers `None` for a value of another type.
pub trait Json {
    fn text(&self) -> Option<String>;
    fn number(&self) -> Option<f64>;
    fn flag(&self) -> Option<bool>;
    /// Visits an object's entries if `keyed`, or else a list's items, until `visit` returns false.
    fn walk(&self, keyed: bool, visit: &mut dyn FnMut(&str, &Self) -> bool) -> Option<()>;
}

/// What is wrong and where, such as `snapshot.notices[2].weight must be a number`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError(pub String);

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for FieldError {}

/// Reads `value` under the given name.
pub fn read<J: Json, T>(
    name: &str,
    value: &J,
    reader: impl FnOnce(&Field<J>) -> Result<T, Problem>,
) -> Result<T, FieldError> {
    let (notes, text) = (RefCell::default(), value.text());
    let field = Field { key: "", path: name, text: text.as_deref(), value, notes: &notes };
    let result = reader(&field).map_err(|problem| field.note(problem));
    let notes = notes.into_inner();
    result.ok().filter(|_| notes.is_empty()).ok_or(FieldError(notes))
}

/// A value together with the path that leads to it.
pub struct Field<'a, J> {
    /// The last key of the path.
    pub key: &'a str,
    path: &'a str,
    text: Option<&'a str>,
    value: &'a J,
    notes: &'a RefCell<String>,
}

type Visit<'v, J> = &'v mut dyn FnMut(&Field<J>) -> Result<(), Problem>;

impl<'a, J: Json> Field<'a, J> {
    /// Writes a problem down, for a reader that goes on past it.
    pub fn note(&self, problem: &str) {
        if problem != NOTED {
            let mut notes = self.notes.borrow_mut();
            let separator = if notes.is_empty() { "" } else { "; " };
            append(&mut notes, &[separator, self.path, " ", problem]);
        }
    }

    pub fn path(&self) -> &'a str {
        self.path
    }

    pub fn value(&self) -> &'a J {
        self.value
    }

    pub fn text(&self) -> Result<&'a str, Problem> {
        self.text.ok_or("must be a string")
    }

    pub fn number(&self) -> Result<f64, Problem> {
        self.value.number().ok_or("must be a number")
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        self.value.flag().ok_or("must be true or false")
    }

    /// Writes down a problem that had to be put together, and gives the one to pass up.
    pub fn refuse(&self, problem: &str) -> Problem {
        self.note(problem);
        NOTED
    }

    /// The position of this string among `choices`.
    pub fn choice(&self, choices: &[&str]) -> Result<usize, Problem> {
        let text = self.text()?;
        choices.iter().position(|choice| *choice == text).ok_or_else(|| {
            let mut list = String::new();
            choices.iter().for_each(|choice| append(&mut list, &[" ", choice]));
            self.refuse(&join(&["must be one of:", &list, &did_you_mean("", &list, text)]))
        })
    }

    pub fn items(&self, visit: Visit<J>) -> Result<(), Problem> {
        self.walk(false, visit)
    }

    pub fn entries(&self, visit: Visit<J>) -> Result<(), Problem> {
        self.walk(true, visit)
    }

    fn walk(&self, keyed: bool, visit: Visit<J>) -> Result<(), Problem> {
        let (mut index, mut failed) = (0, false);
        let walked = self.value.walk(keyed, &mut |key, value| {
            let mut path = join(&[self.path, if keyed { "." } else { "[" }, key]);
            if !keyed {
                push_decimal(&mut path, index);
                path.push(']');
            }
            index += 1;
            let text = value.text();
            let field = Field { key, path: &path, text: text.as_deref(), value, notes: self.notes };
            failed = visit(&field).map_err(|problem| field.note(problem)).is_err();
            !failed
        });
        walked.ok_or(if keyed { "must be an object" } else { "must be a list" })?;
        if failed { Err(NOTED) } else { Ok(()) }
    }
}

#[cfg(feature = "std")]
impl Json for serde_json::Value {
    fn text(&self) -> Option<String> {
        self.as_str().map(Into::into)
    }

    fn number(&self) -> Option<f64> {
        self.as_f64()
    }

    fn flag(&self) -> Option<bool> {
        self.as_bool()
    }

    fn walk(&self, keyed: bool, visit: &mut dyn FnMut(&str, &Self) -> bool) -> Option<()> {
        if keyed {
            self.as_object()?.iter().all(|(key, value)| visit(key, value));
        } else {
            self.as_array()?.iter().all(|value| visit("", value));
        }
        Some(())
    }
}
