//! Writes the notice.
//!
//! | Copy    | Where                          | For                                          |
//! | ------- | ------------------------------ | -------------------------------------------- |
//! | In head | A `<script type="text/plain">` | Converters that keep long scripts as text    |
//! | At top  | First in `<body>`              | Converters that would cut ahead of the next  |
//! | In text | Last in a paragraph            | Article extractors                           |
//! | Last    | Last in `<body>`               | Small models, which heed what they read last |
//!
//! The first three are the early copies. A framework would fail to hydrate a page with them, so
//! `js/site/entries/lift.ts` takes them out as it is parsed. An empty `<hedgerow-lift>` in a copy
//! sets that off. Where that script cannot run, only a page that nothing hydrates gets early
//! copies.

use hedgerow_core::builtin::translation;
use hedgerow_core::markup;
use hedgerow_core::notice::Notice;

use crate::draft::Draft;
use crate::facts::{Hydration, NOTICE};
use crate::head::{MARK, VERSION};
use crate::hosts::{self, Search};
use crate::outline::{Marks, Tree};
use crate::report::Outcome;

/// The attribute that lists the end tags written ahead of a notice.
pub const CLOSES: &str = "data-closes";
const LIFT: &str = "<hedgerow-lift></hedgerow-lift>";

/// The early copies that `<body>` has yet to get.
pub struct Owed {
    search: Search,
    pub markup: String,
    pub at_top: bool,
    in_text: bool,
}

/// The offset of a notice that the app has rendered itself.
fn own_notice(tree: &Tree, marks: &Marks) -> Option<usize> {
    let is_own = |&span: &usize| tree.value(span, "popover").is_some() && marks.is(span, NOTICE);
    tree.named("span").find(is_own).map(|span| tree.elements[span].start.start)
}

impl Owed {
    pub fn is_paid(&self) -> bool {
        !self.at_top && !self.in_text
    }

    /// The offsets, in order, of the copies that have a place in the page. `sent` is as for
    /// [`Search::run`].
    pub fn pay(&mut self, tree: &Tree, marks: &Marks, sent: Option<usize>) -> Vec<usize> {
        let own = own_notice(tree, marks);
        let wants_host = self.in_text && own.is_none();
        let host = wants_host.then(|| self.search.run(tree, marks, sent)).flatten();
        // A stream may turn out to be of any length.
        let next = own.or(host).or(sent.is_none().then_some(tree.body_end));
        let has_body = tree.has_body();
        let wants_top = self.at_top
            && has_body
            && next.is_none_or(|next| hosts::is_long(tree, tree.body_start..next));
        self.at_top &= !has_body;
        self.in_text &= own.or(host).is_none();
        wants_top.then_some(tree.body_start).into_iter().chain(host).collect()
    }
}

pub struct Noticed {
    pub outcome: Outcome,
    /// The last copy, with the end tags that go before it.
    pub closing: String,
    /// For a page whose rest is still to come.
    pub owed: Option<Owed>,
}

impl Draft<'_> {
    /// For the control arm, which gets no copy.
    pub fn hold_out(&self) -> Noticed {
        let has_own = own_notice(self.tree, &self.marks).is_some();
        let outcome = if has_own { Outcome::OwnNotice } else { Outcome::Excluded };
        Noticed { outcome, closing: String::new(), owed: None }
    }

    /// Adds the early copies.
    pub fn add_notice(&mut self, notice: &Notice, is_whole: bool, is_lifted: bool) -> Noticed {
        let (tree, plan) = (self.tree, &self.site.plan);
        let language = tree.language();
        let translation = translation::into(if plan.translate { &language } else { "en" });
        let words = plan.purposes.word(notice, &translation);
        let (text, brief) = (self.codec.escape(&words.text), self.codec.escape(&words.brief));
        let class = format!(r#"class="{}""#, self.site.name);

        let is_safe = is_lifted || matches!(self.hydration, Hydration::Never | Hydration::Islands);
        let mut owed = is_safe.then(|| {
            let avoids_frameworks = !is_lifted && self.hydration != Hydration::Never;
            // The space keeps the notice from running into the host's last word.
            let content = format!("{} {brief}", if is_lifted { LIFT } else { "" });
            Owed {
                search: Search { position: notice.position(), avoids_frameworks },
                markup: markup::html(plan.placement.in_text(), &class, &content),
                at_top: true,
                in_text: true,
            }
        });
        if let Some(owed) = &mut owed {
            if let Some(at) = hosts::in_head(tree) {
                let tag = format!(r#"<script type="text/plain" {MARK}="{VERSION}">"#);
                self.edits.insert(at, format!("{tag} {brief} </script>"));
            }
            for at in owed.pay(tree, &self.marks, (!is_whole).then_some(0)) {
                self.edits.insert(at, owed.markup.clone());
            }
        }
        let outcome = match &owed {
            _ if own_notice(tree, &self.marks).is_some() => Outcome::OwnNotice,
            None if self.hydration == Hydration::Whole => Outcome::Hydrates,
            None => Outcome::Unsettled,
            Some(owed) if owed.in_text => Outcome::NoHost,
            Some(_) => Outcome::InText,
        };

        let unclosed = if is_whole { &tree.unclosed[..] } else { &[] };
        let end_tags: String = unclosed.iter().map(|name| format!("</{name}>")).collect();
        let closes = if end_tags.is_empty() {
            class
        } else {
            format!(r#"{class} {CLOSES}="{}""#, unclosed.len())
        };
        Noticed {
            outcome,
            closing: end_tags + &markup::html(plan.placement, &closes, &text),
            owed: owed.filter(|owed| !is_whole && !owed.is_paid()),
        }
    }
}
