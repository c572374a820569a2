//! A snapshot: the notices on offer and how often to pick each.

use alloc::vec::Vec;

use fastrand::Rng;
#[cfg(feature = "std")]
use {
    crate::notice::Draft,
    serde_json::json,
    sha2::{Digest, Sha256},
};

use crate::field::{Field, Json, Problem, UNKNOWN_KEY};
use crate::language;
use crate::notice::{Id, Notice};
use crate::text::join;

const VERSION: u32 = 1;
/// Every visitor downloads every notice, so real snapshots stay far below this.
pub const MAX_NOTICES: usize = 256;

/// What a beacon gives as its notice when the view had none. No notice can have this id.
pub const CONTROL: &str = "control";

/// A valid snapshot: its notices have distinct ids, and at least one has a positive weight.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "std", derive(serde::Serialize))]
pub struct Snapshot {
    version: u32,
    id: Id,
    /// The share of views that get no notice, to compare the notices with.
    #[cfg_attr(feature = "std", serde(skip_serializing_if = "is_zero"))]
    control: f64,
    pub(crate) notices: Vec<Notice>,
}

#[cfg(feature = "std")]
fn is_zero(share: &f64) -> bool {
    *share == 0.0
}

impl Snapshot {
    pub(crate) fn trusted(id: Id, notices: Vec<Notice>) -> Self {
        Self { version: VERSION, id, control: 0.0, notices }
    }

    pub fn read<J: Json>(field: &Field<J>) -> Result<Self, Problem> {
        // The version comes first: a newer format explains any key that is unknown here.
        field.entries(&mut |entry| {
            let known = entry.key != "version" || entry.number() == Ok(VERSION.into());
            if known { Ok(()) } else { Err("must be 1; a newer one needs a newer Hedgerow") }
        })?;
        let mut snapshot = Self::trusted(Id(join(&["custom"])), Vec::new());
        field.entries(&mut |entry| match entry.key {
            "version" => Ok(()),
            "id" => snapshot.id.set(entry.text()?),
            "control" => {
                snapshot.control = entry.number()?;
                if (0.0..=0.5).contains(&snapshot.control) {
                    Ok(())
                } else {
                    Err("must be from 0 to 0.5")
                }
            }
            "notices" => snapshot.add(entry),
            _ => Err(UNKNOWN_KEY),
        })?;
        if snapshot.notices.is_empty() { Err("needs notices") } else { Ok(snapshot) }
    }

    /// Adds a list of notices, up to the first that is wrong.
    pub fn add<J: Json>(&mut self, list: &Field<J>) -> Result<(), Problem> {
        list.items(&mut |item| {
            let notice = Notice::read(item)?;
            if self.notices.len() == MAX_NOTICES {
                return Err("is past the limit of 256 notices");
            }
            if self.notice(notice.id.as_str()).is_some() || notice.id.as_str() == CONTROL {
                return Err("repeats an id, or takes the id control");
            }
            self.notices.push(notice);
            Ok(())
        })?;
        if self.total() > 0.0 { Ok(()) } else { Err("has no positive weight") }
    }

    pub fn id(&self) -> &Id {
        &self.id
    }

    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    pub fn notice(&self, id: &str) -> Option<&Notice> {
        self.notices.iter().find(|notice| notice.id.as_str() == id)
    }

    fn total(&self) -> f64 {
        self.notices.iter().map(Notice::weight).sum()
    }

    /// Draws whether a view belongs to the control arm.
    pub fn holds_out(&self, rng: &mut Rng) -> bool {
        fraction(rng) < self.control
    }

    /// The notices that a page in this language picks from: all of the one `lang` that suits it
    /// best.
    pub fn offered(&self, page_language: &str) -> impl Iterator<Item = &Notice> + use<'_> {
        let page = language::normalize(page_language);
        let (mut best, mut best_fit) = ("", 0);
        for notice in self.notices.iter().filter(|notice| notice.weight > 0.0) {
            let fit = 1 + language::fit(&notice.lang, &page);
            if fit > best_fit {
                (best, best_fit) = (&notice.lang, fit);
            }
        }
        self.of_language(best)
    }

    fn of_language<'a>(&'a self, lang: &'a str) -> impl Iterator<Item = &'a Notice> {
        self.notices.iter().filter(move |notice| notice.weight > 0.0 && notice.lang == lang)
    }

    /// Picks one of the [`Self::offered`] notices, in proportion to its weight.
    pub fn pick(&self, rng: &mut Rng, page_language: &str) -> &Notice {
        let mut rest = fraction(rng) * self.offered(page_language).map(Notice::weight).sum::<f64>();
        let mut picked = &self.notices[0];
        // Rounding can leave `rest` above zero at the end, so the last possible one stays picked.
        for notice in self.offered(page_language) {
            picked = notice;
            rest -= notice.weight;
            if rest < 0.0 {
                break;
            }
        }
        picked
    }
}

fn fraction(rng: &mut Rng) -> f64 {
    f64::from(rng.u32(..)) / 4_294_967_296.0
}

#[cfg(feature = "std")]
impl Snapshot {
    /// Reads a snapshot file. Editors on Windows add a byte order mark, which JSON does not allow.
    pub fn from_json(json: &str) -> Result<Self, crate::field::FieldError> {
        let value: serde_json::Value = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| {
                crate::field::FieldError(alloc::format!("snapshot is not valid JSON: {error}"))
            })?;
        crate::field::read("snapshot", &value, Self::read)
    }

    /// Reads a snapshot that was checked when it was stored. The lint may have grown stricter
    /// since.
    pub fn from_stored(json: &str) -> Result<Self, serde_json::Error> {
        #[derive(serde::Deserialize)]
        struct Stored {
            id: Id,
            #[serde(default)]
            control: f64,
            notices: Vec<Draft>,
        }
        let Stored { id, control, notices } = serde_json::from_str(json)?;
        let accept = |Draft { id, text, brief, weight, lang, position }| Notice {
            id: Id(id),
            text,
            brief,
            weight,
            lang,
            position,
        };
        Ok(Self { control, ..Self::trusted(id, notices.into_iter().map(accept).collect()) })
    }

    pub fn from_drafts(notices: &[Draft], control: f64) -> Result<Self, crate::field::FieldError> {
        crate::field::read("snapshot", &json!({"control": control, "notices": notices}), Self::read)
            .map(Self::named_by_content)
    }

    /// Gives it an id that only an equal snapshot has, so that collectors agree on ids and never
    /// reuse one.
    pub fn named_by_content(mut self) -> Self {
        self.id.0.clear();
        self.id.0 = alloc::format!("h-{:.16x}", Sha256::digest(self.to_json()));
        self
    }

    pub fn control(&self) -> f64 {
        self.control
    }

    /// The probability that [`Self::pick`] gives one of its notices, on a page that is offered it.
    pub fn share(&self, notice: &Notice) -> f64 {
        let total: f64 = self.of_language(&notice.lang).map(Notice::weight).sum();
        if notice.weight > 0.0 { notice.weight / total } else { 0.0 }
    }

    pub fn to_json(&self) -> alloc::string::String {
        serde_json::to_string(self).expect("a snapshot holds only strings and finite numbers")
    }
}
