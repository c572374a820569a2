//! The suite's pages on loopback: as they are, or built with one notice.

use std::collections::BTreeSet;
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
use tokio::task::AbortHandle;
use url::Url;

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
        let translation = translation::into(if self.translate { language } else { "en" });
        Ok(Purposes::ALL.word(&self.snapshot()?.notices()[0], &translation))
    }
}

/// Builds the suite's pages once for each notice.
pub struct Sites {
    pages: PathBuf,
    scratch: PathBuf,
    placement: Placement,
}

/// Serves one folder on loopback, until it is dropped.
pub struct Server {
    pub origin: String,
    sent: Arc<Mutex<BTreeSet<PathBuf>>>,
    task: AbortHandle,
}

impl Server {
    /// `page` is a file's path in the folder.
    pub fn url(&self, page: &str) -> Url {
        let mut url = Url::parse(&self.origin).expect("an address and a port");
        url.set_path(page);
        url
    }

    /// The bytes of each page that has been asked for.
    pub fn pages_sent(&self) -> Vec<Vec<u8>> {
        let sent = self.sent.lock().expect("no holder panics");
        let is_page = |file: &&PathBuf| kind_of(file) == mime_guess::mime::TEXT_HTML;
        sent.iter().filter(is_page).filter_map(|file| std::fs::read(file).ok()).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Sites {
    pub fn new(pages: PathBuf, scratch: &Path, placement: Placement) -> Self {
        Self { pages, scratch: scratch.into(), placement }
    }

    /// With no wording, the pages as they are.
    pub async fn serve(&self, wording: Option<&Wording>) -> Result<Server, Error> {
        let folder = wording.map_or(Ok(self.pages.clone()), |wording| self.build(wording))?;
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let origin = format!("http://{}", listener.local_addr()?);
        let sent = Arc::new(Mutex::new(BTreeSet::new()));
        let log = sent.clone();
        let respond = move |uri: Uri| {
            let file = find(&folder, &uri);
            log.lock().expect("no holder panics").extend(file.clone());
            std::future::ready(answer(file))
        };
        let serving = axum::serve(listener, axum::Router::new().fallback(respond));
        Ok(Server { origin, sent, task: tokio::spawn(serving.into_future()).abort_handle() })
    }

    /// Differs for any two builds.
    pub fn name(&self, wording: Option<&Wording>) -> Result<String, Error> {
        let Some(wording) = wording else { return Ok("bare".into()) };
        let (json, translate) = (wording.snapshot()?.to_json(), wording.translate);
        Ok(format!("{:.16x}-{translate}-{:?}", Sha256::digest(json), self.placement))
    }

    fn build(&self, wording: &Wording) -> Result<PathBuf, Error> {
        let out = self.scratch.join(self.name(Some(wording))?);
        if !out.exists() {
            let file = out.with_extension("json");
            std::fs::write(&file, wording.snapshot()?.to_json())?;
            let settings = json!({
                "snapshot": file,
                "placement": self.placement,
                "translate": wording.translate,
                // So that an agent which declines has the notice alone to go by.
                "signals": false,
                "build": {"out": out},
            });
            let config = hedgerow_config::Config::from_options(&settings.to_string(), "".as_ref())?;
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

fn find(folder: &Path, uri: &Uri) -> Option<PathBuf> {
    let name = percent_encoding::percent_decode_str(uri.path().trim_start_matches('/'))
        .decode_utf8_lossy();
    let names = [name.to_string(), format!("{name}.html"), format!("./{name}/index.html")];
    let stays_inside = |name: &String| {
        Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    };
    names.into_iter().filter(stays_inside).map(|name| folder.join(name)).find(|file| file.is_file())
}

fn kind_of(file: &Path) -> mime_guess::Mime {
    mime_guess::from_path(file).first_or_text_plain()
}

fn answer(file: Option<PathBuf>) -> Response {
    let Some((kind, bytes)) =
        file.and_then(|file| Some((kind_of(&file), std::fs::read(file).ok()?)))
    else {
        return (StatusCode::NOT_FOUND, "There is no such page.").into_response();
    };
    ([(header::CONTENT_TYPE, kind.as_ref()), (header::CACHE_CONTROL, "no-store")], bytes)
        .into_response()
}
