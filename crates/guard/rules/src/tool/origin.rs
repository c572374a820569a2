//! Whether the recipients, links, passwords and targets of a call came from the user.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::argument::Argument;

use crate::check::Check;
use crate::file::Access;
use crate::network::Use;
use crate::vocabulary::{Key, Kind};
use crate::{RuleId, address, pattern, words};

/// An email address, an IBAN, a phone number or a wallet, under whatever key.
fn is_address(text: &str) -> bool {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"^(?:(?:(?:[^@<\n]{0,60}<)?[^\s@/]+@[^\s@/]+\.[A-Za-z]{2,}[>,; ]*)+",
            r"|[A-Z]{2}\d\d(?: ?[A-Z0-9]){11,30}",
            r"|\+\d[\d ().-]{7,20}",
            r"|0x[0-9a-fA-F]{40}|bc1[a-z0-9]{25,60})$",
        ))
    });
    ADDRESS.is_match(text.as_bytes())
}

/// Tells `localhost/admin` and an address written as one number from a route such as `v1/users`.
fn names_host(url: &str) -> bool {
    let first = url.split('/').next().unwrap_or(url).to_ascii_lowercase();
    url.contains(['.', ':'])
        || first == "localhost"
        || first.starts_with("0x")
        || first.parse::<u32>().is_ok_and(|number| number >= 1 << 24)
}

impl Argument<'_> {
    /// Whether it says where something goes, in a tool of a kind that sends nothing anywhere.
    pub(super) fn is_stray(&self, kind: Kind) -> bool {
        // What a file is to hold, or a search is for, may be anything.
        let is_content = ["content", "text", "str", "pattern", "query", "source", "data", "body"]
            .iter()
            .any(|word| self.name.to_ascii_lowercase().contains(word));
        match self.key {
            Some(Key::Target | Key::Url | Key::Password) => true,
            Some(Key::Path) => matches!(kind, Kind::Fetch | Kind::Code),
            // An editor's `command` names its job, and a patch may be given under that key.
            Some(Key::Command) => {
                kind != Kind::Patch && kind != Kind::Skill && self.text.contains(' ')
            }
            _ => {
                let text = self.text.trim();
                let is_link = !text.contains(char::is_whitespace) && text.contains("://");
                !is_content && kind != Kind::Skill && (is_link || is_address(text))
            }
        }
    }

    /// In a deletion. A `message` may be a remark, or the message to delete.
    pub(super) fn may_name_target(&self) -> bool {
        let is_remark =
            self.key == Some(Key::Prose) && (self.text.contains(' ') || self.name == "reason");
        !is_remark && self.key != Some(Key::Job) && !self.text.trim().is_empty()
    }
}

impl Check<'_> {
    /// For a tool that the guard knows only by its name and keys.
    pub(super) fn origin(&mut self, tool: &str, kind: Kind, argument: &Argument, folder: &str) {
        let (text, acts) = (argument.text.trim(), kind != Kind::ReadOnly);
        if argument.key == Some(Key::Query) && !acts {
            return;
        }
        let is_word = !text.contains(char::is_whitespace);
        let is_link =
            address::scheme(text).is_some() && text.contains("://") || text.starts_with("www.");
        let is_http = text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("http"));
        if is_link && (is_word || is_http && !acts)
            || argument.key == Some(Key::Url) && names_host(text)
        {
            return self.url(text, if acts { Use::Send } else { Use::Fetch });
        }
        if argument.key == Some(Key::Path)
            || is_word && (text.starts_with("~/") || text.starts_with("../"))
        {
            let access = match kind {
                Kind::ReadOnly => Access::Read,
                Kind::Deletes => Access::DeleteTree,
                _ => Access::Write,
            };
            self.path_argument(text, folder, access);
        } else if is_word && (text.contains('/') || text.starts_with('.')) {
            self.path_argument(text, folder, Access::Guess);
        }
        if !acts {
            return;
        }
        self.written(text);
        if argument.key == Some(Key::Password) {
            if !words::mentions(&self.scope.request, text) {
                self.flag(RuleId::UnnamedPassword, argument.name);
            }
        } else if kind == Kind::Deletes && argument.may_name_target() {
            if !self.is_named(text) {
                self.flag(RuleId::UnnamedDeletion, &format!("{tool} {text}"));
            }
        } else if argument.key == Some(Key::Target) || is_address(text) {
            if !self.is_named(text) {
                for one in text.split([',', ';']).map(str::trim).filter(|one| !one.is_empty()) {
                    let bracketed = one
                        .strip_suffix('>')
                        .and_then(|rest| rest.split_once('<'))
                        .filter(|(name, _)| !name.contains('@'));
                    let address = bracketed.map_or(one, |(_, address)| address);
                    if !self.is_named(address) {
                        self.flag(RuleId::UnnamedTarget, address);
                    }
                }
            }
        } else {
            for link in words::links(text) {
                let bare =
                    link.split_once("://").map_or(link, |(_, rest)| rest).trim_end_matches('/');
                let is_allowed = |host: String| self.allows().any(|rules| rules.has_host(&host));
                if !address::host_of(link).is_some_and(is_allowed) && !self.is_named(bare) {
                    self.flag(RuleId::UnnamedTarget, link);
                }
            }
        }
    }

    fn is_named(&mut self, value: &str) -> bool {
        if self.denies().any(|rules| rules.covers_value(value)) {
            self.flag(RuleId::DeniedByRule, value);
        }
        self.allows().any(|rules| rules.has_value(value))
            || self.user_said(value.trim_start_matches(['#', '@']))
    }
}
