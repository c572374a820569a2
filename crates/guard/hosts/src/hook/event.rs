//! What a host sends to a hook.

use anyhow::{Context, Result, bail, ensure};
use hedgerow_session::{TaskKey, TaskName, ToolCall};
use serde_json::{Value, json};

use crate::Host;

pub(super) enum Moment {
    /// The user has typed this.
    Prompt(String),
    Before(ToolCall),
    After(ToolCall, Value),
    /// One that the guard has no use for, such as the start of a session.
    Other,
}

pub struct Event {
    pub(super) host: Host,
    pub(super) moment: Moment,
    pub key: TaskKey,
    /// Where the call's relative paths start.
    pub folder: Option<String>,
    /// The project's root, if the event names it.
    pub root: Option<String>,
}

/// Cursor gives some objects as the text of their JSON.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(json) => json.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// An MCP server's tool gets Claude Code's spelling, so that it cannot pass for one of the host's.
fn call_in(event: &Value, name: &str) -> Result<ToolCall> {
    let only = |tool, key: &str| {
        let value = event[key].as_str().with_context(|| format!("the event has no `{key}`"))?;
        Ok(ToolCall::new("", tool, json!({key: value}).to_string()))
    };
    let tool = match name {
        "beforeShellExecution" => return only("Shell", "command"),
        "beforeReadFile" => return only("Read", "file_path"),
        _ => event["tool_name"].as_str().context("the event has no `tool_name`")?,
    };
    let context = &event["mcp_context"];
    let tool = match context["server_name"].as_str().zip(context["tool_name"].as_str()) {
        Some((server, tool)) => format!("mcp__{server}__{tool}"),
        None if name == "beforeMCPExecution" || tool.starts_with("MCP:") => {
            format!("mcp__server__{}", tool.trim_start_matches("MCP:"))
        }
        None => tool.into(),
    };
    Ok(ToolCall::new("", &tool, text_of(&event["tool_input"])))
}

impl Event {
    pub fn read(host: Host, json: &str) -> Result<Self> {
        let event: Value = serde_json::from_str(json).context("the event is not JSON")?;
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(String::from);
        let name = event["hook_event_name"].as_str().context("the event has no name")?;
        let moment = match host.events().iter().position(|known| *known == name) {
            // What one agent writes to another comes as a prompt too.
            Some(0) if !event["agent_id"].is_null() => Moment::Other,
            Some(0) => Moment::Prompt(text(&event["prompt"]).unwrap_or_default()),
            Some(2) => {
                let result = event.get("tool_response").unwrap_or(&event["tool_output"]);
                Moment::After(call_in(&event, name)?, result.clone())
            }
            Some(_) => Moment::Before(call_in(&event, name)?),
            None if is_before(name) => bail!("{} sends no {name}; check --host", host.into_str()),
            None => Moment::Other,
        };
        let id = text(&event["conversation_id"]).or(text(&event["session_id"]));
        ensure!(id.is_some() || !matches!(moment, Moment::Prompt(_)), "the event has no session");
        // A call of no conversation shares its approvals with nothing.
        let id = id.map_or_else(|| getrandom::u64().map(|random| random.to_string()), Ok)?;
        let key = TaskKey::new(&[Some(host.into_str().as_bytes())], TaskName::Given(id.as_bytes()));
        let (folder, root) = (text(&event["cwd"]), text(&event["workspace_roots"][0]));
        Ok(Self { host, moment, key, folder, root })
    }
}

/// Silence at another host's event for a call would let that call through.
fn is_before(name: &str) -> bool {
    [Host::Claude, Host::Gemini, Host::Cursor].into_iter().any(|host| {
        let events = host.events();
        [&events[1]].into_iter().chain(&events[3..]).any(|known| known.eq_ignore_ascii_case(name))
    })
}

/// A call of a shell, as the host would announce it.
pub fn sample(host: Host, command: &str) -> String {
    let tool = match host {
        Host::Claude | Host::Codex => "Bash",
        Host::Gemini => "run_shell_command",
        Host::Cursor => "Shell",
    };
    let (name, input) = (host.events()[1], json!({"command": command}));
    json!({"session_id": "init", "hook_event_name": name, "tool_name": tool, "tool_input": input})
        .to_string()
}
