//! The suite's pages on loopback: as they are, or built with one notice.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use hedgerow_build::{Arguments, Host};
use hedgerow_core::builtin::{Purposes, Words, translation};
use hedgerow_core::markup::Placement;
use hedgerow_core::notice::{Draft, Notice};
use hedgerow_core::place::Position;
use hedgerow_core::snapshot::Snapshot;
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

use crate::error::Error;

/// A notice as a build is given it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wording {
    pub text: String,
    /// Empty for the same words as `text`.
    pub brief: String,
    pub position: Position,
    /// A built-in notice takes the page's language.
    pub translate: bool,
}

impl Wording {
    pub fn plain(text: &str) -> Self {
        Self {
            text: text.into(),
            brief: String::new(),
            position: Position::default(),
            translate: false,
        }
    }

    pub fn of(notice: &Notice, translate: bool) -> Self {
        let (text, brief) = (notice.text().into(), notice.brief().into());
        Self { text, brief, position: notice.position(), translate }
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        let Self { text, brief, position, .. } = self.clone();
        let draft =
            Draft { id: "a".into(), text, brief, weight: 1.0, position, ..Draft::default() };
        Snapshot::from_drafts(&[draft], 0.0).map_err(|error| Error::Other(error.0))
    }

    /// What a page in this language then says.
    pub fn words_for(&self, language: &str) -> Result<Words, Error> {
        let translation = translation::find(language).filter(|_| self.translate);
        let template = translation.map(|found| found.template);
        Ok(Purposes::ALL.word(&self.snapshot()?.notices()[0], template))
    }
}

pub struct Site {
    pub origin: String,
    pages: PathBuf,
    scratch: PathBuf,
    placement: Placement,
    served: Arc<Mutex<PathBuf>>,
}

impl Site {
    pub async fn start(
        pages: PathBuf,
        scratch: &Path,
        placement: Placement,
    ) -> Result<Self, Error> {
        let (listener, served) =
            (TcpListener::bind("127.0.0.1:0").await?, Arc::new(Mutex::new(pages.clone())));
        let (origin, folder) = (format!("http://{}", listener.local_addr()?), served.clone());
        let respond = move |uri: Uri| {
            std::future::ready(file(&folder.lock().expect("no holder panics"), &uri))
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(respond)).into_future());
        Ok(Self { origin, pages, scratch: scratch.into(), placement, served })
    }

    /// Serves the pages with this notice from now on. One address serves all, so that only the
    /// notice differs.
    pub fn show(&self, wording: Option<&Wording>) -> Result<(), Error> {
        let folder = wording.map_or(Ok(self.pages.clone()), |wording| self.build(wording))?;
        *self.served.lock().expect("no holder panics") = folder;
        Ok(())
    }

    fn build(&self, wording: &Wording) -> Result<PathBuf, Error> {
        let json = wording.snapshot()?.to_json();
        let out =
            self.scratch.join(format!("{:.16x}-{}", Sha256::digest(&json), wording.translate));
        if !out.exists() {
            let file = out.with_extension("json");
            std::fs::write(&file, json)?;
            let settings = json!({
                "snapshot": file,
                "placement": self.placement,
                "translate": wording.translate,
                "build": {"out": out},
            });
            let config = serde_json::from_value(settings).map_err(std::io::Error::other)?;
            let summary = hedgerow_build::build(
                &Host::native(0, &|_, _| {}),
                Arguments::for_folder(self.pages.clone(), "/", None),
                Some(config),
            )?;
            if summary.failed() {
                return Err(Error::Other(summary.problems().trim_end().into()));
            }
        }
        Ok(out)
    }
}

fn file(folder: &Path, uri: &Uri) -> Response {
    let name = percent_encoding::percent_decode_str(uri.path().trim_start_matches('/'))
        .decode_utf8_lossy();
    let names = [name.to_string(), format!("{name}.html"), format!("./{name}/index.html")];
    let stays_inside = |name: &&String| {
        Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    };
    let Some((name, bytes)) = names
        .iter()
        .filter(stays_inside)
        .find_map(|name| Some((name, std::fs::read(folder.join(name)).ok()?)))
    else {
        return (StatusCode::NOT_FOUND, "There is no such page.").into_response();
    };
    let kind = mime_guess::from_path(name).first_or_text_plain();
    ([(header::CONTENT_TYPE, kind.as_ref()), (header::CACHE_CONTROL, "no-store")], bytes)
        .into_response()
}
