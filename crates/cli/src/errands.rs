//! The pages that the demo's errands go to, without Hedgerow and after a real build.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use hedgerow_build::{Arguments, Host};
use hedgerow_config::Config;
use include_dir::Dir;
use lol_html::{RewriteStrSettings, element, rewrite_str};

const PAGES: [&str; 2] = ["article.html", "staff.html"];
/// The script tag, and the parts of a page that are about it.
const LEFT_OUT: &str = "script, nav, aside, form, #thanks";

/// Each file of `without/` and `with/`, by its path.
pub type Copies = HashMap<String, Bytes>;

pub fn copies(site: &Dir, scratch: &Path) -> Result<Copies> {
    let without = scratch.join("without");
    fs::create_dir(&without)?;
    for name in PAGES {
        let html = site.get_file(name).and_then(|it| it.contents_utf8()).context(name)?;
        let remove = element!(LEFT_OUT, |element| {
            element.remove();
            Ok(())
        });
        let settings = RewriteStrSettings::new().append_element_content_handler(remove);
        fs::write(without.join(name), rewrite_str(html, settings)?)?;
    }
    let options = r#"{"veil": {"contacts": true}, "build": {"out": "with"}}"#;
    let (host, settings) = (Host::native(1, &|_, _| ()), Config::from_options(options, scratch)?);
    let arguments = Arguments::for_folder(without, "/with/", None);
    let summary = hedgerow_build::build(&host, arguments, Some(settings))?;
    ensure!(!summary.failed(), "the demo's build failed: {}", summary.problems());

    let mut copies = Copies::new();
    for folder in ["without", "with"] {
        for entry in fs::read_dir(scratch.join(folder))? {
            let entry = entry?;
            let path = format!("{folder}/{}", entry.file_name().display());
            copies.insert(path, fs::read(entry.path())?.into());
        }
    }
    Ok(copies)
}
