//! The known crawlers, and finding one's name in a request.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match};

use crate::crawler::Crawler;
use crate::kind::Kind;

/// The files in `data/`, by the kind that each is named for.
const FILES: &str = include_str!(concat!(env!("OUT_DIR"), "/catalogue.json"));
/// What bots say of themselves. "bot" must end a word.
const CONFESSIONS: [&str; 5] = ["bot", "robot", "spider", "crawler", "+http"];
/// No name is looked for past this, so that a long header costs no more.
const MAX_AGENT_BYTES: usize = 1024;

pub struct Catalogue {
    crawlers: Vec<Arc<Crawler>>,
    unnamed: Arc<Crawler>,
    tokens: AhoCorasick,
    /// The crawler of each token. The confessions follow those.
    owners: Vec<usize>,
}

impl Catalogue {
    /// `own` adds to the built-in entries, or amends those of the same name.
    pub(crate) fn new(own: impl IntoIterator<Item = Crawler>) -> Self {
        let mut crawlers = Vec::new();
        let mut files: BTreeMap<&str, BTreeMap<String, Crawler>> =
            serde_json::from_str(FILES).expect("the tests read every built-in entry");
        for kind in Kind::ALL {
            let entries = files.remove(kind.name()).expect("each kind has a file");
            let named = |(name, entry)| Crawler { name, kind: Some(kind), ..entry };
            crawlers.extend(entries.into_iter().map(named));
        }
        for entry in own {
            match crawlers.iter_mut().find(|known| known.name.eq_ignore_ascii_case(&entry.name)) {
                Some(known) => known.amend(entry),
                None => crawlers.push(entry),
            }
        }
        let (mut tokens, mut owners) = (Vec::new(), Vec::new());
        for (index, crawler) in crawlers.iter().enumerate() {
            tokens.extend(crawler.tokens.iter().map(String::as_str));
            tokens.extend(crawler.tokens.is_empty().then_some(&*crawler.name));
            owners.resize(tokens.len(), index);
        }
        // A DFA searches logs fastest, but building it would be a fifth of a middleware's start.
        let is_native = cfg!(not(target_arch = "wasm32"));
        let kind = if is_native { AhoCorasickKind::DFA } else { AhoCorasickKind::NoncontiguousNFA };
        let tokens = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(kind))
            .build(tokens.into_iter().chain(CONFESSIONS))
            .expect("a few hundred short tokens fit");
        let unnamed = Arc::new(Crawler { name: Crawler::UNNAMED.into(), ..Crawler::default() });
        Self { crawlers: crawlers.into_iter().map(Arc::new).collect(), unnamed, tokens, owners }
    }

    pub fn crawlers(&self) -> &[Arc<Crawler>] {
        &self.crawlers
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Crawler>> {
        let mut all = self.crawlers.iter().chain([&self.unnamed]);
        all.find(|crawler| crawler.name.eq_ignore_ascii_case(name))
    }

    /// `None` for what may be a person. The first name wins, as in "Feedly (like Googlebot)".
    pub fn identify(&self, agent: &[u8]) -> Option<&Arc<Crawler>> {
        let agent = &agent[..agent.len().min(MAX_AGENT_BYTES)];
        let rank = |found: Match| match self.owners.get(found.pattern().as_usize()) {
            None => confesses(agent, found).then_some(((2, 0, Reverse(0)), &self.unnamed)),
            Some(&owner) => {
                let crawler = &self.crawlers[owner];
                let is_app = crawler.bare && agent.starts_with(b"Mozilla/");
                let rank = (u8::from(crawler.weak), found.start(), Reverse(found.end()));
                (is_whole(agent, found) && !is_app).then_some((rank, crawler))
            }
        };
        let found = self.tokens.find_overlapping_iter(agent).filter_map(rank);
        found.min_by_key(|(rank, _)| *rank).map(|(_, crawler)| crawler)
    }

    /// As [`Self::identify`], but an agent that signs its requests may send a browser's user agent.
    pub fn identify_signed(&self, agent: &[u8], signer: Option<&[u8]>) -> Option<&Arc<Crawler>> {
        let named = self.identify(agent);
        let Some(signer) = signer else { return named };
        if named.is_some_and(|crawler| crawler.is_named() && !crawler.weak) {
            return named;
        }
        // The header is a quoted URL, or a dictionary of them.
        let mut quoted = signer.split(|byte| *byte == b'"').skip(1).step_by(2);
        let by_signer = quoted.find_map(|url| {
            let is_signer = |origin: &str| {
                url.strip_prefix(origin.as_bytes())
                    .is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
            };
            self.crawlers.iter().find(|crawler| crawler.signer.as_deref().is_some_and(is_signer))
        });
        by_signer.or(named).or(Some(&self.unnamed))
    }
}

/// Whether neither end of a token is in the middle of a word.
fn is_whole(text: &[u8], found: Match) -> bool {
    let is_word = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let splits_word = |at: usize| at > 0 && is_word(at - 1) && is_word(at);
    !splits_word(found.start()) && !splits_word(found.end())
}

/// A phone's user agent has its maker and model, such as CUBOT or Spider 8. So there a word counts
/// only as a product's name does: with a version, or after "compatible".
fn confesses(agent: &[u8], found: Match) -> bool {
    let (before, after) = (&agent[..found.start()], &agent[found.end()..]);
    let has = |text: &[u8], word: &[u8]| text.windows(word.len()).any(|part| part == word);
    let ends_word = !after.first().is_some_and(u8::is_ascii_lowercase);
    let is_product = matches!(after, [b'/', b'0'..=b'9' | b'v', ..]) || has(before, b"compatible");
    let is_bot_itself = agent[found.range()].eq_ignore_ascii_case(b"bot");
    agent[found.start()] == b'+'
        || (ends_word || !is_bot_itself) && (is_product || !has(agent, b"Android"))
}
