//! `hedgerow-guard`: the guard's decisions as a command, and as a gateway in front of a model.
//!
//! The gateway owns what `hedgerow_rules` may not touch: the network, the queue of questions and the database.

mod audit;
mod cli;
mod completion;
mod console;
mod consult;
mod filter;
mod gateway;
mod layers;
mod page;
mod proxy;
mod queue;
mod recall;
mod refusal;
mod store;
mod task;
mod terminal;
mod turn;

use std::process::ExitCode;

use clap::Parser;

/// Checks an agent's tool calls, so that injected text cannot turn the agent on its user.
#[derive(Parser)]
#[command(name = "hedgerow-guard", version)]
enum Command {
    /// Read calls as JSON Lines, and write one verdict a line. The workspace is the current folder
    Check(cli::check::Arguments),
    /// Copy standard input to standard output, with tokens in place of secrets
    Redact,
    /// Read agents' tool sets as JSON Lines, and name the tools that look planted
    Tools(cli::tools::Arguments),
    /// Review a skill before its first use
    Inspect(cli::inspect::Arguments),
    /// Run the gateway. Point the agent's base URL at it
    Serve(cli::serve::Arguments),
    /// Print the tools that you have approved, or forget one
    Pins(cli::pins::Arguments),
    /// Query, export or verify the audit log
    Audit(cli::audit::Arguments),
    /// Block every request to the gateway, until `resume`
    Panic(cli::State),
    /// Lift a panic stop
    Resume(cli::State),
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(arguments) => cli::check::run(arguments),
        Command::Redact => cli::redact::run(),
        Command::Tools(arguments) => cli::tools::run(arguments).await,
        Command::Pins(arguments) => cli::pins::run(arguments).await,
        Command::Inspect(arguments) => cli::inspect::run(arguments).await,
        Command::Serve(arguments) => cli::serve::run(arguments).await,
        Command::Audit(arguments) => cli::audit::run(arguments).await,
        Command::Panic(state) => cli::stop(state, true).await,
        Command::Resume(state) => cli::stop(state, false).await,
    };
    match outcome {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            if error
                .downcast_ref::<std::io::Error>()
                .is_none_or(|it| it.kind() != std::io::ErrorKind::BrokenPipe)
            {
                eprintln!("hedgerow-guard: {error:#}");
            }
            ExitCode::from(2)
        }
    }
}
