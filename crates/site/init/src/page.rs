//! Chooses for a running site, from one of its pages.

use std::collections::BTreeSet;
use std::path::Path;

use hedgerow_build::{Disk, path_of};
use hedgerow_contacts::Format;

use crate::choice::{Choice, Seen, Way};
use crate::files;
use crate::tools::{self, Makes};

/// Whether the owner has named a running site, and not a folder.
pub fn is_address(site: &str) -> bool {
    site.contains("://")
}

/// Whether the page says that a static site generator made it.
pub fn is_generated(html: &[u8]) -> bool {
    tools::of_page(html).is_some_and(|tool| matches!(tool.makes, Makes::Folder(_)))
}

pub fn of_page(disk: &dyn Disk, address: &str, origin: &str, html: &[u8]) -> Choice {
    let tool = tools::of_page(html);
    let way = match tool.map(|tool| &tool.makes) {
        _ if hedgerow_html::is_rewritten(html) => Way::Protected,
        Some(Makes::Hosted) => Way::Tag { origin: origin.into() },
        Some(Makes::Folder(own)) => {
            let built = files::first_built(disk, Path::new(""), own);
            Way::Build {
                is_built: built.is_some(),
                dir: built.as_deref().map_or(own[0].clone(), path_of),
                out: files::free_name(disk),
                // Otherwise it may be a server for development.
                site: origin.starts_with("https:").then(|| origin.into()),
            }
        }
        _ => Way::Proxy { upstream: origin.into(), is_running: true },
    };
    let contacts = BTreeSet::from_iter(hedgerow_html::exposed_contacts(html, Format::Markup, ""));
    let seen = Seen { pages: usize::from(!html.is_empty()), contacts: contacts.len() };
    Choice { place: address.into(), tool, way, seen }
}
