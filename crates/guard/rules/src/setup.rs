//! What holds for every check that one guard makes.

use crate::{Policy, path};

pub struct Setup {
    pub workspace: String,
    pub home: String,
    pub lower_home: String,
    pub policy: Policy,
    /// In lower case.
    pub own_files: Vec<String>,
    pub own_address: Option<(String, u16)>,
    pub own_token: Option<String>,
}

impl Setup {
    pub fn new(workspace: &str, home: &str, policy: Policy) -> Self {
        let [workspace, home] =
            [workspace, home].map(|it| path::resolve(it, None).unwrap_or_default());
        let lower_home = home.to_lowercase();
        Self {
            workspace,
            home,
            lower_home,
            policy,
            own_files: Vec::new(),
            own_address: None,
            own_token: None,
        }
    }
}
