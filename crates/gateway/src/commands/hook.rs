//! `hedgerow-guard hook`. Whatever goes wrong, it exits with 2 and says why, which blocks the call.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use hedgerow_hosts::Host;
use hedgerow_hosts::hook::{self, Event, Options};

use crate::files;
use crate::hosted::HostedFlags;

const MAX_EVENT: u64 = 64 << 20;
/// A host goes on when a hook times out, and Gemini CLI waits a minute.
const PATIENCE: Duration = Duration::from_secs(25);

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, ignore_case = true)]
    host: Host,
    /// The folder that the agent works in [default: the host's project]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    #[command(flatten)]
    flags: HookFlags,
}

#[derive(clap::Args)]
pub struct HookFlags {
    #[command(flatten)]
    pub hosted: HostedFlags,
    /// A call that the guard allows skips the host's own question too. Codex cannot do this
    #[arg(long)]
    pub auto_approve: bool,
}

/// The project's root or, failing that, where the hook was started or the agent is.
fn workspace(host: Host, event: &Event) -> Result<PathBuf> {
    let named = host.root_variable().and_then(std::env::var_os).filter(|root| !root.is_empty());
    if let Some(root) = named.map(PathBuf::from).or(event.root.clone().map(PathBuf::from)) {
        return Ok(root);
    }
    let (here, home) = (std::env::current_dir()?, files::home()?);
    let is_below = |folder: &PathBuf| folder.starts_with(&here) && !home.starts_with(&here);
    let elsewhere = event.folder.clone().map(PathBuf::from).filter(|folder| !is_below(folder));
    Ok(elsewhere.unwrap_or(here))
}

fn block(why: &dyn std::fmt::Display) -> ! {
    writeln!(std::io::stderr(), "hedgerow-guard: the call is blocked, because {why}").ok();
    std::process::exit(2)
}

pub async fn run(Arguments { host, workspace: given, flags }: Arguments) -> Result<bool> {
    std::panic::set_hook(Box::new(|panic| block(&format_args!("the guard failed: {panic}"))));
    std::thread::spawn(|| {
        std::thread::sleep(PATIENCE);
        block(&"the check took too long")
    });
    let mut input = Vec::new();
    std::io::stdin().take(MAX_EVENT).read_to_end(&mut input)?;
    ensure!(input.len() < MAX_EVENT as usize, "the event is over 64 MiB");
    let mut event = Event::read(host, &files::text(&input))?;
    event.folder = event.folder.map(|folder| files::real(Path::new(&folder))).transpose()?;
    let workspace = given.map_or_else(|| workspace(host, &event), Ok)?;
    let conversation = flags.hosted.conversation(&workspace, event.key.clone()).await?;
    let approve = flags.hosted.state.hint("approve")?;
    let options = Options { lifts_questions: flags.auto_approve, approve };
    if let Some(answer) = hook::answer(event, &conversation, &options).await? {
        println!("{answer}");
    }
    conversation.session().close().await;
    Ok(true)
}
