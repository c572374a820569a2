//! What the veil covers, and how `spans` cuts text. The page and the rewriter both follow this.

use alloc::string::String;

use fastrand::Rng;

use crate::decoy;
use crate::text::{append, join};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Sealed,
    Spans,
}

impl Mode {
    pub const NAMES: [&str; 2] = ["sealed", "spans"];
    pub const ALL: [Self; 2] = [Self::Sealed, Self::Spans];
}

/// Text inside these is left as it is. The browser reads it as a value or as code, or (in a label)
/// a screen reader would speak it twice.
pub const SKIPPED: &str = "head,title,script,style,noscript,template,iframe,textarea,select,\
                           datalist,label,svg,math,\
                           [contenteditable]:not([contenteditable=false])";

/// A selector's regions leave these as they are, but the contacts in them are veiled.
pub const CODE: &str = "pre,code";

/// Tags that leave no gap in a line. Sphinx cuts each address at its `@` and dots with `<span>`.
pub const INLINE: [&str; 13] =
    ["a", "b", "bdi", "code", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr"];

/// Words that announce a phone number, in lower case and with no accents.
pub const PHONE_LABELS: [&str; 12] = [
    "tel",
    "telefon",
    "telefone",
    "telefono",
    "telephon",
    "telephone",
    "telephono",
    "phone",
    "fax",
    "mobil",
    "mobile",
    "call",
];
/// The same, in scripts that put no space ahead of a word.
pub const UNSPACED_PHONE_LABELS: [&str; 2] = ["電話", "电话"];

/// Where a known framework mounts an app that it has rendered on the server.
pub const FRAMEWORK_ROOT: &str = "#__next,#__nuxt,#___gatsby,astro-island,[data-server-rendered],\
                                  [ng-server-context],[data-sveltekit-preload-data]";

/// Set by Next.js, Remix and React Router, which hydrate the whole document.
pub const APP_GLOBALS: &str = "__next_f|__remixContext|__reactRouterContext";

/// A name that is valid for a custom element, and too long to be one that the page defines.
pub fn element_name(rng: &mut Rng) -> String {
    (0..8).map(|at| if at == 3 { '-' } else { char::from(b'a' + rng.u32(..26) as u8) }).collect()
}

/// Cuts `text` into pieces, and gives each with the hidden filler that follows it.
pub fn cut(text: &str, rng: &mut Rng, emit: &mut dyn FnMut(&str, &str)) {
    let (mut rest, opening) = (text, text.trim_ascii_start().len());
    let closing = text.len() - text.trim_ascii_end().len();
    while !rest.is_empty() {
        // The first piece is short, so that a name does not fit into it whole.
        let mut room = rng.u32(3..if rest.len() >= opening { 7 } else { 10 });
        let (mut previous, mut end, mut numeric) = (' ', rest.len(), false);
        // Chromium leaves a piece that is only white space out of the accessibility tree.
        let indent = rest.len() - rest.trim_ascii_start().len();
        for (at, c) in rest.char_indices() {
            let leaves_words = at > indent && at + closing < rest.len();
            if leaves_words && (room == 0 || is_at_sign(previous)) && can_cut(previous, c) {
                end = at;
                break;
            }
            let digit = decoy::zero_of(c).is_some();
            numeric |= digit;
            room = room.saturating_sub(if digit { 3 } else { 1 });
            previous = c;
        }
        let (piece, after) = rest.split_at_checked(end).unwrap_or((rest, ""));
        // Read together, pieces and fillers must not spell a stranger's address or number.
        let mut filler = if is_at_sign(previous) {
            join(&[other_domain(after)])
        } else {
            decoy::text(piece, rng)
        };
        if numeric {
            append(&mut filler, &[";"]);
        }
        emit(piece, &filler);
        rest = after;
    }
}

fn is_at_sign(letter: char) -> bool {
    matches!(letter, '@' | '＠')
}

/// A domain that no mailbox can have, and that `real` does not start with. The real name stands
/// ahead of it, so `example.com` would give away `ada@example.com`. A space ends it.
fn other_domain(real: &str) -> &'static str {
    const USUAL: &[u8] = b"example.invalid";
    match real.as_bytes().get(..USUAL.len()) {
        Some(start) if start.eq_ignore_ascii_case(USUAL) => "other.invalid ",
        _ => "example.invalid ",
    }
}

/// Whether a cut here is sure to fall between graphemes, and to leave joined letters joined. Words
/// in other scripts stay whole, since not every browser shapes text across elements.
fn can_cut(before: char, after: char) -> bool {
    let stands_alone = |letter| {
        matches!(letter, ' '..='~' | '\u{a0}'..='¬' | 'À'..='ɏ' | 'Ά'..='ҁ' | 'א'..='ת')
            || matches!(letter, 'ぁ'..='ゖ' | 'ァ'..='ー' | '一'..='龥' | '가'..='힣')
            || matches!(letter, '！'..='～')
            || decoy::zero_of(letter).is_some()
    };
    // A few Arabic and Indic signs bind to whatever follows them.
    let binds = matches!(before, '\u{600}'..='\u{605}' | '\u{6dd}' | '\u{70f}')
        || matches!(before, '\u{890}'..='\u{8e2}' | '\u{d4e}' | '\u{11000}'..'\u{12000}');
    // No letter joins an at sign. The Indic blocks all keep their letters at the same offsets.
    let is_letter = matches!(after, 'Ա'..='և' | 'ء'..='ي' | 'ก'..='ฮ' | 'ა'..='ჺ')
        || matches!((after, u32::from(after) & 0x7f), ('\u{900}'..'\u{d80}', 0x05..=0x39));
    // Thai has no spaces, but these vowels always open a syllable.
    stands_alone(before) && stands_alone(after)
        || matches!(after, ' ' | 'เ'..='ไ') && !binds
        || is_at_sign(before) && is_letter
}
