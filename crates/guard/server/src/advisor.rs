//! The model that a session consults: one at the upstream, asked with the agent's own key.

use axum::http::HeaderMap;
use futures_util::future::BoxFuture;
use hedgerow_llm_client::Endpoint;
use hedgerow_session::Advisor;
use hedgerow_wire::{ChatCompletions, Wire};

use crate::upstream::Upstream;

/// It speaks Chat Completions, the one format that `hedgerow_llm_client` reads.
pub(crate) struct UpstreamAdvisor {
    endpoint: Endpoint,
    model: Option<String>,
}

impl UpstreamAdvisor {
    pub fn new(upstream: &Upstream, headers: HeaderMap, model: Option<&str>) -> Self {
        let endpoint = upstream.endpoint(ChatCompletions::PATH, headers);
        Self { endpoint, model: model.map(String::from) }
    }
}

impl Advisor for UpstreamAdvisor {
    fn consult<'a>(
        &'a self,
        prompt: &'a str,
        facts: &'a str,
    ) -> BoxFuture<'a, Result<String, String>> {
        Box::pin(async move {
            let request = ChatCompletions::consultation(self.model.as_deref(), prompt, facts);
            match self.endpoint.complete(&request, || Ok(())).await {
                Err(error) => Err(error.message),
                Ok(reply) if reply.cut_short => Err("the model's reply was cut short".into()),
                Ok(reply) if reply.refused => Err("the model refused".into()),
                Ok(reply) => Ok(reply.text),
            }
        })
    }
}
