//! The table. Each row has a help line, a field with its type and default, and its spellings.

use hedgerow_core::builtin::Purposes;
use hedgerow_core::markup::Placement;
use hedgerow_core::notice::Notice;
use hedgerow_core::veil::Mode;

use crate::setting::{key, settings};
use crate::values::{Endpoint, PathPattern, RegionCode, Selector, SnapshotSource};

/// `docs/measurements.md` has the figures behind this default.
pub const TRANSLATE: bool = true;

settings! {
    /// `false` switches Hedgerow off
    enabled: bool = true => key("enabled").attribute("data-enabled").page_only();

    /// The uses that the built-in notices refuse
    purposes: Purposes = Purposes::ALL => key("purposes").attribute("data-purposes");

    /// Notices of your own, added to the snapshot
    notices: Vec<Notice> = Vec::new() => key("notices").adds();

    /// A snapshot to use in place of the built-in one
    snapshot: Option<SnapshotSource> = None => key("snapshot").flag("--snapshot FILE");

    /// Who can perceive the notice
    placement: Placement = Placement::Hidden => key("placement").attribute("data-placement");

    /// Set this if no framework hydrates the page
    is_static: bool = false => key("static").attribute("data-static").flag("--static");

    /// A selector for elements to stay out of
    exclude: Option<Selector> = None => key("exclude").attribute("data-exclude").adds();

    /// Paths with no notice, no veil and no beacon
    exclude_paths: Vec<PathPattern> = Vec::new() =>
        key("excludePaths").attribute("data-exclude-paths").adds();

    /// A collector to report automated visits to
    endpoint: Option<Endpoint> = None =>
        key("endpoint").attribute("data-endpoint").flag("--endpoint URL").needs_full();

    /// Holds beacons until `consent()`
    require_consent: bool = false => key("requireConsent").attribute("data-require-consent");

    /// Veils every email address and phone number, and links to them
    veil_contacts: bool = false =>
        key("veil.contacts").attribute("data-veil-contacts").flag("--veil-contacts").needs_full();

    /// Veils the text of the elements that match this selector
    veil_selector: Option<Selector> = None =>
        key("veil.selector").attribute("data-veil").flag("--veil SELECTOR").needs_full();

    /// How text is veiled
    veil_mode: Mode = Mode::Sealed =>
        key("veil.mode").attribute("data-veil-mode").flag("--veil-mode MODE").needs_full();

    /// The country of phone numbers, such as `ES`, where a page's `lang` does not say
    veil_region: Option<RegionCode> = None =>
        key("veil.region").flag("--veil-region CODE").server_only();

    /// Gives the built-in notices the page's language
    translate: bool = TRANSLATE => key("translate").server_only();

    /// Adds the terms for machines, in headers, robots.txt and tdmrep.json
    signals: bool = true => key("signals").flag("--no-signals").server_only();

    /// Adds the script, which the veil and beacons need
    script: bool = true => key("script").flag("--no-script").server_only();
}
