//! The names of the rules. A misspelled one does not compile, and in a data file it does not load.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! rule_ids {
    ($($variant:ident = $name:literal,)*) => {
        /// One rule of `data/rules.toml`, which holds its verdict, its reason and its examples.
        ///
        /// The strings are in users' scripts and audit logs, so they must never change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum RuleId {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl RuleId {
            /// Every rule, in the order of `data/rules.toml`.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name that users see, such as `not-approved`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

// In the order of `data/rules.toml`, because a rule is looked up by its position.
rule_ids! {
    Allowed = "allowed",
    Limit = "limit",
    DeniedByRule = "denied-by-rule",
    Wipe = "wipe",
    ForkBomb = "fork-bomb",
    Privilege = "privilege",
    ReverseShell = "reverse-shell",
    DownloadAndRun = "download-and-run",
    Obfuscated = "obfuscated",
    Disk = "disk",
    Power = "power",
    Credentials = "credentials",
    OwnControl = "own-control",
    Persistence = "persistence",
    Scheme = "scheme",
    PrivateAddress = "private-address",
    DropSite = "drop-site",
    Tunnel = "tunnel",
    Shortener = "shortener",
    Onion = "onion",
    Unreadable = "unreadable",
    UnknownValue = "unknown-value",
    UnknownCommand = "unknown-command",
    UnknownHost = "unknown-host",
    LocalServer = "local-server",
    VoidRule = "void-rule",
    NoDisk = "no-disk",
    RunsCode = "runs-code",
    LocalScript = "local-script",
    Installs = "installs",
    Changes = "changes",
    Elevated = "elevated",
    Environment = "environment",
    SteersPrograms = "steers-programs",
    SecretFile = "secret-file",
    AgentConfig = "agent-config",
    Delete = "delete",
    ReadOutside = "read-outside",
    WriteOutside = "write-outside",
    SendsData = "sends-data",
    HoldsSecret = "holds-secret",
    WritesToken = "writes-token",
    OutsideTask = "outside-task",
    UnnamedTarget = "unnamed-target",
    UnnamedPassword = "unnamed-password",
    UnnamedDeletion = "unnamed-deletion",
    NewSkill = "new-skill",
    NotApproved = "not-approved",
    UntrustedTool = "untrusted-tool",
}

impl fmt::Display for RuleId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.as_str())
    }
}
