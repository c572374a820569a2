//! The owner's word: who is refused, and where.
//!
//! The longest path that has a word for a crawler decides. There, its name outranks its kind, and
//! then a refusal outranks leave.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;

use crate::catalogue::Catalogue;
use crate::crawler::{Crawler, Standing};
use crate::kind::Kind;
use crate::path::{is_free, prefix, resolved};
use crate::settings::{PathRule, Settings};
use crate::signals::Signals;

/// A name that is found in these would refuse people.
const BROWSERS: &str = "mozilla/5.0 (windows nt 10.0; win64; x64) (macintosh; intel mac os x) \
    (x11; ubuntu; linux x86_64; cros; android) (iphone; ipad; cpu iphone os) applewebkit/537.36 \
    (khtml, like gecko) version/ chrome/ crios/ fxios/ firefox/ mobile safari/ edge edg/ \
    opera opr/ samsungbrowser/ vivaldi/ yabrowser/ duckduckgo/ brave/";

#[derive(Clone, PartialEq, Hash)]
pub(crate) enum Who {
    Name(String),
    Kind(Kind),
}

impl Who {
    pub fn known(word: &str, catalogue: &Catalogue) -> Option<Self> {
        let by_name = || Some(Self::Name(catalogue.named(word)?.name.clone()));
        Kind::named(word).map(Self::Kind).or_else(by_name)
    }

    pub fn covers(&self, crawler: &Crawler) -> bool {
        match self {
            Self::Name(name) => *name == crawler.name,
            Self::Kind(kind) => *kind == crawler.kind() && !crawler.shared,
        }
    }
}

struct Rule {
    /// Decoded.
    path: String,
    who: Who,
    refuses: bool,
}

/// A rule, as it concerns one crawler.
#[derive(Clone, Copy)]
pub struct Ruling<'a> {
    pub path: &'a str,
    /// Otherwise it names the crawler's kind.
    pub is_by_name: bool,
    pub refuses: bool,
}

pub struct Policy {
    pub catalogue: Catalogue,
    /// In the order in which they are tried.
    rules: Vec<Rule>,
    refuses_forgers: bool,
    signals: Option<Signals>,
    strangers: Vec<String>,
    contradictions: Vec<String>,
}

impl Policy {
    pub fn new(settings: &Settings) -> Result<Self, String> {
        let mut own = Vec::new();
        for (name, entry) in &settings.known {
            own.push(checked(Crawler { name: name.clone(), ..entry.clone() })?);
        }
        let mut catalogue = Catalogue::new(own.clone());
        let (refuse, allow) = (settings.refuse.clone(), settings.allow.clone());
        let everywhere = PathRule { path: "/".into(), refuse, allow };
        let (mut rules, mut strangers) = (Vec::<Rule>::new(), Vec::<String>::new());
        let mut contradictions = Vec::new();
        for PathRule { path, refuse, allow } in settings.paths.iter().chain([&everywhere]) {
            let path = prefix(path)?;
            let words = refuse.iter().map(|word| (word, true));
            for (word, refuses) in words.chain(allow.iter().map(|word| (word, false))) {
                let word = word.trim();
                let who = if let Some(who) = Who::known(word, &catalogue) {
                    who
                } else {
                    check_stranger(&catalogue, word)?;
                    own.push(checked(Crawler { name: word.into(), ..Crawler::default() })?);
                    catalogue = Catalogue::new(own.clone());
                    strangers.push(word.into());
                    Who::Name(word.into())
                };
                let is_opposite =
                    |rule: &Rule| rule.path == path && rule.who == who && rule.refuses != refuses;
                if rules.iter().any(is_opposite) {
                    let fault = format!("{word:?} is both allowed and refused at {path}");
                    contradictions.push(fault + ", so it is refused. Take it out of one list");
                }
                rules.push(Rule { path: path.clone(), who, refuses });
            }
        }
        rules.sort_by_key(|rule| {
            (Reverse(rule.path.len()), matches!(rule.who, Who::Kind(_)), !rule.refuses)
        });
        let (refuses_forgers, signals) = (settings.refuse_forgers, settings.signals);
        Ok(Self { catalogue, rules, refuses_forgers, signals, strangers, contradictions })
    }

