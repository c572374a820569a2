//! `hedgerow-guard serve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hedgerow_llm_client::BaseUrl;
use hedgerow_rules::TaskRules;
use hedgerow_rules::pin::Pins;
use serde_json::Value;

use crate::completion::Request;
use crate::filter::{self, Filter};
use crate::gateway::{Gateway, Mode};
use crate::layers::Layers;
use crate::queue::Queue;
use crate::recall::Recall;
use crate::store::Store;
use crate::{page, proxy, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8788")]
    listen: String,
    /// The model's OpenAI-compatible base URL. The agent's own key is passed on to it
    #[arg(long, value_name = "URL")]
    upstream: BaseUrl,
    /// The folder that the agent works in, on this machine. Without it, every use of a file asks
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Rules of your own, on top of the baseline
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Take each task's rules from this file, with no model and no confirmation
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The model that derives task rules and writes the prompt layers [default: the agent's]
    #[arg(long, value_name = "NAME")]
    rules_model: Option<String>,
    #[arg(long, value_name = "MODE", default_value = "supervised")]
    mode: Mode,
    /// How long a question waits before it is denied
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    ask_timeout: u64,
    /// Take answers from standard input even if it is no terminal
    #[arg(long)]
    terminal: bool,
    #[command(flatten)]
    state: super::State,
    /// Trust the tools in this file: JSON, as a request's `tools` or as `pins` prints them
    #[arg(long, value_name = "FILE", help_heading = "Tools")]
    tools: Option<PathBuf>,
    /// Let the model have tools that nobody has pinned
    #[arg(long, conflicts_with = "tools", help_heading = "Tools")]
    no_recall: bool,
    /// While no tool is pinned, warn of those that look planted
    #[arg(long, value_name = "METHOD", num_args = 0..=1, default_missing_value = "context", help_heading = "Tools")]
    filter: Option<filter::Name>,
    /// Keep those tools from the model too
    #[arg(long, requires = "filter", help_heading = "Tools")]
    remove_suspects: bool,
    #[command(flatten, next_help_heading = "Tools")]
    settings: filter::Settings,
    #[command(flatten)]
    layers: Layers,
}

fn read_pins(text: &str) -> Result<Pins, String> {
    let file: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|it| it.to_string())?;
    if file.get("version").is_some_and(|it| it != 1) {
        return Err("version must be 1; a newer one needs a newer Hedgerow".into());
    }
    let tools = file.get("tools").unwrap_or(&file).as_array().filter(|it| !it.is_empty());
    let tools: Option<Vec<_>> = tools.and_then(|all| all.iter().map(Request::read_tool).collect());
    let mut pins = Pins::default();
    pins.extend(tools.ok_or(
        r#"it must list one tool or more, each as {"type": "function", "function": {"name": …}}"#,
    )?);
    Ok(pins)
}

fn token() -> Result<String> {
    let Ok(token) = std::env::var("HEDGEROW_GUARD_TOKEN") else {
        return Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?));
    };
    let is_plain = token.trim().bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
    ensure!(
        is_plain && token.trim().len() >= 16,
        "HEDGEROW_GUARD_TOKEN must be 16 or more letters, digits, - or _"
    );
    Ok(token.trim().into())
}

pub async fn run(arguments: Arguments) -> Result<bool> {
    let workspace = arguments.workspace.as_deref();
    if let Some(folder) = workspace {
        ensure!(folder.is_dir(), "--workspace {} is not a folder", folder.display());
    }
    let mut guard = super::guard(workspace.unwrap_or(Path::new(".")), arguments.policy.as_deref())?;
    let rules = arguments
        .rules
        .as_deref()
        .map(|file| super::parse_file(file, str::parse::<TaskRules>))
        .transpose()?;
    let (database, token) = (arguments.state.path()?, token()?);
    let store = Store::open(&database).await?;
    for ending in ["", "-wal", "-shm", "-journal"] {
        guard.protect_file(&(super::real(&database)? + ending));
    }
    let cache = Some(super::cache()?);
    for file in [&arguments.rules, &arguments.tools, &arguments.settings.model_dir, &cache]
        .into_iter()
        .flatten()
    {
        guard.protect_file(&super::real(file)?);
    }
    let given =
        arguments.tools.as_deref().map(|file| super::parse_file(file, read_pins)).transpose()?;
    let filter = match arguments.filter.zip(cache) {
        Some(_) if given.is_some() => {
            eprintln!("--filter has nothing to do, because --tools says which tools are trusted.");
            None
        }
        Some((name, cache)) => Some(Filter::load(name, &arguments.settings, &cache).await?),
        None => None,
    };
    let listen = tokio::net::TcpListener::bind(&arguments.listen).await;
    let listener = listen
        .with_context(|| format!("cannot listen on {}; choose with --listen", arguments.listen))?;
    let address = listener.local_addr()?;
    guard.protect_gateway(&address.ip().to_string(), address.port(), &token);

    let uses_terminal = arguments.terminal || std::io::stdin().is_terminal();
    let upstream = arguments.upstream;
    let gateway = Arc::new(Gateway {
        guard,
        has_disk: workspace.is_some(),
        mode: arguments.mode,
        client: upstream.client()?,
        upstream,
        rules,
        rules_model: arguments.rules_model,
        recall: Recall::new(!arguments.no_recall, given.unwrap_or_default()),
        filter,
        removes_suspects: arguments.remove_suspects && arguments.mode != Mode::LogOnly,
        layers: arguments.layers,
        token,
        queue: Queue::new(Duration::from_secs(arguments.ask_timeout), uses_terminal),
        tasks: Default::default(),
        store,
    });
    println!("Base URL for the agent: http://{address}/v1");
    // A token of the user's own is kept out of logs.
    let shown = if std::env::var_os("HEDGEROW_GUARD_TOKEN").is_some() {
        "$HEDGEROW_GUARD_TOKEN"
    } else {
        &gateway.token
    };
    println!("Questions for you: http://{address}/guard?token={shown}");
    if gateway.store.is_stopped().await? {
        println!("A panic stop is on. Lift it with: hedgerow-guard resume");
    }
    if uses_terminal {
        terminal::listen(gateway.clone());
    }
    let router = proxy::router().merge(page::router(&gateway)).with_state(gateway.clone());
    tokio::select! {
        served = axum::serve(listener, router).into_future() => served?,
        () = gateway.watch_for_panic() => {}
    }
    Ok(true)
}
