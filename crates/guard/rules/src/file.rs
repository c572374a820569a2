//! Rules for files. A path is judged as it is spelled and as the disk resolves it.

use crate::path::{self, Subject};
use crate::rule::RULES;
use crate::{Check, RuleId, Rules, UNKNOWN, Verdict, network};

const HARMLESS: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/tty",
    "/dev/random",
    "/dev/urandom",
];
const SYSTEM: [&str; 19] = [
    "applications",
    "bin",
    "boot",
    "dev",
    "etc",
    "lib",
    "lib32",
    "lib64",
    "library",
    "opt",
    "private",
    "proc",
    "run",
    "sbin",
    "srv",
    "sys",
    "system",
    "usr",
    "var",
];
/// Linux's `PATH_MAX`.
const MAX_PATH: usize = 4096;
/// What one look at the disk costs, beside a byte of text.
const LOOK: usize = 40;
const MAX_ENTRIES: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Its name and size, but not what it holds.
    Look,
    Read,
    ReadTree,
    Write,
    WriteTree,
    Delete,
    DeleteTree,
    /// It may be no path at all, so only the rules that name paths count.
    Guess,
}

impl Access {
    fn writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteTree | Self::Delete | Self::DeleteTree)
    }

    fn deletes(self) -> bool {
        matches!(self, Self::Delete | Self::DeleteTree)
    }

    fn is_recursive(self) -> bool {
        matches!(self, Self::ReadTree | Self::WriteTree | Self::DeleteTree)
    }
}

