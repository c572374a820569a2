//! A beacon: all that a page knows so far about one automated view.
//!
//! Beacons are cumulative and numbered. The highest `seq` of a view replaces the others, so a
//! repeat or a late arrival changes nothing.

use alloc::{format, string::String, vec::Vec};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::field::FieldError;
use crate::notice::Id;
use crate::sign::Signs;
use crate::{BEACON_VERSION, MAX_PATH_BYTES};

/// Unknown keys are passed over, so that a newer page can report to an older collector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Beacon {
    pub version: u32,
    /// Random, and kept only in the page's memory.
    pub view: Id,
    pub seq: u16,
    pub snapshot: Id,
    pub notice: Id,
    pub path: String,
    pub signs: Signs,
    /// The signs that were there before the visitor did anything.
    pub signs_at_load: Signs,
    pub clicks: u16,
    pub inputs: u16,
    pub submits: u16,
    pub scrolled: bool,
    /// Milliseconds since the view began.
    pub age: u32,
    /// The visitor has left the page.
    pub closed: bool,
}

impl Beacon {
    /// Reads a beacon from anyone, and refuses what the page module would never send.
    pub fn from_json(json: &[u8]) -> Result<Self, FieldError> {
        let refuse = |problem: &str| Err(FieldError(format!("beacon {problem}")));
        let beacon: Self = match serde_json::from_slice(json) {
            Ok(beacon) => beacon,
            Err(error) => return refuse(&format!("is malformed: {error}")),
        };
        let in_path = |byte: u8| byte.is_ascii_graphic() && byte != b'?' && byte != b'#';
        let path = &beacon.path;
        if beacon.version != BEACON_VERSION {
            refuse("version must be 1; a newer one needs a newer collector")
        } else if !path.starts_with('/')
            || path.len() > MAX_PATH_BYTES
            || !path.bytes().all(in_path)
        {
            refuse("path must be a URL's path of at most 512 bytes, with no query")
        } else if beacon.signs_at_load.0 & !beacon.signs.0 != 0 {
            refuse("signsAtLoad must be among its signs")
        } else if !beacon.signs.automated() {
            refuse("signs are too weak to call the visit automated")
        } else {
            Ok(beacon)
        }
    }
}

impl Serialize for Signs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}

impl<'de> Deserialize<'de> for Signs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from_names(Vec::<String>::deserialize(deserializer)?.iter().map(String::as_str)))
    }
}
