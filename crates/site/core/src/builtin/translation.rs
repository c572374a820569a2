//! The built-in words in other languages. They are model-written.
//!
//! The page module does not carry them. `build` and `serve` hand it the templates as settings.

use alloc::string::String;

use serde_json::{Value, json};

use super::templates;
use crate::language;

struct Translation {
    code: &'static str,
    templates: [&'static str; 3],
    /// Stands for sealed text while JavaScript is off.
    fallback: &'static str,
}

macro_rules! translation {
    ($code:literal, $fallback:literal) => {
        Translation { code: $code, templates: templates!($code), fallback: $fallback }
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
fn find(tag: &str) -> Option<&'static Translation> {
    let tag = language::normalize(tag);
    ALL.iter().find(|translation| translation.code == language::primary(&tag))
}

/// For [`Purposes::word`](super::Purposes::word), on a page with this `lang`.
pub fn into(tag: &str) -> impl Fn(usize) -> Option<String> + use<> {
    let translation = find(tag);
    move |index| Some(translation?.templates[index].into())
}

pub fn fallback_line(tag: &str) -> &'static str {
    find(tag).map_or(ENGLISH_FALLBACK, |translation| translation.fallback)
}

/// The page module's `translations` setting.
pub fn setting() -> Value {
    ALL.iter().map(|translation| (translation.code, json!(translation.templates))).collect()
}
