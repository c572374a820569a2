//! A notice: one wording of the owner's policy, with its share of visits.

use alloc::string::String;

use crate::field::{Field, FieldError};
use crate::language;
use crate::lint::lint;
use crate::place::Position;

/// The name of a notice, a snapshot or a view: 1 to 64 ASCII letters, digits, `-`, `_`, `.` or `:`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(try_from = "String")]
pub struct Id(pub(crate) String);

impl Id {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn read(field: &Field) -> Result<Self, FieldError> {
        String::from(field.text()?).try_into().map_err(|problem| field.refuse(problem))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.0
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte);
        let is_valid = (1..=64).contains(&name.len()) && name.bytes().all(allowed);
        is_valid.then_some(Self(name)).ok_or("must be 1 to 64 letters, digits or -_.:")
    }
}

/// A notice whose text has passed the lint.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Notice {
    pub(crate) id: Id,
    pub(crate) text: String,
    /// Other words for the early copies, or empty. Models heed the last copy less if they
    /// have read the same words before.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) brief: String,
    pub(crate) weight: f64,
    /// Normalized, and empty for a notice that suits any page.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) lang: String,
    #[serde(skip_serializing_if = "Position::is_early")]
    pub(crate) position: Position,
}

/// A notice that has not been checked.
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

    pub(crate) fn read(field: &Field) -> Result<Self, FieldError> {
        let mut notice = Self::blank();
        for (key, entry) in field.entries()? {
            match key {
                "id" => notice.id = Id::read(&entry)?,
                "weight" => {
                    notice.weight = entry.number()?;
                    // The upper limit keeps the sum of a full snapshot finite.
                    let fits = (0.0..=1e300).contains(&notice.weight);
                    entry.ensure(fits, "must be from 0 to 1e300")?;
                }
                "text" => notice.text = read_words(&entry)?,
                "brief" => notice.brief = read_words(&entry)?,
                "lang" => {
                    notice.lang = language::read(entry.text()?).map_err(|why| entry.refuse(why))?
                }
                "position" => notice.position = Position::ALL[entry.choice(&Position::NAMES)?],
                _ => return Err(entry.unknown()),
            }
        }
        let is_whole = !notice.id.0.is_empty() && !notice.text.is_empty();
        field.ensure(is_whole, "needs an id and a text").map(|()| notice)
    }
}

fn read_words(field: &Field) -> Result<String, FieldError> {
    let text = field.text()?;
    lint(text).map_err(|fault| field.refuse(fault.message()))?;
    Ok(text.into())
}
