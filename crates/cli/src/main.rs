//! The `hedgerow` command. It reads arguments and prints; the work is in the library crates.
//!
//! Each subcommand has a module, which hands its crate what belongs to the process: files, the
//! environment, sockets, signals and the terminal. No decision about a notice, a page or a visit
//! may be made here, where the npm package and the libraries' tests could not reach it.

mod build;
mod demo;
mod doctor;
mod errands;
mod init;
mod lab;
mod logs;
mod proxy;
mod sample;
mod serve;
mod service;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Rewriting a page makes many small allocations, on every thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives AI agents a site's terms of use, and keeps its contacts from scrapers
#[derive(Parser)]
#[command(name = "hedgerow", version, after_help = "To start, run `hedgerow init`.")]
enum Command {
    /// Say how to protect a site, and write a first hedgerow.toml in this folder
    Init(init::Arguments),
    Build(hedgerow_build::Arguments),
    /// Protect a running site, as a reverse proxy in front of it
    Proxy(hedgerow_proxy::Arguments),
    /// Check a live page, and show what an agent reads there. Needs Chromium or Chrome
    Doctor(doctor::Arguments),
    /// Count the crawlers in a server's access logs
    Logs(logs::Arguments),
    /// Run the collector. The admin token comes from HEDGEROW_ADMIN_TOKEN
    Serve(serve::Arguments),
    /// Measure notices against a real model
    Eval(lab::Eval),
    /// Have a model write better notices, and save them as a snapshot
    Train(lab::Train),
    /// Serve the demo site and a collector, on loopback
    Demo(demo::Arguments),
    /// Print the script that completes this command in a shell
    Completions {
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a folder
    #[command(hide = true)]
    Manual {
        folder: std::path::PathBuf,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Build(arguments) => build::run(arguments),
        Command::Demo(arguments) => demo::run(arguments).await,
        Command::Doctor(arguments) => doctor::run(arguments).await,
        Command::Init(arguments) => init::run(arguments).await,
        Command::Eval(arguments) => lab::eval(arguments).await,
        Command::Train(arguments) => lab::train(arguments).await,
        Command::Logs(arguments) => logs::run(arguments).await,
        Command::Proxy(arguments) => proxy::run(arguments).await,
        Command::Serve(arguments) => serve::run(arguments).await,
        Command::Completions { shell } => {
            clap_complete::generate(
                shell,
                &mut Command::command(),
                "hedgerow",
                &mut std::io::stdout(),
            );
            Ok(())
        }
        Command::Manual { folder } => {
            clap_mangen::generate_to(Command::command(), folder).map_err(Into::into)
        }
    };
    outcome.map_or_else(
        |error| {
            eprintln!("hedgerow: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
