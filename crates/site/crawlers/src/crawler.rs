//! One entry of the catalogue, as `data/` and the owner's `[crawlers.known.NAME]` give it.

use std::hash::{Hash, Hasher};

use serde::Deserialize;

use crate::kind::Kind;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Crawler {
    /// The entry's key, and the name that robots.txt knows it by.
    #[serde(skip)]
    pub name: String,
    /// In `data/`, the file's name gives it.
    pub(crate) kind: Option<Kind>,
    /// Empty for software that anyone runs, and where nobody owns up to it.
    pub operator: String,
    /// What its user agent has, as whole words in any letter case. With none, the name.
    pub tokens: Vec<String>,
    /// Other crawlers are built on it, so any other name in the user agent wins.
    pub weak: bool,
    /// People browse with this user agent too, so no rule for its kind touches it.
    pub shared: bool,
    /// An app that people browse in has the same token, but within a browser's user agent.
    pub bare: bool,
    /// The group of robots.txt that it obeys if none names it. If that is its own name, it does not
    /// obey `*`.
    pub follows: Option<String>,
    /// The origin in its `Signature-Agent` header, which also serves its keys.
    pub signer: Option<String>,
    /// URLs of lists that together hold all its addresses.
    pub ranges: Vec<String>,
    /// The domains that its addresses' reverse names are under.
    pub dns: Vec<String>,
    /// A user agent that it has sent or, where the source has none, its bare token.
    pub example: String,
    pub source: String,
}

impl Crawler {
    /// The name of all that say they are bots and are not in the catalogue. Anyone can make names
    /// up, so none is taken from a request.
    pub const UNNAMED: &str = "unnamed";

    /// The name of all that gave none and went over their address's budget.
    pub const OVER_BUDGET: &str = "Over budget";

    pub fn kind(&self) -> Kind {
        self.kind.unwrap_or_default()
    }

    pub fn is_named(&self) -> bool {
        self.name != Self::UNNAMED
    }

    /// Whether what it does after a notice says anything about the notice.
    pub fn teaches(&self) -> bool {
        self.kind().reads_notices() && !self.shared
    }

    /// Lays the owner's entry over this one.
    pub(crate) fn amend(&mut self, own: Self) {
        let either = |own: Vec<String>, ours: &mut Vec<String>| {
            if !own.is_empty() {
                *ours = own;
            }
        };
        either(own.tokens, &mut self.tokens);
        either(own.ranges, &mut self.ranges);
        either(own.dns, &mut self.dns);
        if !own.operator.is_empty() {
            self.operator = own.operator;
        }
        self.kind = own.kind.or(self.kind);
        self.follows = own.follows.or(self.follows.take());
        self.signer = own.signer.or(self.signer.take());
        self.weak |= own.weak;
        self.shared |= own.shared;
        self.bare |= own.bare;
    }
}

impl PartialEq for Crawler {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Crawler {}

impl Hash for Crawler {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// Whether a request came from the crawler that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Standing {
    /// There is no way to tell, or a lookup failed.
    #[default]
    Unchecked,
    Verified,
    Forged,
}

impl Standing {
    pub const ALL: [Self; 3] = [Self::Unchecked, Self::Verified, Self::Forged];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unchecked => "unchecked",
            Self::Verified => "verified",
            Self::Forged => "forged",
        }
    }
}
