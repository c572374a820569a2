//! A snapshot: the notices on offer and how often to pick each.

use alloc::{format, string::String, vec::Vec};

use fastrand::Rng;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::field::{Field, FieldError};
use crate::notice::{Draft, Id, Notice};
use crate::pick::{self, Offer};

const VERSION: u32 = 1;
/// Every visitor downloads every notice, so real snapshots stay far below this.
pub const MAX_NOTICES: usize = 256;

/// What a beacon gives as its notice when the view had none. No notice can have this id.
pub const CONTROL: &str = "control";

/// A valid snapshot: its notices have distinct ids, and at least one has a positive weight.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Snapshot {
    version: u32,
    id: Id,
    /// The share of views that get no notice, to compare the notices with.
    #[serde(skip_serializing_if = "is_zero")]
    control: f64,
    pub(crate) notices: Vec<Notice>,
}

fn is_zero(share: &f64) -> bool {
    *share == 0.0
}

impl Snapshot {
    pub(crate) fn trusted(id: Id, notices: Vec<Notice>) -> Self {
        Self { version: VERSION, id, control: 0.0, notices }
    }

    pub fn read(field: &Field) -> Result<Self, FieldError> {
        // The version comes first: a newer format explains any key that is unknown here.
        for (key, entry) in field.entries()? {
            let is_known = key != "version" || entry.number() == Ok(VERSION.into());
            entry.ensure(is_known, "must be 1; a newer one needs a newer Hedgerow")?;
        }
        let mut snapshot = Self::trusted(Id("custom".into()), Vec::new());
        for (key, entry) in field.entries()? {
            match key {
                "version" => {}
                "id" => snapshot.id = Id::read(&entry)?,
                "control" => {
                    snapshot.control = entry.number()?;
                    entry
                        .ensure((0.0..=0.5).contains(&snapshot.control), "must be from 0 to 0.5")?;
                }
                "notices" => snapshot.add(&entry)?,
                _ => return Err(entry.unknown()),
            }
        }
        field.ensure(!snapshot.notices.is_empty(), "needs notices").map(|()| snapshot)
    }

    /// Adds a list of notices, up to the first that is wrong.
    pub fn add(&mut self, list: &Field) -> Result<(), FieldError> {
        for item in list.items()? {
            let notice = Notice::read(&item)?;
            item.ensure(self.notices.len() < MAX_NOTICES, "is past the limit of 256 notices")?;
            let is_new = self.notice(notice.id.as_str()).is_none() && notice.id.as_str() != CONTROL;
            item.ensure(is_new, "repeats an id, or takes the id control")?;
            self.notices.push(notice);
        }
        list.ensure(self.notices.iter().any(|notice| notice.weight > 0.0), "has no positive weight")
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

    fn offers(&self) -> Vec<Offer> {
        let offer = |notice: &Notice| Offer { lang: notice.lang.clone(), weight: notice.weight };
        self.notices.iter().map(offer).collect()
    }

    /// The notices that a page in this language picks from.
    pub fn offered(&self, page_language: &str) -> impl Iterator<Item = &Notice> + use<'_> {
        let suited: Vec<_> = pick::suited(&self.offers(), page_language).collect();
        suited.into_iter().map(|index| &self.notices[index])
    }

    /// Picks one of the [`Self::offered`] notices, in proportion to its weight.
    pub fn pick(&self, rng: &mut Rng, page_language: &str) -> &Notice {
        &self.notices[pick::by_weight(&self.offers(), rng, page_language)]
    }

    /// What a visitor with this random `lot` gets: a pick, or none in the control arm. The same lot
    /// gets the same notice on every page, and seldom another as the weights drift.
    pub fn draw(&self, lot: u64, page_language: &str) -> Option<&Notice> {
        let mut rng = Rng::with_seed(lot);
        (!pick::holds_out(self.control, &mut rng)).then(|| self.pick(&mut rng, page_language))
    }

    /// Reads a snapshot file. Editors on Windows add a byte order mark, which JSON does not allow.
    pub fn from_json(json: &str) -> Result<Self, FieldError> {
        let value: Value = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| FieldError(format!("snapshot is not valid JSON: {error}")))?;
        Self::read(&Field::new("snapshot", &value))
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

    pub fn from_drafts(notices: &[Draft], control: f64) -> Result<Self, FieldError> {
        Self::read(&Field::new("snapshot", &json!({"control": control, "notices": notices})))
            .map(Self::named_by_content)
    }

    /// Gives it an id that only an equal snapshot has, so that collectors agree on ids and never
    /// reuse one.
    pub fn named_by_content(mut self) -> Self {
        self.id.0.clear();
        self.id.0 = format!("h-{:.16x}", Sha256::digest(self.to_json()));
        self
    }

    pub fn control(&self) -> f64 {
        self.control
    }

    /// The probability that [`Self::pick`] gives one of its notices, on a page that is offered it.
    pub fn share(&self, notice: &Notice) -> f64 {
        let rivals = self.notices.iter().filter(|other| other.lang == notice.lang);
        let total: f64 = rivals.map(Notice::weight).sum();
        if notice.weight > 0.0 { notice.weight / total } else { 0.0 }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a snapshot holds only strings and finite numbers")
    }
}
