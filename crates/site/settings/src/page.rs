//! Hands settings to the scripts that a page loads.

use hedgerow_core::builtin::{self, retired, translation};
use hedgerow_core::snapshot::Snapshot;
use serde_json::{Value, json};

use crate::setting::Kind;
use crate::table::{Settings, TABLE};

impl Settings {
    /// An object with those that a page acts on, less the defaults and the [`wording`].
    pub fn for_page(&self) -> Value {
        let mut page = json!({});
        let values = self.values().into_iter().zip(Self::default().values());
        for (setting, (value, default)) in TABLE.iter().zip(values) {
            let is_wording = matches!(setting.kind, Kind::Notices | Kind::Snapshot);
            let is_idle = setting.key.starts_with("veil.") && !self.veils();
            if setting.in_page && value != default && !is_wording && !is_idle {
                *setting.key.split('.').fold(&mut page, |object, key| &mut object[key]) = value;
            }
        }
        page
    }

    /// Whether a page needs `hedgerow.js` for these, and not just `hedgerow.notice.js`.
    pub fn needs_full(&self) -> bool {
        TABLE.iter().any(|setting| setting.needs_full && self.origins.contains_key(setting.key))
    }
}

/// Adds to `page` what a script needs to pick and word a notice.
pub fn wording(mut page: Value, settings: &Settings, snapshot: &Snapshot) -> Value {
    if *snapshot != builtin::snapshot() {
        page["snapshot"] = json!(retired::narrow(snapshot.clone(), settings.purposes));
    }
    if settings.translate {
        page["translations"] = translation::setting();
    }
    page
}

/// Wraps a classic script so that it starts with `served`, which is JavaScript.
pub fn configured_script(script: &str, served: &str) -> String {
    // Its first line may be a hint to the browser's compiler, which counts only before any code.
    let first_line = script.find('\n').filter(|_| script.starts_with("//#"));
    let (hint, code) = script.split_at(first_line.map_or(0, |end| end + 1));
    format!("{hint}(hedgerowServed=>{{{code}}})({})\n", ascii(served))
}

/// The same, for `module.js`, which needs only the [`wording`].
pub fn configured_module(module: &str, settings: &Settings, snapshot: &Snapshot) -> String {
    let served = wording(json!({}), settings, snapshot);
    format!("const hedgerowServed={};{module}", ascii(&served.to_string()))
}

/// The scripts are ASCII, so that they read the same whatever encoding a server claims for them.
fn ascii(code: &str) -> String {
    let mut escaped = String::new();
    for unit in code.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => escaped.push(byte.into()),
            None => escaped += &format!("\\u{unit:04x}"),
        }
    }
    escaped
}
