//! Allow, ask or deny.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// In rising order of force.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}
