//! Which of a page's versions a visitor gets. That is known before the page is, so that `HEAD` and
//! a 304 agree with the page.

use std::collections::BTreeSet;

use hedgerow_html::Draw;
use sha2::{Digest, Sha256};

use crate::kind::Kind;

pub struct Edition {
    /// The same for versions that state the same.
    pub fingerprint: String,
    /// It has no notice.
    pub is_held_out: bool,
    /// The notice's id, or the control arm's, unless that depends on the page's language.
    pub notice: Option<String>,
}

impl Edition {
    /// `settings` is the site's fingerprint.
    pub fn of(
        settings: &str,
        kind: Kind,
        draw: Option<&Draw>,
        reserves: bool,
        withholds: bool,
    ) -> Self {
        let marks = [kind as u8, u8::from(reserves), u8::from(withholds && kind != Kind::Page)];
        let mut hash = Sha256::new().chain_update(settings).chain_update(marks);
        let (mut ids, mut is_held_out) = (BTreeSet::new(), false);
        if let Some(Draw { snapshot, lot }) = draw.filter(|_| kind == Kind::Page) {
            let languages: BTreeSet<_> =
                snapshot.notices().iter().map(|notice| notice.lang()).collect();
            for notice in languages.into_iter().map(|language| snapshot.draw(*lot, language)) {
                is_held_out = notice.is_none();
                ids.insert(notice.map_or(Draw::CONTROL, |notice| notice.id().as_str()));
                for notice in notice.iter() {
                    let parts =
                        [notice.id().as_str(), notice.lang(), notice.text(), notice.brief()];
                    parts.iter().for_each(|part| hash.update([part.as_bytes(), b"\0"].concat()));
                }
            }
        }
        let notice = ids.first().filter(|_| ids.len() == 1).map(|id| id.to_string());
        Self { fingerprint: format!("{:.10x}", hash.finalize()), is_held_out, notice }
    }
}
