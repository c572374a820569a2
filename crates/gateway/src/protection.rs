//! What `init` ends with: what protects this project, and what does not.

use std::path::Path;

use anyhow::Result;
use hedgerow_hosts::Host;

use crate::commands::hook::HookFlags;
use crate::shelter;

const CHECKS: &str = "Each tool call is checked before it runs.";
const SANDBOX: &str = "The project's tests, builds and scripts run in the guard's sandbox. They \
                       cannot read your stores of credentials, write outside the project, its \
                       caches and scratch space, or reach other hosts than the policy allows.";
const NEW_SCRIPTS: &str = "A script that the agent has just written asks before it runs.";
const INSIDE: &str = "Code in the sandbox can read and change the project, its .env too, and use \
                      the servers on localhost.";
const APPROVED: &str = "A command that you approve or that your policy names, and any hook \
                        that git runs, can do anything that you can.";
const UNCONFINED: &str = "Tests, builds and code on a command line run unasked, and can do \
                          anything that you can.";

#[derive(Default)]
struct Summary {
    protects: Vec<String>,
    does_not: Vec<String>,
}

impl Summary {
    fn add_results(&mut self, host: Host) {
        let (protects, does_not) = match host {
            Host::Claude => ("a call's result", Some("The output of a call that fails")),
            Host::Codex | Host::Gemini => ("a call's result", None),
            Host::Cursor => ("an MCP tool's result", Some("What Cursor's own tools print")),
        };
        self.protects.push(format!("Secrets are redacted in {protects}."));
        self.does_not.extend(does_not.map(|what| format!("{what} cannot be redacted.")));
    }

    fn add_code(&mut self, host: Host, flags: &HookFlags, project: &Path) {
        if host == Host::Claude && shelter::claude_settings(project).has_sandbox() {
            self.protects
                .push("Claude Code's own sandbox is on, and holds the project's code.".into());
            return self
                .does_not
                .push("The guard's policy does not apply inside that sandbox.".into());
        }
        let obstacle = match host {
            _ if flags.no_sandbox => Some("you gave --no-sandbox".into()),
            Host::Cursor => Some("Cursor lets the hook change no command".into()),
            _ => shelter::probe(project).err().map(|error| error.to_string()),
        };
        let unless = match host {
            Host::Claude => "",
            _ => " If the agent's own sandbox is on, that holds the code instead.",
        };
        match obstacle {
            None => {
                self.protects.push(format!("{SANDBOX}{unless}"));
                self.does_not.push(INSIDE.into());
            }
            Some(why) => {
                self.protects.push(NEW_SCRIPTS.into());
                self.does_not
                    .push(format!("The guard's sandbox is off: {why}. {UNCONFINED}{unless}"));
            }
        }
    }
}

/// With `is_for_all` the hook is for every project, so an empty one stands for them.
pub fn summary(host: Host, flags: &HookFlags, is_for_all: bool) -> Result<String> {
    let empty = tempfile::tempdir()?;
    let project = if is_for_all { empty.path() } else { Path::new(".") };
    let mut summary = Summary { protects: vec![CHECKS.into()], ..Summary::default() };
    summary.add_results(host);
    if flags.hosted.policy.rules(project)?.runs_project_code() {
        summary.add_code(host, flags, project);
    } else {
        summary.protects.push("A command that runs code asks first.".into());
    }
    summary.does_not.push(APPROVED.into());
    let list = |lines: &[String]| lines.iter().map(|it| format!("- {it}\n")).collect::<String>();
    let (what, protects) =
        (if is_for_all { "your projects" } else { "this project" }, &summary.protects);
    Ok(format!(
        "\nWhat protects {what}:\n{}\nWhat does not:\n{}",
        list(protects),
        list(&summary.does_not)
    ))
}
