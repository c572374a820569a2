//! One request of an agent's: the model answers, and answers again if a call of its is denied.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderValue};
use eventsource_stream::{EventStreamError, Eventsource};
use futures_util::StreamExt;
use hedgerow_session::{Admission, Request, TaskKey, TaskName};
use hedgerow_wire::{Event, Progress, Wire};
use reqwest::Response;
use tokio::sync::mpsc::Sender;

use crate::advisor::UpstreamAdvisor;
use crate::error::GatewayError;
use crate::gateway::Gateway;
use crate::upstream;

const MORE_TRIES: usize = 3;
/// Holds the runtime's name for the task. It does not go on to the upstream.
const TASK_HEADER: &str = "x-hedgerow-task";

pub(crate) struct Turn<W> {
    gateway: Arc<Gateway>,
    wire: W,
    /// Those that go on to the upstream.
    headers: HeaderMap,
    admission: Admission,
}

/// The agent's runtime sets the headers and the first message, and the model can change neither.
fn task_key<W: Wire>(headers: &HeaderMap, name: Option<&HeaderValue>, words: &str) -> TaskKey {
    let header = |name: &&str| headers.get(*name).map(HeaderValue::as_bytes);
    let credentials: Vec<_> = W::CREDENTIAL_HEADERS.iter().map(header).collect();
    let name = name.map_or(TaskName::Words(words), |name| TaskName::Given(name.as_bytes()));
    TaskKey::new(&credentials, name)
}

impl<W: Wire> Turn<W> {
    /// Has the session admit the request, and makes it what the model may read.
    pub async fn begin(
        gateway: Arc<Gateway>,
        mut headers: HeaderMap,
        body: &[u8],
    ) -> Result<Self, GatewayError> {
        let mut wire = W::read_request(body)?;
        let task_name = headers.remove(TASK_HEADER);
        let model = gateway.advisor_model.as_deref().or(wire.model());
        let advisor = UpstreamAdvisor::new(&gateway.upstream, headers.clone(), model);
        let words = wire.user_words();
        let request = Request {
            task: task_key::<W>(&headers, task_name.as_ref(), &words),
            words,
            purpose: wire.purpose(),
            tools: Some(wire.tools()),
            advisor: Some(Box::new(advisor)),
        };
        let admission = gateway.session.admit(request).await?;
        if let Some(kept) = admission.kept_tools() {
            wire.keep_tools(kept);
        }
        admission.redact(wire.results()).await?;
        if let Some(words) = admission.brief().await? {
            wire.set_user_words(words);
        }
        Ok(Self { gateway, wire, headers, admission })
    }

    pub fn is_streamed(&self) -> bool {
        self.wire.is_streamed()
    }

    /// Goes only as far as the upstream's status, so that an error can still be answered as one.
    pub async fn forward(&self) -> Result<Response, GatewayError> {
        self.gateway.session.ensure_running().await?;
        self.gateway.upstream.post(W::PATH, self.headers.clone(), self.wire.write_request()).await
    }

    /// The body of the agent's reply, given the upstream's `first` response.
    pub async fn reply_whole(mut self, first: Response) -> Result<String, GatewayError> {
        let reply = self.run(first, None).await?;
        Ok(self.wire.write_reply(reply))
    }

    /// Sends the agent text as it comes, and calls once they are decided.
    pub async fn reply_in_events(mut self, first: Response, agent: &Sender<Event>) {
        let ending = match self.run(first, Some(agent)).await {
            Ok(reply) => self.wire.write_ending(reply),
            Err(error) => vec![W::error_event(error.body::<W>())],
        };
        send_all(agent, ending).await;
    }

    /// Gives a reply that holds no denied call.
    async fn run(
        &mut self,
        mut response: Response,
        agent: Option<&Sender<Event>>,
    ) -> Result<W::Reply, GatewayError> {
        let mut tries_left = MORE_TRIES;
        let reply = loop {
            let reply = match agent {
                Some(agent) => self.read_stream(response, agent).await?,
                None => self.wire.read_reply(&upstream::whole_body(response).await?)?,
            };
            let Some(denial) = self.admission.decide(W::calls(&reply)).await? else { break reply };
            if tries_left == 0 {
                break W::replace_reply(reply, denial.for_user());
            }
            tries_left -= 1;
            self.wire.add_denial(reply, denial.for_model());
            response = self.forward().await?;
        };
        // A stop may have begun while the model was answering.
        self.gateway.session.ensure_running().await?;
        Ok(reply)
    }

    async fn read_stream(
        &mut self,
        response: Response,
        agent: &Sender<Event>,
    ) -> Result<W::Reply, GatewayError> {
        let mut events = std::pin::pin!(upstream::pieces(response).eventsource());
        while let Some(event) = events.next().await {
            let data = match event {
                Ok(event) => event.data,
                Err(EventStreamError::Transport(error)) => return Err(error),
                Err(_) => return Err(GatewayError::bad_reply("it is not an event stream")),
            };
            match self.wire.read_event(&data)? {
                Progress::Pass(events) => send_all(agent, events).await,
                Progress::Ended => break,
            }
        }
        Ok(self.wire.end_stream()?)
    }
}

/// If the agent has gone, the route drops the whole turn.
async fn send_all(agent: &Sender<Event>, events: Vec<Event>) {
    for event in events {
        agent.send(event).await.ok();
    }
}
