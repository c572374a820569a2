//! The requests that are left wholly alone: an editor would save what it is shown.

use hedgerow_settings::PathPattern;
use http::request::Parts;

/// WordPress, at the root or below it.
const ADMIN_PATHS: [&str; 2] = ["*/wp-admin", "*/wp-login.php"];
/// The queries under which WordPress's customizer and page builders edit a page in place.
const EDITORS: [&str; 8] = [
    "customize_changeset_uuid",
    "elementor-preview",
    "et_fb",
    "fl_builder",
    "vc_editable",
    "bricks",
    "ct_builder",
    "breakdance_iframe",
];
const SIGNED_IN: &[u8] = b"wordpress_logged_in_";

pub struct Skipped(Vec<PathPattern>);

impl Skipped {
    pub fn new(own: Vec<PathPattern>) -> Self {
        Self(own.into_iter().chain(ADMIN_PATHS.iter().flat_map(|path| path.parse())).collect())
    }

    /// `path` is decoded.
    pub fn covers(&self, path: &str, request: &Parts) -> bool {
        // The site would resolve `/wp-admin/../staff` to a page of its own.
        let climbs = || path.split(['/', '\\', ';']).any(|segment| segment == "..");
        self.0.iter().any(|pattern| pattern.covers(path)) && !climbs() || is_editing(request)
    }
}

fn is_editing(request: &Parts) -> bool {
    let pairs = request.uri.query().unwrap_or_default().split('&');
    let mut keys = pairs.filter_map(|pair| pair.split('=').next());
    let mut cookies = request.headers.get_all(http::header::COOKIE).into_iter();
    keys.any(|key| EDITORS.contains(&key))
        && cookies
            .any(|list| list.as_bytes().windows(SIGNED_IN.len()).any(|part| part == SIGNED_IN))
}
