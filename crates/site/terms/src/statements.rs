//! What a site states by itself, in its robots.txt, its tdmrep.json and its RSL licence.

use std::cmp::Reverse;

use hedgerow_crawlers::Signals;
use hedgerow_crawlers::robots::Outline;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::licence;

/// Whether AI training is permitted on the paths that match.
#[derive(Clone)]
struct Rule {
    /// Decoded.
    pattern: String,
    permits: bool,
}

/// The first that matches decides.
#[derive(Clone, Default)]
pub(crate) struct Rules(Vec<Rule>);

#[derive(Clone, Default)]
pub struct Statements {
    /// These three are from robots.txt.
    pub(crate) for_everyone: Signals,
    /// Its decoded path. That is empty for one that is not in a file of its own.
    pub(crate) licence: Option<String>,
    /// One for each group that permits training somewhere.
    pub(crate) groups: Vec<Rules>,
    pub(crate) reservations: Rules,
    pub(crate) licenses_training: bool,
}

impl Rule {
    fn new(pattern: &str, permits: bool) -> Self {
        Self { pattern: percent_decode_str(pattern).decode_utf8_lossy().into(), permits }
    }

    /// Both formats take robots.txt's patterns: a prefix, with `*` for any text and `$` for the
    /// end.
    fn covers(&self, path: &str) -> bool {
        let whole = self.pattern.strip_suffix('$');
        let mut parts = whole.unwrap_or(&self.pattern).split('*');
        let rest = parts.next().and_then(|first| path.strip_prefix(first));
        let last = parts.next_back();
        let rest = parts.fold(rest, |rest, part| Some(rest?.split_once(part)?.1));
        rest.is_some_and(|rest| match (last, whole) {
            (None, None) => true,
            (None, Some(_)) => rest.is_empty(),
            (Some(last), None) => rest.contains(last),
            (Some(last), Some(_)) => rest.ends_with(last),
        })
    }
}

impl Rules {
    fn at(&self, path: &str) -> Option<bool> {
        self.0.iter().find(|rule| rule.covers(path)).map(|rule| rule.permits)
    }

    /// With no path, anywhere.
    pub(crate) fn permit(&self, path: Option<&str>) -> bool {
        let anywhere = || self.0.iter().any(|rule| rule.permits);
        path.map_or_else(anywhere, |path| self.at(path) == Some(true))
    }
}

impl Statements {
    /// `file` has none of our lines.
    pub fn read_robots(&mut self, file: &[u8]) {
        let outline = Outline::of(file);
        self.for_everyone = outline.for_everyone();
        self.licence = None;
        outline.licences.iter().for_each(|address| self.name_licence(address));
        self.licenses_training &= self.licence.is_some();
        let groups = outline.groups.into_iter().map(|group| {
            let everywhere = ("/".into(), group.signals());
            let lines = group.signals_by_path.into_iter().chain([everywhere]);
            let rule = |(path, signals): (String, Signals)| Some(Rule::new(&path, signals.train?));
            let mut rules: Vec<_> = lines.filter_map(rule).collect();
            rules.sort_by_key(|rule| Reverse(rule.pattern.len()));
            Rules(rules)
        });
        self.groups = groups.filter(|rules| rules.permit(None)).collect();
    }

    /// The first that is named stands. Its host is passed over, since a site may not know its own.
    pub fn name_licence(&mut self, address: &str) {
        let after_host = |rest: &str| rest.find('/').map(|at| rest[at..].to_owned());
        let path =
            address.split_once("//").map_or(Some(address.into()), |(_, rest)| after_host(rest));
        let path = path.unwrap_or_default();
        self.licence.get_or_insert_with(|| percent_decode_str(&path).decode_utf8_lossy().into());
    }

    pub fn licence_path(&self) -> Option<&str> {
        self.licence.as_deref().filter(|path| path.starts_with('/') && *path != "/")
    }

    pub fn read_licence(&mut self, file: &[u8]) {
        self.licenses_training =
            licence::permits_training(&String::from_utf8_lossy(file)) == Some(true);
    }

    pub fn read_reservations(&mut self, file: &[u8]) {
        let text = String::from_utf8_lossy(file);
        let rules: Vec<Value> =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
        let rule = |rule: &Value| {
            let reservation = &rule["tdm-reservation"];
            Some(Rule::new(rule["location"].as_str()?, reservation == 0 || reservation == "0"))
        };
        self.reservations = Rules(rules.iter().filter_map(rule).collect());
    }

    /// Whether tdmrep.json permits mining on this decoded path, if it has a word for it.
    pub fn in_reservations(&self, path: &str) -> Option<bool> {
        self.reservations.at(path)
    }

    /// Whether any file permits AI training on this decoded path, or with none, anywhere. A
    /// header cannot vary by a crawler's name, so a yes to one of them counts.
    pub fn permit_training(&self, path: Option<&str>) -> bool {
        self.licenses_training
            || self.groups.iter().chain([&self.reservations]).any(|rules| rules.permit(path))
    }
}
