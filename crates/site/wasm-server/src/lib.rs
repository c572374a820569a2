//! `hedgerow-exchange`, for `js/site/server`. Heads cross as JSON, and bodies as bytes.
//!
//! It holds no rule about pages, so that the proxy writes the same bytes.

use std::sync::{Arc, Mutex};

use hedgerow_crawlers::Standing;
use hedgerow_exchange::{
    Event, Exchange, Policy, Reply, Route, Setup, Site, Step, Transit, Visit, plain_answer,
};
use hedgerow_html::Delivery;
use hedgerow_settings::{Door, Plan, Settings};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The text of each script in `pkg/`, by its name.
    pub type Scripts;
    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &Scripts, name: &str) -> String;
}

#[derive(Deserialize)]
struct Options {
    settings: Map<String, Value>,
    crawlers: hedgerow_crawlers::Settings,
    policy: Policy,
}

fn plan(given: &Map<String, Value>) -> Result<Plan, String> {
    let mut settings = Settings::default();
    given.iter().try_for_each(|(key, value)| settings.read(Door::Server, key, value, ""))?;
    Plan::new(settings, &|_| Err("snapshot must be an object, and not a file's name".into()))
}

/// In JavaScript, each character of a header stands for one byte.
fn read_headers(json: &str) -> Result<HeaderMap, JsError> {
    let mut headers = HeaderMap::new();
    for (name, value) in serde_json::from_str::<Vec<(String, String)>>(json)? {
        let bytes: Vec<_> = value.chars().map(|letter| letter as u8).collect();
        headers.try_append(HeaderName::try_from(name)?, HeaderValue::from_bytes(&bytes)?)?;
    }
    Ok(headers)
}

fn write_headers(headers: &HeaderMap) -> Vec<(&str, String)> {
    let text = |value: &HeaderValue| value.as_bytes().iter().copied().map(char::from).collect();
    headers.iter().map(|(name, value)| (name.as_str(), text(value))).collect()
}

#[wasm_bindgen]
pub struct Server {
    site: Arc<Site>,
    crawlers: Arc<hedgerow_crawlers::Policy>,
    lines: Arc<Mutex<Vec<String>>>,
}

#[wasm_bindgen]
impl Server {
    /// `options` is the JSON of an [`Options`].
    #[wasm_bindgen(constructor)]
    pub fn new(options: &str, scripts: &Scripts) -> Result<Self, JsError> {
        // Through a `Value`, so that a message names no line of JSON that the user never wrote.
        let Options { settings, crawlers, policy } =
            serde_json::from_value(serde_json::from_str(options)?)?;
        let crawlers =
            hedgerow_crawlers::Policy::new(&crawlers).map_err(|problem| JsError::new(&problem))?;
        if crawlers.refuses_forgers() {
            return Err(JsError::new("refuseForgers needs lookups, which only the proxy makes"));
        }
        let crawlers = Arc::new(crawlers);
        let lines = Arc::<Mutex<Vec<_>>>::default();
        let log = lines.clone();
        let setup = Setup {
            policy,
            crawlers: crawlers.clone(),
            pkg: &|name| scripts.get(name),
            delivery: Delivery::Served,
            name: "",
            observer: Box::new(move |event| {
                if let (Event::Say(line), Ok(mut lines)) = (event, log.lock()) {
                    lines.push(line);
                }
            }),
        };
        let site = plan(&settings).and_then(|plan| Site::new(plan, setup));
        let site = site.map_err(|problem| JsError::new(&problem))?;
        Ok(Self { site: Arc::new(site), crawlers, lines })
    }

    /// What there is to log since the last call.
    pub fn lines(&self) -> Vec<String> {
        self.lines.lock().map(|mut lines| std::mem::take(&mut *lines)).unwrap_or_default()
    }

    pub fn route(
        &self,
        method: &str,
        origin: String,
        target: &str,
        headers: &str,
    ) -> Result<Trip, JsError> {
        let (mut request, ()) =
            Request::builder().method(method).uri(target).body(())?.into_parts();
        request.headers = read_headers(headers)?;
        let mut trip = Trip::default();
        if let Some(crawler) = self.site.identify(&request) {
            let path = request.uri.path();
            let refused = self.crawlers.refuses(crawler, Standing::Unchecked, path);
            let (name, operator, kind) = (&crawler.name, &crawler.operator, crawler.kind());
            let seen = json!({
                "name": name, "operator": operator, "kind": kind, "path": path, "refused": refused,
            });
            trip.crawler = Some(seen.to_string());
            if refused {
                return Ok(Trip { step: self.site.refusal().into(), ..trip });
            }
        }
        match self.site.route(&mut request, Visit { origin, ..Visit::default() }) {
            Route::Pass => {}
            Route::Own => trip.step = plain_answer(StatusCode::NOT_FOUND, "no such file").into(),
            Route::Answer(answer) => trip.step = answer.into(),
            Route::Forward(exchange) => trip.exchange = Some(exchange),
        }
        trip.request = request.headers;
        Ok(trip)
    }
}

/// One exchange. After each call, `head`, `body` and `is_last` say what to send.
#[wasm_bindgen]
#[derive(Default)]
pub struct Trip {
    crawler: Option<String>,
    request: HeaderMap,
    exchange: Option<Box<Exchange>>,
    transit: Option<Box<Transit>>,
    step: Step,
}

#[wasm_bindgen]
impl Trip {
    /// Who is asking, as JSON, unless it may be a person.
    pub fn crawler(&self) -> Option<String> {
        self.crawler.clone()
    }

    pub fn is_left_alone(&self) -> bool {
        self.exchange.is_none() && !self.step.is_last
    }

    /// The headers for the app.
    pub fn request(&self) -> String {
        json!(write_headers(&self.request)).to_string()
    }

    /// Says whether the app's body must come through here.
    pub fn respond(&mut self, status: u16, headers: &str) -> Result<bool, JsError> {
        let (mut head, ()) = Response::builder().status(status).body(())?.into_parts();
        head.headers = read_headers(headers)?;
        match self.exchange.take().ok_or(JsError::new("no request waits"))?.respond(head) {
            Reply::Pass(head) => self.step = Step { head: Some(head), ..Step::default() },
            Reply::Answer(answer) => self.step = answer.into(),
            Reply::Page(transit) => self.transit = Some(transit),
        }
        Ok(self.transit.is_some())
    }

    fn transit(&mut self) -> Result<&mut Transit, JsError> {
        self.transit.as_deref_mut().ok_or(JsError::new("no page is on its way"))
    }

    pub fn push(&mut self, chunk: Vec<u8>) -> Result<(), JsError> {
        self.step = self.transit()?.push(chunk.into())?;
        Ok(())
    }

    pub fn pause(&mut self) -> Result<(), JsError> {
        self.step = self.transit()?.pause()?;
        Ok(())
    }

    pub fn end(&mut self) -> Result<(), JsError> {
        self.step = self.transit()?.end()?;
        Ok(())
    }

    pub fn head(&self) -> Option<String> {
        let head = self.step.head.as_ref()?;
        Some(
            json!({"status": head.status.as_u16(), "headers": write_headers(&head.headers)})
                .to_string(),
        )
    }

    pub fn body(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.step.body).into()
    }

    pub fn is_last(&self) -> bool {
        self.step.is_last
    }
}

#[wasm_bindgen]
pub fn pause_milliseconds() -> u32 {
    hedgerow_exchange::PAUSE_MILLISECONDS as u32
}
