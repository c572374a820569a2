//! `hedgerow-guard`: the guard's decisions as a command, and as a gateway in front of a model.
//!
//! This crate reads arguments, the environment and the terminal, hands them to the crates in
//! `crates/guard`, and prints what comes back. It must not decide a call, serve a request or hold
//! any SQL. Commands exit with 0 if all is well, 1 if a check fails, and 2 on an error.

mod commands;
mod files;
mod lines;
mod screen;
mod state;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::{audit, check, inspect, panic, pins, redact, serve, tools};
use crate::state::State;

/// Checks an agent's tool calls, so that injected text cannot turn the agent on its user.
#[derive(Parser)]
#[command(name = "hedgerow-guard", version)]
enum Command {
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
    /// Block every request to the gateway, until `resume`
    Panic(State),
    /// Lift a panic stop
    Resume(State),
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(arguments) => check::run(arguments),
        Command::Redact => redact::run(),
        Command::Tools(arguments) => tools::run(arguments).await,
        Command::Pins(arguments) => pins::run(arguments).await,
        Command::Inspect(arguments) => inspect::run(arguments).await,
        Command::Serve(arguments) => serve::run(arguments).await,
        Command::Audit(arguments) => audit::run(arguments).await,
        Command::Panic(state) => panic::stop(state).await,
        Command::Resume(state) => panic::resume(state).await,
    };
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
