//! A notice: one wording of the owner's policy, with its share of visits.

use alloc::string::String;

use crate::field::{Field, Json, Problem, UNKNOWN_KEY};
use crate::language;
use crate::place::Position;
use crate::text::join;

/// The name of a notice, a snapshot or a view: 1 to 64 ASCII letters, digits, `-`, `_`, `.` or `:`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "std",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "String")
)]
pub struct Id(pub(crate) String);

impl Id {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn set(&mut self, name: &str) -> Result<(), Problem> {
        let allowed =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b':');
        if !(1..=64).contains(&name.len()) || !name.bytes().all(allowed) {
            return Err("must be 1 to 64 letters, digits or -_.:");
        }
        self.0 = join(&[name]);
        Ok(())
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.0
    }
}

impl TryFrom<String> for Id {
    type Error = Problem;

    fn try_from(name: String) -> Result<Self, Problem> {
        let mut id = Self(String::new());
        id.set(&name).map(|()| id)
    }
}

/// A notice whose text has passed the lint, in a build that has one.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "std", derive(serde::Serialize))]
pub struct Notice {
    pub(crate) id: Id,
    pub(crate) text: String,
    /// Other words for the early copies, or empty. Models heed the last copy less if they
    /// have read the same words before.
    #[cfg_attr(feature = "std", serde(skip_serializing_if = "String::is_empty"))]
    pub(crate) brief: String,
    pub(crate) weight: f64,
    /// Normalized, and empty for a notice that suits any page.
    #[cfg_attr(feature = "std", serde(skip_serializing_if = "String::is_empty"))]
    pub(crate) lang: String,
    #[cfg_attr(feature = "std", serde(skip_serializing_if = "Position::is_early"))]
    pub(crate) position: Position,
}

/// A notice that has not been checked.
#[cfg(feature = "std")]
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Draft {
    pub id: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub brief: String,
    pub weight: f64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub lang: String,
    #[serde(default)]
    pub position: Position,
}

#[cfg(feature = "std")]
impl From<&Notice> for Draft {
    fn from(notice: &Notice) -> Self {
        let Notice { id, text, brief, weight, lang, position } = notice.clone();
        Self { id: id.0, text, brief, weight, lang, position }
    }
}

impl Notice {
    pub(crate) fn blank() -> Self {
        let (text, brief, lang) = Default::default();
        Self { id: Id(String::new()), text, brief, weight: 1.0, lang, position: Position::Early }
    }

    pub fn id(&self) -> &Id {
        &self.id
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Relative to the other weights of its language.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// Empty if it has none.
    pub fn brief(&self) -> &str {
        &self.brief
    }

    /// Empty if it has none.
    pub fn lang(&self) -> &str {
        &self.lang
    }

    pub fn position(&self) -> Position {
        self.position
    }

    pub(crate) fn read<J: Json>(field: &Field<J>) -> Result<Self, Problem> {
        let mut notice = Self::blank();
        field.entries(&mut |entry| match entry.key {
            "id" => notice.id.set(entry.text()?),
            "weight" => read_weight(entry).map(|weight| notice.weight = weight),
            "text" => read_words(entry).map(|text| notice.text = text),
            "brief" => read_words(entry).map(|brief| notice.brief = brief),
            "lang" => language::read(entry.text()?).map(|tag| notice.lang = tag),
            "position" => {
                entry.choice(&Position::NAMES).map(|index| notice.position = Position::ALL[index])
            }
            _ => Err(UNKNOWN_KEY),
        })?;
        if notice.id.0.is_empty() || notice.text.is_empty() {
            Err("needs an id and a text")
        } else {
            Ok(notice)
        }
    }
}

fn read_words<J: Json>(field: &Field<J>) -> Result<String, Problem> {
    let text = field.text()?;
    check_size(text)?;
    #[cfg(feature = "lint")]
    crate::lint::lint(text).map_err(|fault| field.refuse(&fault.message()))?;
    Ok(join(&[text]))
}

pub(crate) fn check_size(text: &str) -> Result<(), Problem> {
    let fits = text.len() <= 4000 && text.bytes().any(|byte| byte > b' ');
    if fits { Ok(()) } else { Err("must hold 1 to 4000 bytes of text") }
}

pub(crate) fn read_weight<J: Json>(field: &Field<J>) -> Result<f64, Problem> {
    // The upper limit keeps the sum of a full snapshot finite. NaN is outside the range too.
    Some(field.number()?)
        .filter(|weight| (0.0..=1e300).contains(weight))
        .ok_or("must be from 0 to 1e300")
}
