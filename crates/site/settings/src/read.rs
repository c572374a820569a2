//! Lays keys and attributes over the settings. An error names what is wrong, and what was likely
//! meant.

use hedgerow_core::hint::{did_you_mean, nearest};
use serde_json::Value;

use crate::setting::{Kind, Setting};
use crate::table::{Settings, TABLE};

/// How a page may spell a flag.
pub const YES: [&str; 5] = ["", "true", "yes", "on", "1"];
pub const NO: [&str; 4] = ["false", "no", "off", "0"];

/// Whether a flag's attribute sets it. An owner who wrote it at all most likely wants that.
pub fn is_set(text: &str) -> bool {
    !NO.contains(&text.trim().to_ascii_lowercase().as_str())
}

/// Where keys come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Door {
    Page,
    Server,
}

impl Door {
    fn settings(self) -> impl Iterator<Item = &'static Setting> + Clone {
        TABLE.iter().filter(move |row| if self == Self::Page { row.in_page } else { row.on_server })
    }

    /// A server also takes TOML's usual spellings, such as `exclude-paths`.
    fn spells(self, typed: &str, key: &str) -> bool {
        let is_joined = || typed.replace(['-', '_'], "").eq_ignore_ascii_case(key);
        typed == key || self == Self::Server && is_joined()
    }
}

impl Settings {
    /// `origin` opens any message about this setting, such as `hedgerow.toml, line 3: `.
    pub fn set(&mut self, setting: &Setting, value: &Value, origin: &str) -> Result<(), String> {
        self.origins.insert(setting.key, origin.into());
        self.store(setting.key, value).map_err(|error| self.blame(setting.key, error))
    }

    /// A message that says where a setting came from.
    pub fn blame(&self, key: &str, problem: impl std::fmt::Display) -> String {
        format!("{}{key}: {problem}", self.origins.get(key).map_or("", String::as_str))
    }

    /// Takes one entry of an object.
    pub fn read(
        &mut self,
        door: Door,
        key: &str,
        value: &Value,
        origin: &str,
    ) -> Result<(), String> {
        // JavaScript's way to leave an option out.
        if value.is_null() {
            return Ok(());
        }
        if let Some(setting) = door.settings().find(|setting| door.spells(key, setting.key)) {
            let is_word = door == Door::Page && setting.kind == Kind::Flag;
            let word = value.as_str().filter(|_| is_word).map(|text| from_text(setting, text));
            return self.set(setting, word.as_ref().unwrap_or(value), origin);
        }
        let keys = door.settings().map(|setting| setting.key);
        let groups = keys.clone().filter_map(|key| Some(key.split_once('.')?.0));
        if !groups.clone().any(|group| group == key) {
            let hint = did_you_mean(keys.chain(groups), key);
            return Err(format!("{origin}unknown field `{key}`{hint}"));
        }
        let entries = value.as_object().filter(|entries| !entries.is_empty());
        let entries = entries.ok_or_else(|| format!("{origin}{key} must have keys of its own"))?;
        entries.iter().try_for_each(|(inner, value)| {
            self.read(door, &format!("{key}.{inner}"), value, origin)
        })
    }

    /// Takes one attribute of a script tag. One that resembles no setting is another tool's.
    pub fn read_attribute(&mut self, name: &str, text: &str) -> Result<(), String> {
        if let Some(setting) = TABLE.iter().find(|setting| setting.attribute == Some(name)) {
            return self.set(
                setting,
                &from_text(setting, text),
                &format!("{name}=\"{text}\" sets "),
            );
        }
        match meant_by(name, text) {
            Some(meant) => Err(format!("{name} is not a known attribute (did you mean {meant}?)")),
            None => Ok(()),
        }
    }
}

fn from_text(setting: &Setting, text: &str) -> Value {
    let (text, word) = (text.trim(), text.trim().to_ascii_lowercase());
    let items = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty());
    match setting.kind {
        Kind::Flag if YES.iter().chain(&NO).any(|known| *known == word) => is_set(text).into(),
        Kind::Choices(_) | Kind::Paths => items.collect(),
        _ => text.into(),
    }
}

/// The attribute that is spelled nearly so. Or else one that shares a word with it and takes its
/// value: `data-veil-emails` has none, and so is meant as a flag.
fn meant_by(name: &str, text: &str) -> Option<&'static str> {
    let bare = name.strip_prefix("data-").unwrap_or(name);
    let attributes = TABLE.iter().filter_map(|setting| setting.attribute);
    if let Some(near) = nearest(attributes.clone().map(|known| &known["data-".len()..]), bare) {
        return attributes.clone().find(|known| known["data-".len()..] == *near);
    }
    let first = name.strip_prefix("data-")?.split('-').next()?;
    let is_akin = |setting: &&Setting| {
        let starts_so =
            setting.attribute.is_some_and(|known| known.split('-').nth(1) == Some(first));
        let ends_so = setting.key.split_once('.').is_some_and(|(_, inner)| inner == bare);
        let value = from_text(setting, text);
        (starts_so || ends_so) && Settings::default().store(setting.key, &value).is_ok()
    };
    // Any text passes for a selector.
    TABLE.iter().filter(is_akin).min_by_key(|setting| setting.kind == Kind::Selector)?.attribute
}
