//! `hedgerow-guard init`.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use hedgerow_hosts::{Host, hook, settings};
use similar::TextDiff;

use super::hook::HookFlags;
use crate::{files, protection, terminal};

const OFFER: &str = "The coding preset lets the agent test, build and commit in the project \
                     without asking. Outside a sandbox, that code can do anything that you can.";

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    host: Host,
    /// Change your own settings, for every project, and not those of the current folder
    #[arg(long)]
    user: bool,
    /// Take the hook out again
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    flags: HookFlags,
}

impl Arguments {
    fn file(&self) -> Result<PathBuf> {
        let file = match self.user {
            true => files::user_settings(self.host)?,
            false => std::env::current_dir()?.join(self.host.settings_file()),
        };
        // A link, as into a repository of dotfiles, stays a link.
        Ok(files::real(&file)?.into())
    }

    /// A host goes on if the program is missing or crashes, unless the shell then exits with 2.
    fn command(&self) -> Result<String> {
        let program = files::real(&std::env::current_exe()?)?;
        let mut words = vec![program, "hook".into(), "--host".into(), self.host.into_str().into()];
        words.extend(self.flags.hosted.words()?);
        words.extend(self.flags.auto_approve.then(|| "--auto-approve".into()));
        words.extend(self.flags.no_sandbox.then(|| "--no-sandbox".into()));
        let fallback = if self.flags.hosted.only_logs() { "" } else { " || exit 2" };
        Ok(files::shell_line(&words)? + fallback)
    }
}

/// Whole or not at all, with the permissions that the file had.
fn replace(file: &Path, text: &str) -> Result<()> {
    let folder = file.parent().context("it is not a file")?;
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = file.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft.persist(file).map(drop)?)
}

/// Runs the hook as the host would. The call in it is only checked.
fn prove(host: Host, command: &str, database: &Path) -> Result<()> {
    let call = files::shell_line(&["touch".into(), files::real(database)?])?;
    let mut shell = Command::new("sh");
    let mut child =
        shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().expect("it is piped").write_all(hook::sample(host, &call).as_bytes())?;
    if !hook::is_denial(host, &files::text(&child.wait_with_output()?.stdout)) {
        bail!("the hook is written, but did not deny the test call `{call}`");
    }
    println!("The hook blocked a test call: {call}");
    Ok(())
}

pub fn run(mut arguments: Arguments) -> Result<bool> {
    let (host, undo, file) = (arguments.host, arguments.undo, arguments.file()?);
    let policy = &mut arguments.flags.hosted.policy;
    if !undo {
        policy.guard(Path::new("."))?;
    }
    if !undo && policy.preset.is_none() {
        println!("{OFFER}");
        if !std::io::stdin().is_terminal() {
            println!("To use it, run this again with --preset coding.");
        } else if terminal::confirm("Use it?")? {
            policy.preset = Some("coding".into());
        }
    }
    let before = match std::fs::read(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        bytes => files::text(&bytes.with_context(|| file.display().to_string())?),
    };
    if before.contains(char::REPLACEMENT_CHARACTER) {
        bail!("{} is not UTF-8, and writing it would lose letters", file.display());
    }
    let command = arguments.command()?;
    let edit = settings::edit(host, &before, (!undo).then_some(&command))
        .with_context(|| format!("{} is left as it was", file.display()))?;
    let after = if edit.is_empty { "" } else { &edit.text };
    if after == before || undo && edit.text == before {
        println!("{} needs no change.", file.display());
    } else {
        if edit.is_empty {
            std::fs::remove_file(&file)?
        } else {
            replace(&file, after)?
        }
        let name = file.display().to_string();
        print!(
            "{}",
            TextDiff::from_lines(before.as_str(), after).unified_diff().header(&name, &name)
        );
    }
    if undo {
        println!("The hook is removed. Restart the agent, so that it reads the change.");
        return Ok(true);
    }
    if let Some(switch) = edit.switch {
        bail!("`{switch}` in {} switches every hook off, this one too", file.display());
    }
    println!(
        "Undo this with: hedgerow-guard init {} --undo{}",
        host.into_str(),
        if arguments.user { " --user" } else { "" }
    );
    match host {
        Host::Codex => println!("Codex runs a new hook only once you trust it, under /hooks."),
        Host::Gemini => println!("Gemini CLI runs a project's hooks only in a trusted folder."),
        Host::Claude | Host::Cursor => println!("Restart the agent, so that it reads the change."),
    }
    if arguments.flags.hosted.only_logs() {
        println!("In log-only mode nothing is blocked.");
        return Ok(true);
    }
    prove(host, &command, &arguments.flags.hosted.state.path()?)?;
    print!("{}", protection::summary(host, &arguments.flags, arguments.user)?);
    Ok(true)
}
