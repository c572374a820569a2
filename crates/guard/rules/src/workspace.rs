//! A policy's `[workspace]`: what is allowed only while it stays inside the workspace.
//!
//! `data/presets/coding.toml` explains each key.

use serde::Deserialize;

use crate::check::Check;
use crate::file::Access;
use crate::path;

/// A folder that holds one of these is the top of a package.
const MANIFESTS: [&str; 7] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "pom.xml",
    "CMakeLists.txt",
];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Workspace {
    pub commands: Vec<String>,
    pub runners: Vec<String>,
    pub except: Vec<String>,
    pub outward: Vec<String>,
    pub scripts: bool,
    pub deletes_files: bool,
    pub build_output: Vec<String>,
    pub scratch: Vec<String>,
    pub variables: Vec<String>,
}

impl Workspace {
    pub fn extend(&mut self, more: Self) {
        self.commands.extend(more.commands);
        self.runners.extend(more.runners);
        self.except.extend(more.except);
        self.outward.extend(more.outward);
        self.scripts |= more.scripts;
        self.deletes_files |= more.deletes_files;
        self.build_output.extend(more.build_output);
        self.scratch.extend(more.scratch);
        self.variables.extend(more.variables);
    }

    /// Whether a word names a task or a script that reaches outside.
    pub fn is_outward(&self, word: &str) -> bool {
        let name = path::file_name(word).to_ascii_lowercase();
        !word.contains(' ') && self.outward.iter().any(|outward| path::exact_glob(outward, &name))
    }
}

impl Check<'_> {
    /// A home or a workspace may itself be under `/tmp`, and what lies beside it is no scratch.
    pub fn is_scratch(&self, real: &str) -> bool {
        let setup = self.setup;
        setup.policy.workspace.scratch.iter().any(|folder| {
            let folder = path::resolve(folder, self.disk).unwrap_or_default();
            let below = real.strip_prefix(&folder).filter(|rest| rest.starts_with('/'));
            below.and_then(|rest| path::parts(rest).next()).is_some_and(|top| {
                let holds = |own: &String| {
                    let own_top =
                        own.strip_prefix(&folder).and_then(|rest| path::parts(rest).next());
                    own_top.is_some_and(|own_top| path::wildcard(top, own_top))
                };
                !top.chars().all(|letter| "*?".contains(letter))
                    && ![&setup.home, &setup.workspace].into_iter().any(holds)
            })
        })
    }

    pub fn is_within(&self, real: &str) -> bool {
        path::is_inside(real, &self.setup.workspace) || self.is_scratch(real)
    }

    pub fn may_delete(&self, real: &str, access: Access, is_glob: bool) -> bool {
        let rules = &self.setup.policy.workspace;
        let is_file = || self.disk.is_some_and(|disk| disk.read(real, 0).is_some());
        let is_named = !is_glob && (access == Access::Delete || self.is_scratch(real) || is_file());
        rules.deletes_files && is_named && self.is_within(real) || self.is_build_output(real)
    }

    fn is_build_output(&self, real: &str) -> bool {
        let workspace = &self.setup.workspace;
        let below = real.strip_prefix(workspace).filter(|_| path::is_inside(real, workspace));
        let mut folder = workspace.clone();
        path::parts(below.unwrap_or_default()).any(|part| {
            let has = |name| {
                self.disk.is_some_and(|disk| disk.read(&format!("{folder}/{name}"), 0).is_some())
            };
            let is_it = |entry: &String| match entry.strip_prefix('/') {
                Some(name) => {
                    name == part && (folder == *workspace || MANIFESTS.into_iter().any(has))
                }
                None => path::wildcard(entry, part),
            };
            let is_output = self.setup.policy.workspace.build_output.iter().any(is_it);
            folder.extend(["/", part]);
            is_output
        })
    }
}
