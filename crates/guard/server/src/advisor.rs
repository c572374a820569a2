//! The model that a session consults: one at the upstream, asked as the agent asks it.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use hedgerow_session::Advisor;
use hedgerow_wire::{Reply, Wire};

use crate::error::GatewayError;
use crate::gateway::Gateway;
use crate::upstream::{Route, whole_body};

/// An agent is waiting on the answer.
const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) struct UpstreamAdvisor<W> {
    gateway: Arc<Gateway>,
    route: Route,
    model: Option<String>,
    format: PhantomData<W>,
}

impl<W: Wire> UpstreamAdvisor<W> {
    pub fn new(gateway: Arc<Gateway>, route: Route, agents_model: Option<&str>) -> Self {
        let model = gateway.advisor_model.as_deref().or(agents_model).map(String::from);
        Self { gateway, route, model, format: PhantomData }
    }

    async fn ask(&self, prompt: &str, facts: &str) -> Result<Reply, GatewayError> {
        let Gateway { upstream, memory, .. } = &*self.gateway;
        let request = W::consultation(self.model.as_deref(), prompt, facts);
        let mut wire = W::read_request(request.to_string().as_bytes(), memory)?;
        let response = match upstream.post(&self.route, &request).await {
            Err(error) if let Some(pause) = error.retry_pause() => {
                tokio::time::sleep(pause).await;
                upstream.post(&self.route, &request).await
            }
            other => other,
        };
        Ok(wire.read_reply(&whole_body(response?).await?)?)
    }
}

impl<W: Wire> Advisor for UpstreamAdvisor<W> {
    fn consult<'a>(
        &'a self,
        prompt: &'a str,
        facts: &'a str,
    ) -> BoxFuture<'a, Result<String, String>> {
        Box::pin(async move {
            match tokio::time::timeout(PATIENCE, self.ask(prompt, facts)).await {
                Err(_) => Err("the model did not answer in five minutes".into()),
                Ok(Err(error)) => Err(error.summary()),
                Ok(Ok(reply)) if reply.is_finished => Ok(reply.text),
                Ok(Ok(_)) => Err("the model's reply was cut short or refused".into()),
            }
        })
    }
}
