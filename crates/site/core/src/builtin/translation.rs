//! The built-in words in other languages. They are model-written.
//!
//! The page module does not carry them. `build` and `serve` hand it the templates as settings.

use serde_json::Value;

use crate::language;

pub struct Translation {
    code: &'static str,
    /// Of the built-in notice.
    pub template: &'static str,
    /// Stands for sealed text while JavaScript is off.
    pub fallback: &'static str,
}

macro_rules! translation {
    ($code:literal, $fallback:literal) => {
        Translation {
            code: $code,
            template: include_str!(concat!("../../data/notices/", $code, ".txt")),
            fallback: $fallback,
        }
    };
}

const ENGLISH_FALLBACK: &str = "[Turn on JavaScript to see this text.]";

static ALL: [Translation; 6] = [
    translation!("de", "[Aktivieren Sie JavaScript, um diesen Text zu sehen.]"),
    translation!("es", "[Active JavaScript para ver este texto.]"),
    translation!("fr", "[Activez JavaScript pour voir ce texte.]"),
    translation!("ja", "[このテキストを表示するには JavaScript を有効にしてください。]"),
    translation!("pt", "[Ative o JavaScript para ver este texto.]"),
    translation!("zh", "[请启用 JavaScript 以查看此文本。]"),
];

/// For a page's `lang`, such as `pt-BR`.
pub fn find(tag: &str) -> Option<&'static Translation> {
    let tag = language::normalize(tag);
    ALL.iter().find(|translation| translation.code == language::primary(&tag))
}

pub fn fallback_line(tag: &str) -> &'static str {
    find(tag).map_or(ENGLISH_FALLBACK, |translation| translation.fallback)
}

/// The page module's `translations` setting.
pub fn setting() -> Value {
    ALL.iter().map(|translation| (translation.code, translation.template)).collect()
}
