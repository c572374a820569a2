//! What both directions of the connection share, and putting a question to the client's user.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use hedgerow_session::{Conversation, Error, Extent, Question};
use serde_json::json;
use tokio::task::JoinHandle;

use super::peer::Peer;

pub struct Options {
    /// Rules know the server's tools as `mcp__NAME__TOOL`.
    pub name: String,
    /// What the server's pins are stored under.
    pub identity: String,
    /// The command that answers a held question, less the question's id.
    pub approve: String,
}

/// What is known of the server's tools.
#[derive(Default)]
pub struct Catalogue {
    /// The server has no pins, and its first list is not yet whole.
    pub is_first: bool,
    pub trusted: HashSet<String>,
    /// By the names of tools, the questions that withhold them.
    pub withheld: HashMap<String, Question>,
    /// The ids of the questions that the user has been told of.
    pub told: HashSet<String>,
}

pub struct Relay {
    pub conversation: Conversation,
    pub options: Options,
    pub client: Peer,
    pub server: Peer,
    pub catalogue: tokio::sync::Mutex<Catalogue>,
    /// The server has said that its tools have changed.
    pub is_stale: AtomicBool,
    pub can_elicit: AtomicBool,
    /// The client's requests that are not answered yet, by the JSON of their ids.
    pub open: Mutex<HashMap<String, JoinHandle<()>>>,
}

impl Relay {
    pub async fn new(
        conversation: Conversation,
        options: Options,
        client: Peer,
        server: Peer,
    ) -> Result<Self, Error> {
        let is_first = !conversation.has_pins(&options.identity).await?;
        let catalogue = Catalogue { is_first, ..Catalogue::default() }.into();
        let (is_stale, can_elicit, open) = Default::default();
        Ok(Self { conversation, options, client, server, catalogue, is_stale, can_elicit, open })
    }

    /// Puts a held question through the client. Nothing, if the client cannot or does not ask it.
    pub async fn elicit(&self, question: &Question) -> Result<Option<bool>, Error> {
        if !self.can_elicit.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let Question { id, title, reasons, detail, widens, rules, .. } = question;
        let message = format!("Hedgerow's guard: {title}\n{}\n{detail}", reasons.join("\n"));
        let wider =
            [("task", widens), ("project", rules)].into_iter().filter(|(_, all)| !all.is_empty());
        let extents: Vec<_> =
            ["call"].into_iter().chain(wider.clone().map(|(name, _)| name)).collect();
        let effects: Vec<_> =
            wider.map(|(name, all)| format!("{name}: {}", all.join("; "))).collect();
        let field = json!({
            "type": "string", "title": "Approve for this", "description": effects.join("\n"),
            "enum": extents, "default": "call",
        });
        let schema = json!({"type": "object", "properties": {"for": field}});
        let params = json!({"message": message, "requestedSchema": schema});
        let answer = self.client.ask("elicitation/create", params).await["result"].clone();
        let extent = match answer["action"].as_str() {
            Some("accept") => Some(
                serde_json::from_value(answer["content"]["for"].clone()).unwrap_or(Extent::Call),
            ),
            Some("decline") => None,
            _ => return Ok(None),
        };
        self.conversation.session().answer(id, extent).await?;
        Ok(Some(extent.is_some()))
    }
}
