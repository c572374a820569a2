//! One event of a host's, and the answer in that host's terms.
//!
//! Every host blocks a call whose hook exits with 2 and gives a reason on standard error, and goes
//! on after most other failures. So the caller must end that way on any error.

mod event;

use hedgerow_session::{Conversation, Error, Question, Ruling};
use hedgerow_wire::words;
use serde_json::{Value, json};

use self::event::Moment;
pub use self::event::{Event, sample};
use crate::{Host, awaiting};

pub struct Options {
    /// An allowed call skips the host's own question too.
    pub lifts_questions: bool,
    /// The command that answers a held question, less the question's id.
    pub approve: String,
}

/// What goes to standard output, if anything.
pub async fn answer(
    event: Event,
    conversation: &Conversation,
    options: &Options,
) -> Result<Option<Value>, Error> {
    let Event { host, moment, folder, .. } = event;
    let answer = match moment {
        Moment::Prompt(prompt) => {
            conversation.hear(&words::typed_pieces(&prompt).join("\n")).await?;
            (host == Host::Cursor).then(|| json!({"continue": true}))
        }
        Moment::Before(call) => match conversation.check(&call, folder).await {
            Ok(Ruling::Allow) => (options.lifts_questions && host != Host::Codex)
                .then(|| verdict(host, "allow", "Hedgerow's guard allows this.")),
            Ok(Ruling::Ask(question)) if host.can_ask() => {
                Some(verdict(host, "ask", &for_user(&question)))
            }
            Ok(Ruling::Ask(question)) => {
                Some(verdict(host, "deny", &awaiting(&question, &options.approve)))
            }
            Ok(Ruling::Deny(denial)) => Some(verdict(host, "deny", &denial.for_model().concat())),
            Err(Error::Stopped) => {
                Some(verdict(host, "deny", "The user has stopped all calls. Do nothing more."))
            }
            Err(error) => return Err(error),
        },
        Moment::After(call, mut result) => {
            let is_changed = conversation.redact(&call.name, &mut result).await?;
            if host.can_ask() {
                conversation.ran(&call).await?;
            }
            is_changed.then(|| replacement(host, result))
        }
        Moment::Other => None,
    };
    // With `failClosed`, Cursor takes silence for a failure.
    Ok(answer.or((host == Host::Cursor).then(|| json!({}))))
}

fn for_user(Question { reasons, widens, id, rules, .. }: &Question) -> String {
    let mut text = format!("Hedgerow's guard: {}", reasons.join(" "));
    if !widens.is_empty() {
        text += "\nA yes holds for this conversation.";
    }
    if !rules.is_empty() {
        text += &format!(" For good: hedgerow-guard approve {id} --for project");
    }
    text
}

fn verdict(host: Host, verdict: &str, reason: &str) -> Value {
    match host {
        Host::Claude | Host::Codex => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": verdict,
            "permissionDecisionReason": reason,
        }}),
        // Its dialog shows the last of these.
        Host::Gemini if verdict == "ask" => {
            json!({"decision": verdict, "reason": reason, "systemMessage": reason})
        }
        Host::Gemini => json!({"decision": verdict, "reason": reason}),
        Host::Cursor => {
            json!({"permission": verdict, "user_message": reason, "agent_message": reason})
        }
    }
}

/// Codex and Gemini CLI can only put a reason in a result's place. Cursor heeds this for MCP alone.
fn replacement(host: Host, result: Value) -> Value {
    let as_reason = |result: &Value| {
        let text = result.as_str().map_or_else(|| result.to_string(), Into::into);
        format!("The call ran. This is its result, with secrets redacted:\n{text}")
    };
    match host {
        Host::Claude => json!({"hookSpecificOutput": {
            "hookEventName": "PostToolUse", "updatedToolOutput": result,
        }}),
        Host::Codex => json!({"decision": "block", "reason": as_reason(&result)}),
        Host::Gemini => {
            let reason = as_reason(result.get("llmContent").unwrap_or(&result));
            json!({"decision": "deny", "reason": reason})
        }
        Host::Cursor => {
            let parsed = result.as_str().and_then(|json| serde_json::from_str(json).ok());
            json!({"updated_mcp_tool_output": parsed.unwrap_or(result)})
        }
    }
}

/// Whether a hook's output stops its call.
pub fn is_denial(host: Host, output: &str) -> bool {
    let answer: Value = serde_json::from_str(output).unwrap_or_default();
    match host {
        Host::Claude | Host::Codex => answer["hookSpecificOutput"]["permissionDecision"] == "deny",
        Host::Gemini => answer["decision"] == "deny",
        Host::Cursor => answer["permission"] == "deny",
    }
}
