//! Reads JSON, and names the field that is wrong.

use alloc::{format, string::String};
use core::fmt;

use serde_json::Value;

use crate::hint::did_you_mean;

/// What is wrong and where, such as `snapshot.notices[2].weight must be a number`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError(pub String);

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for FieldError {}

/// A value together with the path that leads to it.
pub struct Field<'a> {
    path: String,
    value: &'a Value,
}

impl<'a> Field<'a> {
    pub fn new(name: &str, value: &'a Value) -> Self {
        Self { path: name.into(), value }
    }

    /// `problem` is the end of a sentence, such as `must be a number`.
    pub fn refuse(&self, problem: impl fmt::Display) -> FieldError {
        FieldError(format!("{} {problem}", self.path))
    }

    pub fn ensure(&self, holds: bool, problem: &str) -> Result<(), FieldError> {
        if holds { Ok(()) } else { Err(self.refuse(problem)) }
    }

    pub fn unknown(&self) -> FieldError {
        self.refuse("is not a known key")
    }

    pub fn text(&self) -> Result<&'a str, FieldError> {
        self.value.as_str().ok_or_else(|| self.refuse("must be a string"))
    }

    pub fn number(&self) -> Result<f64, FieldError> {
        self.value.as_f64().ok_or_else(|| self.refuse("must be a number"))
    }

    /// The position of this string among `choices`.
    pub fn choice(&self, choices: &[&str]) -> Result<usize, FieldError> {
        let text = self.text()?;
        choices.iter().position(|choice| *choice == text).ok_or_else(|| {
            let hint = did_you_mean(choices.iter().copied(), text);
            self.refuse(format_args!("must be one of: {}{hint}", choices.join(" ")))
        })
    }

    pub fn items(&self) -> Result<impl Iterator<Item = Self>, FieldError> {
        let items = self.value.as_array().ok_or_else(|| self.refuse("must be a list"))?;
        let item = |(index, value)| Self { path: format!("{}[{index}]", self.path), value };
        Ok(items.iter().enumerate().map(item))
    }

    pub fn entries(&self) -> Result<impl Iterator<Item = (&'a str, Self)>, FieldError> {
        let entries = self.value.as_object().ok_or_else(|| self.refuse("must be an object"))?;
        let field = |key, value| Self { path: format!("{}.{key}", self.path), value };
        Ok(entries.iter().map(move |(key, value)| (key.as_str(), field(key, value))))
    }
}
