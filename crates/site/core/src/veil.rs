//! What the veil covers, and how `spans` cuts text. The page and the rewriter both follow this.

use alloc::string::String;

use fastrand::Rng;

/// Stands for whatever is veiled or withheld. It has no character that JSON, XML, CSV, YAML,
/// iCalendar or a regular expression would need escaped.
pub const WITHHELD: &str = "(withheld - open this site in a browser to see it)";
/// The same, where there can be no space.
pub const WITHHELD_IN_URL: &str = "withheld-open-this-site-in-a-browser";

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

/// In a live page, text inside these is left as it is. The browser reads it as a value or as code,
/// or (in a label) a screen reader would speak it twice. A server still veils the contacts there.
pub const SKIPPED: &str = "head,title,script,style,noscript,template,iframe,textarea,select,\
                           datalist,label,svg,math,\
                           [contenteditable]:not([contenteditable=false])";

/// A selector's regions leave these as they are, but the contacts in them are veiled.
pub const CODE: &str = "pre,code";

/// Tags that leave no gap in a line. Sphinx cuts each address at its `@` and dots with `<span>`.
pub const INLINE: [&str; 13] =
    ["a", "b", "bdi", "code", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr"];

/// Where a known framework mounts an app that it has rendered on the server.
pub const FRAMEWORK_ROOT: &str = "#__next,#__nuxt,#___gatsby,astro-island,[data-server-rendered],\
                                  [ng-server-context],[data-sveltekit-preload-data]";

/// Set by Next.js, Remix and React Router, which hydrate the whole document.
pub const APP_GLOBALS: &str = "__next_f|__remixContext|__reactRouterContext";

/// A name that is valid for a custom element, and too long to be one that the page defines.
pub fn element_name(rng: &mut Rng) -> String {
    (0..8).map(|at| if at == 3 { '-' } else { char::from(b'a' + rng.u32(..26) as u8) }).collect()
}

/// The most characters in a piece of running text, and in a piece of a contact.
pub const COARSE: u32 = 7;
pub const FINE: u32 = 2;

/// Cuts `text` into pieces of about `longest` characters at most, and gives each with the hidden
/// filler that follows it. Read together, they spell no address or number, true or false.
pub fn cut(text: &str, longest: u32, rng: &mut Rng, emit: &mut dyn FnMut(&str, &str)) {
    let mut rest = text;
    let closing = text.len() - text.trim_ascii_end().len();
    while !rest.is_empty() {
        // The first piece is short, so that a name does not fit into it whole.
        let is_first = rest.len() == text.len();
        let mut room = rng.u32(longest / 2..longest + u32::from(!is_first));
        let (mut previous, mut end) = (' ', rest.len());
        // Chromium leaves a piece that is only white space out of the accessibility tree.
        let indent = rest.len() - rest.trim_ascii_start().len();
        for (at, c) in rest.char_indices() {
            let leaves_words = at > indent && at + closing < rest.len();
            if leaves_words && (room == 0 || is_at_sign(previous)) && can_cut(previous, c) {
                end = at;
                break;
            }
            room = room.saturating_sub(if is_digit(c) { 4 } else { 1 });
            previous = c;
        }
        let (piece, after) = rest.split_at_checked(end).unwrap_or((rest, ""));
        emit(piece, &filler(text, is_at_sign(previous), rng));
        rest = after;
    }
}

/// A few of the text's own letters and digits, with a semicolon among them that ends any address or
/// number. After an at sign it comes first.
fn filler(text: &str, is_urgent: bool, rng: &mut Rng) -> String {
    let (mut filler, length) = (String::new(), rng.u32(2..4));
    let stop = if is_urgent { 0 } else { rng.u32(..length) };
    for index in 0..length {
        let drawn =
            text.get(rng.u32(..text.len() as u32) as usize..).unwrap_or(text).chars().next();
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || *c >= 'À' && !is_at_sign(*c);
        filler.push(drawn.filter(|c| is_plain(c) && index != stop).unwrap_or(';'));
    }
    filler
}

fn is_at_sign(letter: char) -> bool {
    matches!(letter, '@' | '＠')
}

fn is_digit(letter: char) -> bool {
    "0٠۰०০๐０".chars().any(|zero| u32::from(letter).wrapping_sub(zero.into()) < 10)
}

/// Whether a cut here is sure to fall between graphemes, and to leave joined letters joined. Words
/// in other scripts stay whole, since not every browser shapes text across elements.
fn can_cut(before: char, after: char) -> bool {
    let stands_alone = |letter| {
        matches!(letter, ' '..='~' | '\u{a0}'..='¬' | 'À'..='ɏ' | 'Ά'..='ҁ' | 'א'..='ת')
            || matches!(letter, 'ぁ'..='ゖ' | 'ァ'..='ー' | '一'..='龥' | '가'..='힣')
            || matches!(letter, '！'..='～')
            || is_digit(letter)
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
