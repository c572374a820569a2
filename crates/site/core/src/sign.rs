//! Signs of automation, and how much they count.
//!
//! People show weak signs all the time: a screen reader clicks like a script, dictation and
//! autofill type like one, an in-app browser misreports itself. So each family of weak signs is
//! capped below the threshold, and behaviour that a person shares never reaches it.

/// The score at which a visit counts as automated.
pub const THRESHOLD: u8 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// The browser or its driver says so, or does what no person's device can.
    Declared,
    Environment,
    Pointer,
    Typing,
}

pub const CAPS: [(Family, u8); 4] = [
    (Family::Declared, 100),
    (Family::Environment, 45),
    (Family::Pointer, 55),
    (Family::Typing, 40),
];

macro_rules! signs {
    ($($(#[$doc:meta])* $sign:ident $name:literal $family:ident $weight:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Sign { $($(#[$doc])* $sign),* }
        /// Each sign's name, family and weight.
        pub const TABLE: &[(&str, Family, u8)] = &[$(($name, Family::$family, $weight)),*];
    };
}

// Databases store sets of signs as bits in this order, so add new ones at the end.
signs! {
    /// `navigator.webdriver` is true.
    Webdriver "webdriver" Declared 100;
    /// The user agent names a headless browser.
    Headless "headless" Declared 100;
    /// The user agent names a bot.
    DeclaredBot "declared-bot" Declared 100;
    /// A driver that has no sign of its own left its variables on `window`.
    DriverGlobals "driver-globals" Declared 100;
    /// An agent drew its highlights into the page. Only stored visits and cached pages have it.
    AgentOverlay "agent-overlay" Declared 100;
    /// The user agent claims another Chrome than the engine is. Privacy extensions do this too.
    VersionMismatch "version-mismatch" Environment 45;
    /// The browser has no languages.
    NoLanguages "no-languages" Environment 30;
    /// The window has no outer size. Background tabs and in-app browsers can lack one too.
    NoWindow "no-window" Environment 15;
    /// The mouse arrived at a click in one step.
    JumpClick "jump-click" Pointer 25;
    /// A button was down for under 10 ms. Tapping a trackpad does this too.
    InstantClick "instant-click" Pointer 15;
    /// A click hit the exact centre of its target, as a screen reader's does.
    CentreClick "centre-click" Pointer 20;
    /// A mouse button was down with no pressure.
    NoPressure "no-pressure" Pointer 10;
    /// Several characters arrived with no key press, as in dictation.
    KeylessInput "keyless-input" Typing 30;
    /// A run of keys came under 15 ms apart, as from a barcode scanner.
    RapidKeys "rapid-keys" Typing 30;
    /// A script fired an input event, as a password manager does.
    ScriptedInput "scripted-input" Typing 10;
    /// Playwright, or a fork of it, marked what it was about to act on, or left its variables.
    Playwright "playwright" Declared 100;
    /// Puppeteer left its variables.
    Puppeteer "puppeteer" Declared 100;
    /// ChromeDriver left its variables.
    Selenium "selenium" Declared 100;
    /// browser-use drew its highlights.
    BrowserUse "browser-use" Declared 100;
    /// Claude's browser extension drew its cursor or its border.
    ClaudeInChrome "claude-in-chrome" Declared 100;
    /// A click that came by the DevTools protocol, and was aimed by a program.
    ProtocolClick "protocol-click" Declared 100;
    /// Characters that came by the DevTools protocol, with no key behind them.
    ProtocolKeys "protocol-keys" Declared 100;
}

/// An agent comes before the drivers that it may be built on.
const DRIVERS: [(Sign, &str); 5] = [
    (Sign::ClaudeInChrome, "Claude in Chrome"),
    (Sign::BrowserUse, "browser-use"),
    (Sign::Playwright, "Playwright"),
    (Sign::Puppeteer, "Puppeteer"),
    (Sign::Selenium, "Selenium"),
];

/// A set of signs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signs(pub u32);

impl Signs {
    /// Adds `sign` if it was `seen`.
    pub fn note(&mut self, sign: Sign, seen: bool) {
        self.0 |= u32::from(seen) << sign as u32;
    }

    pub fn has(self, sign: Sign) -> bool {
        self.0 >> sign as u32 & 1 == 1
    }

    /// The driver that these signs give away.
    pub fn driver(self) -> Option<&'static str> {
        DRIVERS.iter().find(|(sign, _)| self.has(*sign)).map(|(_, name)| *name)
    }

    fn rows(self) -> impl Iterator<Item = &'static (&'static str, Family, u8)> {
        TABLE.iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, row)| row)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.rows().map(|row| row.0)
    }

    /// Names from a newer page module are passed over.
    pub(crate) fn from_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let bits = names.into_iter().filter_map(|name| TABLE.iter().position(|row| row.0 == name));
        Self(bits.fold(0, |set, bit| set | 1 << bit))
    }

    /// Whether these signs are enough to call a visit automated.
    pub fn automated(self) -> bool {
        let score = |&(family, cap): &(Family, u8)| {
            let weights = self.rows().filter(|row| row.1 == family).map(|row| u32::from(row.2));
            weights.sum::<u32>().min(cap.into())
        };
        CAPS.iter().map(score).sum::<u32>() >= THRESHOLD.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_of(families: &[Family]) -> Signs {
        Signs::from_names(TABLE.iter().filter(|row| families.contains(&row.1)).map(|row| row.0))
    }

    #[test]
    fn only_a_declared_sign_is_enough_alone() {
        for (name, family, _) in TABLE {
            assert_eq!(
                Signs::from_names([*name]).automated(),
                *family == Family::Declared,
                "{name}"
            );
        }
    }

    #[test]
    fn assistive_technology_cannot_reach_the_threshold() {
        assert!(!all_of(&[Family::Pointer, Family::Typing]).automated());
    }

    #[test]
    fn an_odd_browser_with_autofill_is_a_person() {
        let mut signs = all_of(&[Family::Environment, Family::Typing]);
        signs.note(Sign::NoPressure, true);
        assert!(!signs.automated());
    }

    #[test]
    fn a_disguised_browser_that_clicks_like_a_script_is_automated() {
        let names = ["version-mismatch", "jump-click", "instant-click", "centre-click"];
        assert!(Signs::from_names(names).automated());
    }

    #[test]
    fn stored_bits_keep_their_meaning() {
        assert!(Signs(1 | 1 << 5 | 1 << 14).names().eq([
            "webdriver",
            "version-mismatch",
            "scripted-input"
        ]));
    }
}
