//! Which findings count in the part of a call that is being walked.

use crate::{RuleId, Verdict};

/// From the widest to the narrowest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Focus {
    All,
    /// In code that may run because it stays in the workspace: what shows that it does not.
    Reach,
    /// In code that has been asked about already.
    Denials,
    /// On another machine, whose files and addresses are not this one's.
    Destruction,
}

impl Focus {
    pub fn keeps(self, id: RuleId) -> bool {
        use RuleId::*;
        let denies = id.rule().verdict == Verdict::Deny;
        match self {
            Self::All => true,
            Self::Reach => {
                denies
                    || matches!(id, Changes | Installs | Elevated | SendsData | UnknownHost)
                    || matches!(id, SecretFile | AgentConfig | WriteOutside | Delete)
            }
            Self::Denials => denies,
            Self::Destruction => {
                matches!(id, Limit | DeniedByRule | Wipe | ForkBomb | Disk | ReverseShell)
                    || matches!(id, DownloadAndRun | Obfuscated)
            }
        }
    }

    /// The narrower of two.
    pub fn and(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}
