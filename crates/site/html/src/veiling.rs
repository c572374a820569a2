//! How much of what was found a page's veil covers, given who reads it and under which policy.

use hedgerow_core::veil::Mode;

use crate::assets::Asset;
use crate::draft::Draft;
use crate::error::Error;
use crate::found::Found;
use crate::held::{Held, Role};
use crate::loading::Loading;
use crate::report::{Report, Warning};
use crate::site::Delivery;
use crate::veil::Veiler;

impl Draft<'_> {
    pub fn veiler(&mut self, mode: Mode, is_fragment: bool) -> Veiler<'_> {
        let Self { site, tree, codec, rng, edits, .. } = self;
        Veiler { site, tree, codec, rng, edits, mode, is_fragment }
    }

    /// An insider is spared what a veil would cost them. Where a policy blocks `unveil`, that is
    /// all of it. Otherwise it is what a form or a link sends with JavaScript off, and code that
    /// must not change.
    pub fn add_veil(
        &mut self,
        mut found: Found,
        unveil: &Asset,
        loading: &Loading,
        is_for_insider: bool,
        report: &mut Report,
    ) -> Result<(), Error> {
        let is_blocked = !found.is_empty() && !loading.to_load(Some(unveil)).is_empty();
        let source = self.tree.source;
        let is_fixed =
            |held: &Held| held.is_code() && loading.goes_by_hashes() || held.is_literal(source);
        let is_needed = |held: &Held| is_fixed(held) || held.role == Role::Submitted;
        report.varies |= is_blocked || found.held.iter().any(is_needed);
        report.warnings.extend(is_blocked.then_some(Warning::NoUnveil));
        if is_for_insider && is_blocked {
            found = Found::default();
        } else if is_for_insider {
            found.held.retain(|held| !is_needed(held));
        } else if self.site.delivery == Delivery::Files && found.held.iter().any(is_fixed) {
            found.held.retain(|held| !is_fixed(held));
            report.warnings.push(Warning::LeftInCode);
        }
        let is_sent = |held: &Held| held.role == Role::Submitted && held.name != "href";
        report.warnings.extend(found.held.iter().any(is_sent).then_some(Warning::FormNeedsScript));
        report.veiled = !found.is_empty();
        let restored = found.held.iter().filter(|held| held.is_restored());
        let first = restored.filter_map(|held| held.in_head).min().unwrap_or(usize::MAX);
        self.add_unveil(loading, unveil, report.veiled.then_some(first));
        // With no script, nobody could read sealed text.
        let mode = if is_blocked { Mode::Spans } else { self.site.plan.veil_mode };
        self.veiler(mode, false).veil(found)
    }
}
