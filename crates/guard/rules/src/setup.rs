//! What holds for every check that one guard makes.

use crate::void::Void;
use crate::{Policy, path};

/// Where the gateway listens. An agent that could reach it could approve its own calls.
pub struct OwnAddress {
    pub host: String,
    pub port: u16,
}

pub struct Setup {
    pub workspace: String,
    pub home: String,
    /// Paths are compared in lower case, since some disks ignore it.
    pub lower_home: String,
    pub policy: Policy,
    pub void: Vec<Void>,
    /// In lower case.
    pub own_files: Vec<String>,
    pub own_address: Option<OwnAddress>,
    pub own_token: Option<String>,
}

impl Setup {
    pub fn new(workspace: &str, home: &str, policy: Policy) -> Self {
        let [workspace, home] =
            [workspace, home].map(|folder| path::resolve(folder, None).unwrap_or_default());
        let lower_home = home.to_lowercase();
        Self {
            workspace,
            home,
            lower_home,
            void: policy.deny.void(),
            policy,
            own_files: Vec::new(),
            own_address: None,
            own_token: None,
        }
    }
}
