//! The dashboard's pages, and changes to the notices.

use axum::Form;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use hedgerow_core::notice::Notice;
use serde::Deserialize;
use serde_json::json;

use super::error::HttpError;
use super::extract::{Scope, Shared};
use crate::dashboard::{Asked, Draft, Notices, Place, VisitorPage, Visitors};
use crate::error::Error;
use crate::learner::Status;

type Page = Result<Html<String>, HttpError>;

pub async fn visitors(State(collector): Shared, asked: Asked) -> Page {
    Ok(Html(Visitors::gather(&collector, asked).await?.to_string()))
}

pub async fn visitor(State(collector): Shared, scope: Scope, asked: Asked) -> Page {
    let Some(name) = scope.name else { return visitors(State(collector), asked).await };
    Ok(Html(VisitorPage::gather(&collector, asked, name).await?.to_string()))
}

pub async fn notices(State(collector): Shared, asked: Asked) -> Page {
    Ok(Html(Notices::gather(&collector, asked, Draft::default()).await?.to_string()))
}

/// With a `status`, sets that. Otherwise adds a notice.
#[derive(Deserialize)]
pub struct Change {
    id: String,
    #[serde(default)]
    text: String,
    status: Option<Status>,
    /// The status that the page showed.
    seen: Option<Status>,
}

pub async fn change(
    State(collector): Shared,
    asked: Asked,
    Form(change): Form<Change>,
) -> Result<Response, HttpError> {
    let (id, text) = (change.id.trim(), change.text.trim().replace("\r\n", "\n"));
    let apply = async {
        let mut turn = collector.store.take_turn(&asked.site).await?;
        match change.status {
            Some(status) => turn.learner.set_status(id, status, change.seen)?,
            None => {
                let notice = serde_json::from_value::<Notice>(json!({"id": id, "text": text}));
                turn.learner.add(&notice.map_err(|error| {
                    Error::Refused(error.to_string().replacen("notice.", "the ", 1))
                })?)?;
            }
        }
        turn.finish(true, collector.now()).await?;
        let status = change.status.unwrap_or(Status::Active);
        tracing::info!(site = asked.site.origin, id, ?status, "a notice changed");
        collector.refresh().await
    };
    match apply.await {
        Ok(()) => Ok(Redirect::to(&asked.link(&Place::Notices)).into_response()),
        // What was typed comes back with the reason.
        Err(Error::Refused(problem)) => {
            let id = if change.status.is_none() { id.into() } else { String::new() };
            let page = Notices::gather(&collector, asked, Draft { problem, id, text }).await?;
            Ok((StatusCode::BAD_REQUEST, Html(page.to_string())).into_response())
        }
        Err(error) => Err(error.into()),
    }
}