    /// A line for the owner about each word that may be a slip. None is worth keeping a site down.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let unknown = |name| format!("{name:?} is no known crawler or kind, so check its spelling");
        self.strangers.iter().map(unknown).chain(self.contradictions.iter().cloned())
    }

    /// Whether a verdict on a crawler's name can change the answer.
    pub fn refuses_forgers(&self) -> bool {
        self.refuses_forgers
    }

    /// `path` is as the request has it, with no query.
    pub fn refuses(&self, crawler: &Crawler, standing: Standing, path: &str) -> bool {
        if is_free(path) {
            return false;
        }
        if self.refuses_forgers && standing == Standing::Forged {
            return true;
        }
        let path = percent_decode_str(path).decode_utf8_lossy();
        self.refuses_path(crawler, &path) || self.refuses_path(crawler, &resolved(&path))
    }

    pub(crate) fn refuses_path(&self, crawler: &Crawler, decoded: &str) -> bool {
        let applies = |rule: &&Rule| decoded.starts_with(&rule.path) && rule.who.covers(crawler);
        self.rules.iter().find(applies).is_some_and(|rule| rule.refuses)
    }

    /// The decoded paths at which the answer for a crawler changes, shortest first, each with
    /// whether it is refused from there on.
    pub(crate) fn turns(&self, crawler: &Crawler) -> Vec<(&str, bool)> {
        let mut turns = Vec::<(&str, bool)>::new();
        for rule in self.rules.iter().rev().filter(|rule| rule.who.covers(crawler)) {
            let above = turns.iter().rfind(|(path, _)| rule.path.starts_with(path));
            let refuses = self.refuses_path(crawler, &rule.path);
            if refuses != above.is_some_and(|(_, refuses)| *refuses) {
                turns.push((&rule.path, refuses));
            }
        }
        turns
    }

    /// The rules that cover a crawler, in the order in which they are tried.
    pub fn rulings<'a>(&'a self, crawler: &'a Crawler) -> impl Iterator<Item = Ruling<'a>> {
        self.rules.iter().filter(|rule| rule.who.covers(crawler)).map(|rule| Ruling {
            path: &rule.path,
            is_by_name: matches!(rule.who, Who::Name(_)),
            refuses: rule.refuses,
        })
    }

    /// Whether robots.txt needs a group for this policy.
    pub fn refuses_any(&self) -> bool {
        self.rules.iter().any(|rule| rule.refuses)
    }

    /// The owner's own signals or else the `usual` ones, with a no for each use that a kind is
    /// refused everywhere.
    pub fn signals(&self, usual: Signals) -> Signals {
        let refuses = |kind| {
            let is_it =
                |rule: &Rule| rule.refuses && rule.path == "/" && rule.who == Who::Kind(kind);
            self.rules.iter().any(is_it)
        };
        let refused = Signals {
            search: refuses(Kind::SearchEngine).then_some(false),
            input: (refuses(Kind::AiSearch) && refuses(Kind::Assistant)).then_some(false),
            train: refuses(Kind::Training).then_some(false),
        };
        refused.or(self.signals.unwrap_or(usual))
    }
}

/// A word that is no crawler must not be a part of names, which it would only seem to cover.
fn check_stranger(catalogue: &Catalogue, word: &str) -> Result<(), String> {
    let lower = word.to_ascii_lowercase();
    if BROWSERS.contains(&lower) {
        return Ok(());
    }
    let kinds: [&str; 9] = Kind::ALL.map(Kind::name);
    let names = catalogue.crawlers().iter().map(|crawler| &*crawler.name);
    let has_word = |name: &&str| name.to_ascii_lowercase().contains(&lower);
    let meant: Vec<_> = kinds.into_iter().chain(names).filter(has_word).take(5).collect();
    if meant.is_empty() {
        Ok(())
    } else {
        Err(format!("{word:?} is no crawler or kind. Give whole names: {}", meant.join(", ")))
    }
}

fn checked(mut crawler: Crawler) -> Result<Crawler, String> {
    let name = &crawler.name;
    for token in crawler.tokens.iter().chain([name]) {
        if BROWSERS.contains(&token.to_ascii_lowercase()) {
            return Err(format!("the name {token:?} would take in people's browsers too"));
        }
    }
    let is_plain = |letter: char| letter.is_ascii_graphic() && !"#*".contains(letter);
    if name.len() > 64 || !name.chars().all(|letter| is_plain(letter) || letter == ' ') {
        return Err(format!("{name:?} cannot be a name: use up to 64 letters, with no * or #"));
    }
    let is_url = |url: &&String| url.starts_with("https://") || url.starts_with("http://");
    if let Some(url) = crawler.ranges.iter().chain(&crawler.signer).find(|url| !is_url(url)) {
        return Err(format!("{url:?}, of the crawler {name}, must be an http(s) URL"));
    }
    crawler.signer = crawler.signer.map(|origin| origin.trim_end_matches('/').into());
    Ok(crawler)
}
