//! `hedgerow-guard`: the guard's decisions as a command, and as a gateway in front of a model.
//!
//! This crate reads arguments, the environment and the terminal, hands them to the crates in
//! `crates/guard`, and prints what comes back. It must not decide a call, serve a request or hold
//! any SQL. Commands exit with 0 if all is well, 1 if a check fails, and 2 on an error.

mod commands;
mod files;
mod hosted;
mod lines;
mod mode;
mod policy;
mod protection;
mod screen;
mod shelter;
mod state;
mod terminal;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tokio::runtime::Builder;

use crate::commands::{
    approve, audit, check, hook, init, inspect, mcp, panic, pins, redact, rules, sandbox, serve,
    suggest, tools,
};
use crate::state::State;

/// Checks an agent's tool calls, so that injected text cannot turn the agent on its user.
#[derive(Parser)]
#[command(name = "hedgerow-guard", version)]
enum Command {
    /// Put the guard into the settings of Claude Code, Codex, Gemini CLI or Cursor
    Init(init::Arguments),
    /// Answer one hook event from such an agent, on standard input
    Hook(hook::Arguments),
    /// Stand in front of an MCP server
    Mcp(mcp::Arguments),
    /// Run a command under the policy, enforced by the kernel. It needs Linux and bubblewrap
    Sandbox(sandbox::Arguments),
    #[command(name = hedgerow_sandbox::INIT_COMMAND, hide = true)]
    SandboxInit {
        #[arg(last = true)]
        command: Vec<std::ffi::OsString>,
    },
    /// Answer a question that a hook or the MCP proxy has left
    Approve(approve::Arguments),
    /// Print the rules that your answers have added, or remove one
    Rules(rules::Arguments),
    /// Propose a policy from the audit log. The workspace is the current folder
    Suggest(suggest::Arguments),
    /// Print a preset, which is a policy
    Preset {
        #[arg(value_parser = policy::preset_names(), default_value = "coding")]
        name: String,
    },
    /// Read calls as JSON Lines, and write one verdict a line. The workspace is the current folder
    Check(check::Arguments),
    /// Copy standard input to standard output, with tokens in place of secrets
    Redact,
    /// Read agents' tool sets as JSON Lines, and name the tools that look planted
    Tools(tools::Arguments),
    /// Review a skill before its first use
    Inspect(inspect::Arguments),
    /// Run the gateway. Point the agent's base URL at it
    Serve(serve::Arguments),
    /// Print the tools that you have approved, or forget one
    Pins(pins::Arguments),
    /// Query, export or verify the audit log
    Audit(audit::Arguments),
    /// Block every call and every request to a model, until `resume`
    Panic(State),
    /// Lift a panic stop
    Resume(State),
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    #[command(hide = true)]
    Manual { folder: std::path::PathBuf },
}

async fn run(command: Command) -> anyhow::Result<bool> {
    match command {
        Command::Completions { shell } => {
            clap_complete::generate(
                shell,
                &mut Command::command(),
                "hedgerow-guard",
                &mut std::io::stdout(),
            );
            Ok(true)
        }
        Command::Manual { folder } => {
            Ok(clap_mangen::generate_to(Command::command(), folder).map(|()| true)?)
        }
        Command::Init(arguments) => init::run(arguments),
        Command::Hook(arguments) => hook::run(arguments).await,
        Command::Mcp(arguments) => mcp::run(arguments).await,
        Command::Sandbox(arguments) => sandbox::run(arguments),
        Command::SandboxInit { command } => hedgerow_sandbox::init(command).map(|()| true),
        Command::Approve(arguments) => approve::run(arguments).await,
        Command::Rules(arguments) => rules::run(arguments).await,
        Command::Suggest(arguments) => suggest::run(arguments).await,
        Command::Preset { name } => {
            Ok(std::io::stdout().write_all(policy::preset(&name).as_bytes()).map(|()| true)?)
        }
        Command::Check(arguments) => check::run(arguments),
        Command::Redact => redact::run(),
        Command::Tools(arguments) => tools::run(arguments).await,
        Command::Pins(arguments) => pins::run(arguments).await,
        Command::Inspect(arguments) => inspect::run(arguments).await,
        Command::Serve(arguments) => serve::run(arguments).await,
        Command::Audit(arguments) => audit::run(arguments).await,
        Command::Panic(state) => panic::stop(state).await,
        Command::Resume(state) => panic::resume(state).await,
    }
}

fn main() -> ExitCode {
    let command = Command::parse();
    let mut builder = match command {
        Command::Serve(_) => Builder::new_multi_thread(),
        _ => Builder::new_current_thread(),
    };
    let outcome = builder.enable_all().build().map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(command));
        // A read of standard input cannot be cancelled.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            // A reader such as `head` has had enough, which is not worth a message.
            let kind = error.downcast_ref().map(std::io::Error::kind);
            if kind != Some(ErrorKind::BrokenPipe) {
                eprintln!("hedgerow-guard: {error:#}");
            }
            ExitCode::from(2)
        }
    }
}
