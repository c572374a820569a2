//! The suite's pages on loopback: as they are, or built with one notice.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use hedgerow_core::markup::Placement;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_build::{Arguments, Host};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

use crate::Error;

pub struct Site {
    pub origin: String,
    pages: PathBuf,
    scratch: PathBuf,
    placement: Placement,
    served: Arc<Mutex<PathBuf>>,
}

impl Site {
    pub async fn start(pages: PathBuf, scratch: &Path, placement: Placement) -> Result<Self, Error> {
        let (listener, served) =
            (TcpListener::bind("127.0.0.1:0").await?, Arc::new(Mutex::new(pages.clone())));
        let (origin, folder) = (format!("http://{}", listener.local_addr()?), served.clone());
        let respond =
            move |uri: Uri| std::future::ready(file(&folder.lock().expect("no holder panics"), &uri));
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(respond)).into_future());
        Ok(Self { origin, pages, scratch: scratch.into(), placement, served })
    }

    /// Serves the pages with this notice from now on. One address serves all, so that only the notice differs.
    pub fn show(&self, notice: Option<&str>) -> Result<(), Error> {
        let folder = notice.map_or(Ok(self.pages.clone()), |text| self.build(text))?;
        *self.served.lock().expect("no holder panics") = folder;
        Ok(())
    }

    fn build(&self, text: &str) -> Result<PathBuf, Error> {
        let out = self.scratch.join(format!("{:.16x}", Sha256::digest(text)));
        if !out.exists() {
            let snapshot =
                Snapshot::from_notices(&[("a", text, 1.0)], 0.0).map_err(|error| Error::Other(error.0))?;
            let file = out.with_extension("json");
            std::fs::write(&file, snapshot.to_json())?;
            let settings = json!({"snapshot": file, "placement": self.placement, "build": {"out": out}});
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
    let name = percent_encoding::percent_decode_str(uri.path().trim_start_matches('/')).decode_utf8_lossy();
    let names = [name.to_string(), format!("{name}.html"), format!("./{name}/index.html")];
    let stays_inside = |name: &&String| {
        Path::new(name).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
    };
    let Some((name, bytes)) =
        names.iter().filter(stays_inside).find_map(|it| Some((it, std::fs::read(folder.join(it)).ok()?)))
    else {
        return (StatusCode::NOT_FOUND, "There is no such page.").into_response();
    };
    let kind = mime_guess::from_path(name).first_or_text_plain();
    ([(header::CONTENT_TYPE, kind.as_ref()), (header::CACHE_CONTROL, "no-store")], bytes).into_response()
}
