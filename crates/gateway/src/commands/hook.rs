//! `hedgerow-guard hook`. Whatever goes wrong, it exits with 2 and says why, which blocks the call.
//! In log-only mode it says why, and blocks nothing.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use hedgerow_hosts::hook::{self, Event, Options};
use hedgerow_hosts::{Host, settings};
use hedgerow_session::{Files, Start};

use crate::files;
use crate::hosted::HostedFlags;
use crate::shelter::Clues;

const MAX_EVENT: u64 = 64 << 20;
/// How much of the end of a transcript is searched for a call.
const MAX_TAIL: u64 = 2 << 20;
/// A host goes on when a hook times out, and Gemini CLI waits a minute.
const PATIENCE: Duration = Duration::from_secs(25);

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, ignore_case = true)]
    host: Host,
    /// The folder that the agent works in [default: its project]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    #[command(flatten)]
    flags: HookFlags,
}

#[derive(clap::Args)]
pub struct HookFlags {
    #[command(flatten)]
    pub hosted: HostedFlags,
    /// A call that the guard allows skips the agent's own question too. Codex cannot do this
    #[arg(long)]
    pub auto_approve: bool,
    /// Do not run the project's code in the sandbox. A script that the agent has written then asks
    #[arg(long)]
    pub no_sandbox: bool,
}

/// The project's root or, failing that, where the hook was started or the agent is.
fn workspace(host: Host, event: &Event) -> Result<PathBuf> {
    let named = host.root_variable().and_then(std::env::var_os).filter(|root| !root.is_empty());
    if let Some(root) = named.map(PathBuf::from).or(event.root.clone().map(PathBuf::from)) {
        return Ok(root);
    }
    let (here, home) = (std::env::current_dir()?, files::home()?);
    // Codex starts a hook in the project, and its `cwd` is wherever the agent chose to work.
    let is_project = |folder: &PathBuf| {
        home.starts_with(&here) || host != Host::Codex && !folder.starts_with(&here)
    };
    Ok(event.start.folder.clone().map(PathBuf::from).filter(is_project).unwrap_or(here))
}

/// Newer versions of Codex give a command's `workdir` as the event's `cwd`. Older ones give the
/// project, and have the rest in their transcript.
fn find_workdir(event: &mut Event) -> Result<()> {
    let here = std::env::current_dir()?;
    if event.start.folder.as_ref().is_some_and(|folder| here != Path::new(folder)) {
        event.start.is_unsure = false;
    } else if let Some(workdir) = recorded_workdir(event) {
        event.start = Start { folder: Some(files::real(&here.join(workdir))?), is_unsure: false };
    }
    Ok(())
}

fn recorded_workdir(event: &Event) -> Option<String> {
    let (transcript, call_id) = event.record.as_ref()?;
    hook::workdir_in(&files::tail(Path::new(transcript), MAX_TAIL)?, call_id)
}

/// Two hooks for one call would use up an approval, and then ask again.
fn has_own_hook(host: Host, workspace: &Path) -> Result<bool> {
    let text = |folder: &Path| std::fs::read(folder.join(host.settings_file())).unwrap_or_default();
    let has_hook = |folder| settings::has_hook(host, &files::text(&text(folder)));
    Ok(has_hook(workspace) || has_hook(&files::home()?))
}

fn fail(host: Host, only_logs: bool, why: &dyn std::fmt::Display) -> ! {
    let outcome = if only_logs { "is not logged" } else { "is blocked" };
    writeln!(std::io::stderr(), "hedgerow-guard: the call {outcome}, because {why}").ok();
    if let Some(answer) = hook::silence(host).filter(|_| only_logs) {
        writeln!(std::io::stdout(), "{answer}").ok();
    }
    std::process::exit(if only_logs { 0 } else { 2 })
}

async fn answer(Arguments { host, workspace: given, flags }: Arguments) -> Result<()> {
    std::thread::spawn(hedgerow_rules::load_tables);
    let mut input = Vec::new();
    std::io::stdin().take(MAX_EVENT).read_to_end(&mut input)?;
    ensure!(input.len() < MAX_EVENT as usize, "the event is over 64 MiB");
    let mut event = Event::read(host, &files::text(&input))?;
    let real = |folder: &str| files::real(Path::new(folder));
    event.start.folder = event.start.folder.as_deref().map(real).transpose()?;
    let workspace = given.map_or_else(|| workspace(host, &event), Ok)?;
    if event.host != host && has_own_hook(event.host, &workspace)? {
        hook::silence(event.host).inspect(|answer| println!("{answer}"));
        return Ok(());
    }
    if event.start.is_unsure {
        find_workdir(&mut event)?;
    }
    let conversation =
        flags.hosted.conversation(&workspace, event.key.clone(), Files::Learned).await?;
    let approve = flags.hosted.state.hint("approve")?;
    let options = Options { lifts_questions: flags.auto_approve, approve };
    let clues = Clues::of(&event);
    let shelter = || clues.shelter(&workspace, &flags);
    if let Some(answer) = hook::answer(event, &conversation, &options, shelter).await? {
        println!("{answer}");
    }
    conversation.session().close().await;
    Ok(())
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let (host, only_logs) = (arguments.host, arguments.flags.hosted.only_logs());
    std::panic::set_hook(Box::new(move |panic| {
        fail(host, only_logs, &format_args!("the guard failed: {panic}"))
    }));
    std::thread::spawn(move || {
        std::thread::sleep(PATIENCE);
        fail(host, only_logs, &"the check took too long")
    });
    match answer(arguments).await {
        Ok(()) => Ok(true),
        Err(error) => fail(host, only_logs, &format_args!("{error:#}")),
    }
}