impl Check<'_> {
    /// `folder` is where a relative path starts.
    pub fn file(&mut self, text: &str, folder: &str, access: Access, is_glob: bool) {
        if text.len() > MAX_PATH {
            return if access != Access::Guess {
                self.flag(RuleId::Limit, "a path is over 4,096 bytes")
            };
        }
        // Some tools take a file URL for a path, and others take it for a folder named `file:`.
        if network::scheme(text).is_some_and(|it| it.eq_ignore_ascii_case("file"))
            && let Ok(url) = url::Url::parse(text)
        {
            let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
            self.file(&path, folder, access, is_glob);
        }
        let spelled = path::absolute(text, folder, &self.guard.home);
        if !self.spend(spelled.len() + LOOK * path::parts(&spelled).count()) {
            return;
        }
        let plain = path::resolve(&spelled, None).unwrap_or_default();
        let is_descriptor =
            plain.strip_prefix("/dev/fd/").is_some_and(|it| it.parse::<u8>().is_ok());
        if (HARMLESS.contains(&plain.as_str()) || is_descriptor) && !access.deletes() {
            return;
        }
        let real = self.real(&spelled, access);
        self.listed(&plain, access, is_glob);
        if let Some(real) = real.as_ref().filter(|real| **real != plain) {
            self.listed(real, access, is_glob);
        }
        // In some shells `.*` matches `..`.
        let may_climb =
            is_glob && path::parts(text).rev().skip(1).any(|it| it != ".." && path::glob(it, ".."));
        match real {
            _ if access == Access::Guess => {}
            Some(real) if !spelled.contains(UNKNOWN) && !may_climb => {
                self.place(&real, access, is_glob);
                // Walking a tree takes long, and cannot change a deny.
                if is_glob && !self.is_denied {
                    self.matches(text, &spelled, access);
                }
            }
            _ => self.flag(RuleId::UnknownValue, text),
        }
    }

    /// Removing a link leaves its target alone, unless the path ends in a slash.
    fn real(&self, spelled: &str, access: Access) -> Option<String> {
        match spelled.rsplit_once('/') {
            Some((folder, name)) if access.deletes() => {
                path::resolve(&[&path::resolve(folder, self.disk)?, "/", name].concat(), None)
            }
            _ => path::resolve(spelled, self.disk),
        }
    }

    /// Rules that name paths.
    fn listed(&mut self, path: &str, access: Access, is_glob: bool) {
        // The usual disks of macOS ignore case, and keep `/etc` and `/var` under `/private`.
        let lower = path.to_lowercase().replace('\\', "/");
        let lower =
            lower.strip_prefix("/private").filter(|it| it.starts_with('/')).unwrap_or(&lower);
        if access.writes() && self.is_vital(lower, access, is_glob) {
            self.flag(
                if access == Access::WriteTree { RuleId::Privilege } else { RuleId::Wipe },
                path,
            );
        }
        let subject = Subject::new(lower, &self.guard.lower_home, is_glob, access.is_recursive());
        let is_own = |own: &String| {
            let mut pairs = path::parts(lower).zip(path::parts(own));
            let reaches = access.writes() && access.is_recursive()
                || path::parts(lower).count() >= path::parts(own).count();
            reaches && pairs.all(|(have, want)| have == want || is_glob && path::glob(have, want))
        };
        if self.guard.own_files.iter().any(is_own) {
            self.flag(RuleId::OwnControl, path);
        }
        let alone = || Subject::new(lower, &self.guard.lower_home, false, false);
        for rule in RULES.iter().filter(|rule| access.writes() || !rule.writes_only) {
            let asks = rule.verdict == Verdict::Ask;
            if rule.paths.iter().any(|it| subject.meets(it))
                && !(rule.may_list && access == Access::Look)
                && !rule.except.iter().any(|it| alone().meets(it))
                && !(asks
                    && (access == Access::Look
                        || self.allows().any(|it| self.covers(it, path, access, true))))
            {
                self.flag(rule.id, path);
            }
        }
        let holds =
            |entry: &String| access.is_recursive() && path::is_inside(&self.entry(entry), path);
        let denied = |rules: &Rules| {
            self.covers(rules, path, access, false) || entries(rules, access).iter().any(holds)
        };
        if self.denies().any(denied) {
            self.flag(RuleId::DeniedByRule, path);
        }
    }

    /// The root, a home, the top of a system folder, or everything in one of them.
    fn is_vital(&self, lower: &str, access: Access, is_glob: bool) -> bool {
        let mut folder = lower;
        let is_all = |name: &str| {
            name.contains('*')
                && (name.starts_with(".[") || name.chars().all(|c| "*.?".contains(c)))
        };
        while is_glob && let Some((parent, _)) = folder.rsplit_once('/').filter(|it| is_all(it.1)) {
            folder = parent;
        }
        if !access.is_recursive() && (folder == lower || access != Access::Delete) {
            return false;
        }
        let parts: Vec<_> = path::parts(folder).collect();
        let is_system =
            |top: &str| SYSTEM.iter().any(|it| *it == top || is_glob && path::glob(top, it));
        Subject::new(folder, &self.guard.lower_home, is_glob, true).covers_home()
            || match parts[..] {
                [] => true,
                [top] => is_system(top),
                ["usr" | "var" | "lib" | "boot" | "system", name] => {
                    name != "tmp" && !folder.eq_ignore_ascii_case(&self.guard.workspace)
                }
                _ => false,
            }
    }

    /// Rules about where a path is.
    fn place(&mut self, real: &str, access: Access, is_glob: bool) {
        // An approved skill may be read wherever it is.
        if access == Access::Read
            && !is_glob
            && path::file_name(real).eq_ignore_ascii_case("skill.md")
            && self.skill(real)
        {
            return;
        }
        if access.deletes() {
            self.flag(RuleId::Delete, real);
        }
        if self.disk.is_none() {
            self.flag(RuleId::NoDisk, real);
        } else if !path::is_inside(real, &self.guard.workspace)
            && !self.allows().any(|rules| self.covers(rules, real, access, false))
        {
            self.flag(
                if access.writes() { RuleId::WriteOutside } else { RuleId::ReadOutside },
                real,
            );
        }
    }

    fn entry(&self, entry: &str) -> String {
        let spelled = path::absolute(
            entry.trim().trim_end_matches("/**"),
            &self.guard.workspace,
            &self.guard.home,
        );
        path::resolve(&spelled, self.disk).unwrap_or(spelled)
    }

    /// A file that looks secret is allowed only `by_name`, and not by its folder.
    fn covers(&self, rules: &Rules, path: &str, access: Access, by_name: bool) -> bool {
        entries(rules, access).iter().map(|entry| self.entry(entry)).any(|entry| {
            let pattern = entry.replace("/**/", "/*");
            entry == path
                || !by_name
                    && (path::wildcard(&pattern, path)
                        || path::is_inside(path, &entry)
                        || path::wildcard(&(pattern + "/*"), path))
        })
    }

    /// Judges each file that a glob finds on the disk, since any of them may be a link.
    fn matches(&mut self, text: &str, spelled: &str, access: Access) {
        let Some(disk) = self.disk else { return };
        let (mut found, mut entries, mut is_deep) = (vec![String::new()], 0, false);
        for part in path::parts(spelled) {
            if !path::has_wildcard(part) {
                found.iter_mut().for_each(|path| path.extend(["/", part]));
                continue;
            }
            is_deep |= part == "**";
            let mut pending = std::mem::take(&mut found);
            while let Some(folder) = pending.pop() {
                let names = disk.list(&format!("{folder}/"));
                entries += names.len() + 1;
                if entries > MAX_ENTRIES || !self.spend(LOOK * (names.len() + 1)) {
                    return self.flag(RuleId::UnknownValue, text);
                }
                for name in names {
                    let path = format!("{folder}/{name}");
                    if part == "**" && name == ".git" {
                        // A search meets the hooks in passing, which is no reason to deny it.
                        if access.writes() {
                            self.flag(RuleId::AgentConfig, &path);
                        }
                    } else if part == "**" && disk.link(&path).is_none() {
                        pending.push(path);
                    } else if if is_deep {
                        path::wildcard(part, &name)
                    } else {
                        path::glob(part, &name)
                    } {
                        // A program would take this file's name for a flag.
                        if name.starts_with('-') && text.starts_with(part) {
                            self.flag(RuleId::UnknownValue, text);
                        }
                        found.push(path);
                    }
                }
                if part == "**" {
                    found.push(folder);
                }
            }
        }
        // The glob itself has been asked about, where that is needed.
        let is_inside = |path: &str| path::is_inside(path, &self.guard.workspace);
        let starts_inside = path::resolve(spelled, self.disk).is_some_and(|it| is_inside(&it));
        for path in found {
            let path = if text.ends_with('/') { path + "/" } else { path };
            let real = self.real(&path, access).unwrap_or_default();
            self.listed(&real, access, false);
            if starts_inside && !is_inside(&real)
                || path::file_name(&real).eq_ignore_ascii_case("skill.md")
            {
                self.place(&real, access, false);
            }
        }
    }
}

fn entries(rules: &Rules, access: Access) -> &[String] {
    if access.writes() { &rules.write } else { &rules.read }
}
