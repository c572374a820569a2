//! The terms, from the settings.

use hedgerow_crawlers::robots::{self, Additions, Merged};
use hedgerow_crawlers::{Policy, Signals};
use hedgerow_settings::Settings;

use crate::stance::Stance;
use crate::statements::Statements;
use crate::{LICENCE, RESERVATIONS, ROBOTS};

/// What the terms say of the uses that signals have a word for, if they forbid bulk copying.
const NO_TRAINING: Signals = Signals { search: Some(true), input: Some(true), train: Some(false) };

pub struct Terms {
    sentences: Vec<&'static str>,
    has_signals: bool,
    signals: Signals,
    forbids_copying: bool,
}

impl Terms {
    pub fn new(settings: &Settings, policy: Option<&Policy>) -> Self {
        let forbids_copying = settings.purposes.has("bulk-copying");
        let usual = if forbids_copying { NO_TRAINING } else { Signals::default() };
        // An owner who spells the signals out is not made to grant more.
        let signals = policy.map_or(usual, |policy| policy.signals(usual));
        let signals = Signals { train: signals.train.or(usual.train), ..signals };
        Self {
            sentences: settings.purposes.terms().collect(),
            has_signals: settings.signals,
            signals: if settings.signals { signals } else { Signals::default() },
            forbids_copying,
        }
    }

    pub fn has_signals(&self) -> bool {
        self.has_signals
    }

    /// On one line, in ASCII.
    pub fn text(&self) -> String {
        self.sentences.join(" ")
    }

    /// As a page of plain text.
    pub fn page(&self) -> String {
        self.sentences.join("\n\n") + "\n"
    }

    fn signals(&self, own: &Statements, is_permitted: bool) -> Signals {
        let signals = self.signals.limited_by(own.for_everyone);
        Signals { train: signals.train.filter(|grants| *grants || !is_permitted), ..signals }
    }

    /// For a decoded path, or with none for the whole site.
    pub fn stance(&self, own: &Statements, path: Option<&str>) -> Stance {
        let signals = self.signals(own, own.permit_training(path));
        let reserves = self.forbids_copying && signals.train == Some(false);
        // The licence covers the whole site.
        let licenses = reserves && own.licence.is_none() && !own.permit_training(None);
        Stance { signals, reserves, licenses }
    }

    /// Whether robots.txt needs any line of ours.
    pub fn has_say(&self, policy: Option<&Policy>) -> bool {
        self.has_signals || policy.is_some_and(Policy::refuses_any)
    }

    /// `file` is the owner's, which `own` has read. `root` is the absolute URL that the licence is
    /// under, if that is known.
    pub fn robots(
        &self,
        file: Option<&[u8]>,
        own: &Statements,
        policy: Option<&Policy>,
        root: Option<&str>,
    ) -> Merged {
        // A yes in one crawler's group leaves the other groups free to say no.
        let is_permitted = own.for_everyone.train == Some(true)
            || own.reservations.permit(None)
            || own.licenses_training;
        let root = root.filter(|_| self.stance(own, None).licenses);
        let additions = Additions {
            policy,
            signals: self.signals(own, is_permitted),
            comments: if self.has_signals { self.sentences.clone() } else { Vec::new() },
            licence: root.map(|root| format!("{root}{LICENCE}")),
        };
        robots::merge(file, &additions)
    }

    /// Whether a yes to AI training goes against what we would state.
    pub fn refuses_training(&self) -> bool {
        self.signals.train == Some(false)
    }

    /// A line for the owner, where `place` has such a yes.
    pub fn conflict(place: &str) -> String {
        format!(
            "{place} permits AI training, which your terms forbid. It stands, and Hedgerow's \
             signals give way to it. Change it, or take bulk-copying out of `purposes`"
        )
    }

    /// A line for each of the site's statements that goes against the settings.
    pub fn conflicts(&self, own: &Statements) -> Vec<String> {
        let places = [
            ("the setting of signals", self.forbids_copying && self.signals.train == Some(true)),
            (ROBOTS, self.refuses_training() && !own.groups.is_empty()),
            (RESERVATIONS, self.refuses_training() && own.reservations.permit(None)),
            ("the site's RSL licence", self.refuses_training() && own.licenses_training),
        ];
        let places = places.into_iter().filter(|(_, conflicts)| *conflicts);
        let mut lines: Vec<_> = places.map(|(place, _)| Self::conflict(place)).collect();
        if lines.is_empty() && self.signals.contradicts(own.for_everyone) {
            lines.push(format!("{ROBOTS} has other signals than your settings, and they stand"));
        }
        lines
    }
}
