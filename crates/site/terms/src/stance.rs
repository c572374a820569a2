//! What the machine-readable channels say, for one path or for the whole site.
//!
//! - TDMRep: <https://w3c.github.io/tdm-reservation-protocol/spec/>
//! - RSL 1.0: <https://rslstandard.org/rsl>

use hedgerow_crawlers::Signals;

use crate::{LICENCE, LICENCE_TYPE};

#[derive(Clone, Copy, Default)]
pub struct Stance {
    pub signals: Signals,
    /// Text and data mining is reserved.
    pub reserves: bool,
    /// Our licence applies.
    pub licenses: bool,
}

impl Stance {
    /// `root` is the path that the licence is under.
    pub fn headers(self, root: &str) -> impl Iterator<Item = (&'static str, String)> {
        let usage = self.signals.content_usage().map(|value| ("Content-Usage", value));
        let reservation = self.reserves.then(|| ("tdm-reservation", "1".into()));
        let link = || format!(r#"<{root}{LICENCE}>; rel="license"; type="{LICENCE_TYPE}""#);
        usage.into_iter().chain(reservation).chain(self.licenses.then(|| ("Link", link())))
    }

    /// For the site under the path `base`.
    pub fn licence(self, base: &str) -> Option<String> {
        let uses = |tag: &str, wanted: bool| {
            let names = self.signals.answers().filter(|(_, grants)| *grants == wanted);
            let names = names.map(|(name, _)| name).collect::<Vec<_>>().join(" ");
            (!names.is_empty()).then(|| format!("      <{tag} type=\"usage\">{names}</{tag}>\n"))
        };
        // A list of what is permitted forbids all else, so it cannot leave a use unsaid.
        let permits = uses("permits", true).filter(|_| self.signals.answers().count() == 3);
        let uses: String = permits.into_iter().chain(uses("prohibits", false)).collect();
        let base = base.replace('&', "&amp;");
        self.licenses.then(|| {
            format!(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
                 <rsl xmlns=\"https://rslstandard.org/rsl\">\n  <content url=\"{base}\">\n    \
                 <license>\n{uses}    </license>\n  </content>\n</rsl>\n"
            )
        })
    }
}
