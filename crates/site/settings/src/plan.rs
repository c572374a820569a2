//! The settings, checked together and with their snapshot loaded.

use std::ops::Deref;
use std::path::Path;

use hedgerow_core::builtin;
use hedgerow_core::field::Field;
use hedgerow_core::snapshot::Snapshot;
use serde_json::json;

use crate::table::Settings;
use crate::values::SnapshotSource;

#[derive(Clone)]
pub struct Plan {
    settings: Settings,
    snapshot: Snapshot,
}

impl Deref for Plan {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

impl Default for Plan {
    fn default() -> Self {
        Self { settings: Settings::default(), snapshot: builtin::snapshot() }
    }
}

impl Settings {
    pub fn veils(&self) -> bool {
        self.veil_contacts || self.veil_selector.is_some()
    }

    /// `path` is decoded, and starts with a slash.
    pub fn excludes(&self, path: &str) -> bool {
        self.exclude_paths.iter().any(|pattern| pattern.covers(path))
    }

    /// Refuses settings that do not go together.
    pub fn check(&self) -> Result<(), String> {
        let is_given = |key| self.origins.contains_key(key);
        if is_given("veil.mode") && !is_given("veil.contacts") && !self.veils() {
            let problem = "veil needs `contacts = true`, a `selector` or both. With flags, add \
                           --veil or --veil-contacts";
            return Err(self.blame("veil.mode", problem));
        }
        let needs = [(self.veils(), "a veil"), (self.endpoint.is_some(), "an endpoint")];
        match needs.iter().find(|(is_on, _)| *is_on && !self.script) {
            Some((_, what)) => Err(format!(
                "{what} needs the script. Leave it out, or else --no-script and `script = false`"
            )),
            None => Ok(()),
        }
    }
}

impl Plan {
    /// `load` reads the snapshot's file, if the settings name one.
    pub fn new(
        settings: Settings,
        load: &dyn Fn(&Path) -> Result<Snapshot, String>,
    ) -> Result<Self, String> {
        settings.check()?;
        let (mut snapshot, source) = match &settings.snapshot {
            Some(SnapshotSource::File(file)) => (load(file)?, file.display().to_string()),
            Some(SnapshotSource::Given(given)) => (given.clone(), "the snapshot".into()),
            None => (builtin::snapshot(), "the built-in snapshot".into()),
        };
        let mut added = Vec::new();
        for own in &settings.notices {
            // A snapshot that a collector exported holds them already.
            match snapshot.notice(own.id().as_str()) {
                Some(held) if held.text() == own.text() => {}
                Some(held) => {
                    return Err(format!(
                        "the notice {} of [[notices]] is in {source} too, with other words. Give \
                         it a new id, or take it out",
                        held.id().as_str()
                    ));
                }
                None => added.push(own),
            }
        }
        if !added.is_empty() {
            snapshot.add(&Field::new("notices", &json!(added))).map_err(|error| error.0)?;
            snapshot = snapshot.named_by_content();
        }
        Ok(Self { settings, snapshot })
    }

    /// The owner's snapshot or the built-in one, with the owner's own notices added.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }
}
