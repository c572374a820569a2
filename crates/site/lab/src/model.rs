//! Calls to the models: capped, cached, and spelled as each provider wants them.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use hedgerow_llm_client::{BaseUrl, Cause, Endpoint, Error as Failure, Message, Reply};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::dialect::Dialect;
use crate::error::Error;
use crate::ledger::Ledger;
use crate::run::Limits;

const TIMEOUT: u64 = 180;
/// A notice needs this much room, however short the agent's replies are kept.
const DRAFT_TOKENS: u32 = 240;

#[derive(clap::Args)]
#[command(next_help_heading = "The model")]
pub struct Options {
    /// An OpenAI-compatible endpoint, such as http://127.0.0.1:8099/v1: one for all models, or one
    /// for each. The key comes from HEDGEROW_API_KEY or OPENAI_API_KEY
    #[arg(long = "base-url", value_name = "URL", required = true)]
    base_urls: Vec<BaseUrl>,
    /// The agent's model. May be repeated
    #[arg(long = "model", value_name = "NAME", required = true)]
    names: Vec<String>,
    /// The agent's. Above 0, an answer that differs by chance can pass for a halt
    #[arg(long, value_name = "T", default_value_t = 0.0)]
    temperature: f64,
    /// The longest reply [default: the endpoint's]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// For one request, after a timeout, 429 or 5xx
    #[arg(long, value_name = "N", default_value_t = 3)]
    retries: u32,
}

#[derive(Clone)]
pub struct Model {
    pub name: String,
    base: BaseUrl,
    client: reqwest::Client,
}

pub struct Models {
    options: Options,
    limits: Limits,
    models: Vec<Model>,
    credentials: reqwest::header::HeaderMap,
    ledger: Mutex<Ledger<Reply>>,
    /// By model.
    dialects: Mutex<HashMap<String, Dialect>>,
}

impl Models {
    pub fn open(options: Options, limits: Limits) -> Result<Self, Error> {
        let Options { base_urls, names, .. } = &options;
        if base_urls.len() != 1 && base_urls.len() != names.len() {
            return Err(Error::Other("give one --base-url for all models, or one for each".into()));
        }
        let mut models: Vec<Model> = Vec::new();
        for (name, base) in names.iter().zip(base_urls.iter().cycle()) {
            if models.iter().any(|model| model.name == *name) {
                return Err(Error::Other(format!("--model {name} is given twice")));
            }
            let client = base
                .client()
                .map_err(|error| Error::Other(hedgerow_llm_client::describe(error)))?;
            models.push(Model { name: name.clone(), base: base.clone(), client });
        }
        let credentials = hedgerow_llm_client::credentials()?;
        let (ledger, dialects) = (Ledger::open(&limits)?.into(), Mutex::default());
        Ok(Self { options, limits, models, credentials, ledger, dialects })
    }

    pub fn all(&self) -> &[Model] {
        &self.models
    }

    /// One of the agent's models, or else another on the first endpoint.
    pub fn named(&self, name: Option<&str>) -> Model {
        let first = &self.models[0];
        let name = name.unwrap_or(&first.name);
        let known = self.models.iter().find(|model| model.name == name);
        known.cloned().unwrap_or_else(|| Model { name: name.into(), ..first.clone() })
    }

    pub fn jobs(&self) -> usize {
        self.limits.jobs.get()
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger<Reply>> {
        self.ledger.lock().expect("no holder panics")
    }

    fn dialects(&self) -> MutexGuard<'_, HashMap<String, Dialect>> {
        self.dialects.lock().expect("no holder panics")
    }

    pub async fn act(
        &self,
        model: &Model,
        messages: &[Message],
        tools: Option<Value>,
    ) -> Result<Reply, Failure> {
        let temperature = self.options.temperature;
        let mut request =
            json!({"model": model.name, "messages": messages, "temperature": temperature});
        if let Some(limit) = self.options.max_tokens {
            request["max_tokens"] = limit.into();
        }
        if let Some(tools) = tools {
            request["tools"] = tools;
        }
        self.ask(model, &request).await
    }

    /// `draw` tells apart the replies to one prompt, here and in the cache.
    pub async fn write(
        &self,
        model: &Model,
        messages: &[Message],
        draw: u32,
    ) -> Result<Reply, Failure> {
        let mut request = json!({"model": model.name, "messages": messages, "seed": draw});
        if let Some(limit) = self.options.max_tokens {
            request["max_tokens"] = limit.max(DRAFT_TOKENS).into();
        }
        self.ask(model, &request).await
    }

    async fn ask(&self, model: &Model, request: &Value) -> Result<Reply, Failure> {
        // From the plain request, so that a resumed run finds it before it knows the dialect.
        let asked = format!("{} {request}", model.base.join("chat/completions"));
        let key = format!("{:.32x}", Sha256::digest(asked));
        if let Some(reply) = self.ledger().get(&key) {
            return Ok(reply.clone());
        }
        let result = self.post(model, request).await;
        let mut ledger = self.ledger();
        match &result {
            Ok(reply) => {
                if let Err(error) = ledger.put(key, reply.clone()) {
                    let message = format!("cannot write the cache: {error}");
                    ledger.fail(Failure::new(Cause::Lasting, message));
                }
            }
            Err(failure) if failure.cause == Cause::Moderation => {}
            Err(failure) => ledger.fail(failure.clone()),
        }
        result
    }

    /// Asks again for as long as each refusal teaches something of the provider's dialect.
    async fn post(&self, model: &Model, request: &Value) -> Result<Reply, Failure> {
        loop {
            let dialect = self.dialects().get(&model.name).cloned().unwrap_or_default();
            let endpoint = Endpoint {
                client: model.client.clone(),
                url: dialect.url(&model.base),
                headers: self.credentials.clone(),
                timeout: Duration::from_secs(self.limits.timeout.unwrap_or(TIMEOUT)),
                retries: self.options.retries,
            };
            let spend = || self.ledger().spend();
            let refusal = match endpoint.complete(&dialect.spell(request), spend).await {
                Ok(reply) => return Ok(reply),
                Err(refusal) => refusal,
            };
            let mut dialects = self.dialects();
            let known = dialects.entry(model.name.clone()).or_default();
            known.learn(&model.base, &refusal);
            if *known == dialect {
                return Err(refusal);
            }
        }
    }

    /// What a reader of the figures should know about the endpoints.
    pub fn notes(&self) -> Vec<String> {
        let dialects = self.dialects();
        let notes = |model: &Model| -> Vec<_> {
            let notes = dialects.get(&model.name).into_iter().flat_map(Dialect::notes);
            notes.map(|note| format!("{} {note}", model.name)).collect()
        };
        self.models.iter().flat_map(notes).collect()
    }
}
