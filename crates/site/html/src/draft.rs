//! A page while it is being protected. `head`, `veiling` and `notice` each add their edits to it.

use std::sync::Arc;

use fastrand::Rng;
use hedgerow_contacts::Edits;
use hedgerow_core::snapshot::Snapshot;

use crate::encoding::Codec;
use crate::facts::Hydration;
use crate::outline::{Marks, Tree};
use crate::reservation::Reservation;
use crate::site::Site;

/// One visitor's draw from the notices that a learner offers.
pub struct Draw {
    pub snapshot: Arc<Snapshot>,
    /// For [`Snapshot::draw`].
    pub lot: u64,
}

impl Draw {
    /// What a [`Report`](crate::Report) gives as the notice of a page that is held out.
    pub const CONTROL: &str = hedgerow_core::snapshot::CONTROL;
}

/// What to take HTML for that has no doctype, `<html>`, `<head>`, `<title>` or `<body>`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Bare {
    #[default]
    Fragment,
    /// A page, if it has an `<h1>`.
    PageIfHeaded,
    Page,
}

/// What is known of a page besides its bytes.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// From the site's root, decoded and with no slash in front, such as `blog/index.html`.
    pub path: &'a str,
    /// From a `Content-Type` header. As in a browser, it outranks the page's `<meta>`.
    pub charset: Option<&'a str>,
    /// From `Content-Security-Policy` headers. The page's `<meta>` ones apply as well.
    pub policies: &'a [&'a str],
    /// From the request's `Host` header, for a policy that lists the site by name.
    pub host: Option<&'a str>,
    /// Whether the site has a file at this path, which shows how a page reaches the site's root.
    pub has_file: &'a dyn Fn(&str) -> bool,
    /// With none, the notice is one of the plan's, and follows from the path.
    pub draw: Option<&'a Draw>,
    pub reservation: Reservation<'a>,
    /// It is XHTML.
    pub is_xml: bool,
    pub bare: Bare,
    /// For a document that names none by itself.
    pub language: &'a str,
    /// A person or the site's own page has asked for it. They get in the clear what a veil would
    /// cost them.
    pub is_for_insider: bool,
    /// Its query excludes it. Anyone can add a query, so it loses the notice but keeps any veil.
    pub is_waived: bool,
}

impl<'a> Context<'a> {
    /// For a page of which only the path is known.
    pub fn at(path: &'a str) -> Self {
        let (draw, reservation) = Default::default();
        Self {
            path,
            charset: None,
            policies: &[],
            host: None,
            has_file: &|_| false,
            draw,
            reservation,
            is_xml: false,
            bare: Bare::Fragment,
            language: "",
            is_for_insider: false,
            is_waived: false,
        }
    }
}

pub struct Draft<'a> {
    pub site: &'a Site,
    pub tree: &'a Tree<'a>,
    pub codec: &'a Codec,
    pub marks: Marks<'a>,
    pub hydration: Hydration,
    pub rng: Rng,
    pub edits: Edits,
}
