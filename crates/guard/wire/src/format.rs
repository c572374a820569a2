//! What the gateway needs of a wire format.

use hedgerow_rules::pin::Tool;
use hedgerow_session::{ToolCall, ToolResult};

use crate::error::Error;

/// A server-sent event, on its way to the agent.
#[derive(Debug, PartialEq)]
pub struct Event {
    /// For the formats that name their events.
    pub name: Option<String>,
    pub data: String,
}

impl Event {
    pub(crate) fn unnamed(data: impl ToString) -> Self {
        Self { name: None, data: data.to_string() }
    }
}

/// What came of one event from the upstream.
#[derive(Debug, PartialEq)]
pub enum Progress {
    /// These may go to the agent at once. They hold no part of a call.
    Pass(Vec<Event>),
    /// The upstream has said that its stream is over.
    Ended,
}

/// One request of an agent's in some format, and the model's tries at answering it.
///
/// The agent gets one reply, however many tries it takes. So a value keeps what must run on from
/// try to try: the conversation, the usage so far and, in a stream, the ids and positions that the
/// agent has been sent.
///
/// It is used in the order of its methods: read and amend the request, send it, read a reply whole
/// or event by event, and then either add a denial and send again, or write the reply out.
pub trait Wire: Sized + Send + Sync + 'static {
    /// The route, below the base URL, at the gateway and at the upstream alike.
    const PATH: &'static str;
    /// The headers that say whose agent it is, in lower case. Task ids depend on their order.
    const CREDENTIAL_HEADERS: &'static [&'static str];

    /// One whole try of the model's.
    type Reply: Send + Sync;

    /// Refuses whatever would let the upstream act, or answer, in a way that the guard cannot see.
    fn read_request(body: &[u8]) -> Result<Self, Error>;

    fn model(&self) -> Option<&str>;

    fn is_streamed(&self) -> bool;

    /// What the user said before the model first answered.
    fn user_words(&self) -> String;

    /// What the agent is for: its system prompt, or else the user's words.
    fn purpose(&self) -> String;

    /// Each with all that a model would read of it.
    fn tools(&self) -> Vec<Tool>;

    /// `kept` has a flag for each of [`Self::tools`]. What refers to a dropped tool goes too, since
    /// a provider would refuse it.
    fn keep_tools(&mut self, kept: &[bool]);

    /// Every tool result in the conversation.
    fn results(&mut self) -> Vec<ToolResult<'_>>;

    /// Puts `words` in the place of [`Self::user_words`]. Images and files stay.
    fn set_user_words(&mut self, words: String);

    /// The body to send to the upstream.
    fn write_request(&self) -> String;

    /// Reads a reply that is not streamed.
    fn read_reply(&mut self, body: &[u8]) -> Result<Self::Reply, Error>;

    /// Reads the data of one event of a streamed reply. Calls are held back until they are whole.
    fn read_event(&mut self, data: &str) -> Result<Progress, Error>;

    /// The reply that the events add up to. Fails if it was cut short.
    fn end_stream(&mut self) -> Result<Self::Reply, Error>;

    /// Every call that the agent's runtime would find in the reply.
    fn calls(reply: &Self::Reply) -> &[ToolCall];

    /// Adds the reply to the conversation, with one of `results` for each of its calls, so that the
    /// model can try again. The agent never sees any of this.
    fn add_denial(&mut self, reply: Self::Reply, results: Vec<String>);

    /// A reply that has no call, and says `text` in place of what the model said.
    fn replace_reply(reply: Self::Reply, text: String) -> Self::Reply;

    /// The body for an agent that did not ask for a stream. Its usage is that of all the tries.
    fn write_reply(self, reply: Self::Reply) -> String;

    /// The events that end the agent's stream: all that was held back, and the usage of all tries.
    fn write_ending(self, reply: Self::Reply) -> Vec<Event>;

    /// An error of the guard's own, in the shape that this format's clients show to their users.
    fn write_error(code: &str, message: &str) -> String;

    /// The event that breaks a stream off, given an error's body.
    fn error_event(body: String) -> Event;
}
