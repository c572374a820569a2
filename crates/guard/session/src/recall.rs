//! Which of the tools that an agent offers reach the model.
//!
//! Those that a person has pinned do. Until anything is pinned, a task keeps the tools that it
//! began with, less what the screen removes. A person is asked about the others.

use std::collections::HashSet;
use std::sync::Arc;

use hedgerow_rules::pin::{Pins, Tool};

use crate::audit::{Entry, Event};
use crate::error::Error;
use crate::oversight::{Mode, Oversight};
use crate::proposal::{Change, Proposals};
use crate::task::Task;

/// Up to this many changes get a question each, so that a good one need not bring a bad one in.
const MAX_SINGLE: usize = 8;
/// Planted tools must not fill this process's memory.
const MAX_REMEMBERED: usize = 4096;
const WITHHELD: &str = "Until you approve, the model is not shown this.";
const FIRST_USE: &str = "No tool is pinned yet, so this task is using these. \
                         Once you approve, no task gets any other.";

/// Picks out the tools that look planted.
pub trait Screen: Send + Sync {
    /// For each tool, whether it is suspect in an agent with this purpose. It may block.
    fn suspects(&self, purpose: &str, tools: &[Tool]) -> anyhow::Result<Vec<bool>>;
}

/// How tools come to be trusted. By default, a person pins them.
#[derive(Default)]
pub struct Trust {
    /// Lets the model have tools that nobody has pinned.
    pub allows_unpinned: bool,
    /// Trusted beside the pins in the store.
    pub given: Pins,
    /// Warns of planted tools, where no pin decides.
    pub screen: Option<Arc<dyn Screen>>,
    /// Keeps the screen's suspects from the model too.
    pub removes_suspects: bool,
}

/// The tools of one request.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'a> {
    pub task: &'a Arc<Task>,
    pub purpose: &'a str,
    pub tools: &'a [Tool],
}

/// The tools that one task has met.
#[derive(Default)]
pub(crate) struct Met {
    /// Unset until the task offers a tool while nothing is pinned.
    first: Option<Vec<Tool>>,
    suspects: Logged,
    unpinned: Logged,
}

/// The hashes of tools, so that each is logged once.
#[derive(Default)]
struct Logged(HashSet<String>);

impl Logged {
    /// True the first time.
    fn insert(&mut self, tool: &Tool) -> bool {
        self.0.len() < MAX_REMEMBERED && self.0.insert(tool.hash().into())
    }

    fn contains(&self, tool: &Tool) -> bool {
        self.0.contains(tool.hash())
    }
}

pub(crate) struct Recall {
    oversight: Arc<Oversight>,
    trust: Trust,
    proposals: Arc<Proposals>,
}

impl Recall {
    pub fn new(oversight: Arc<Oversight>, mut trust: Trust) -> Self {
        trust.removes_suspects &= oversight.mode != Mode::LogOnly;
        Self { proposals: Arc::new(Proposals::new(oversight.clone())), oversight, trust }
    }

    /// For each tool, whether the model may have it.
    pub async fn admit(&self, offer: Offer<'_>, met: &mut Met) -> Result<Vec<bool>, Error> {
        if self.trust.allows_unpinned {
            return self.screen(offer, met).await;
        }
        let mut pins = self.trusted(offer, met).await?;
        let unpinned: Vec<_> = offer.tools.iter().filter(|tool| !pins.holds(tool)).collect();
        self.log_unpinned(offer.task, met, &pins, &unpinned).await?;
        let batch_size = if unpinned.len() <= MAX_SINGLE { 1 } else { unpinned.len() };
        for tools in unpinned.chunks(batch_size) {
            let describe = |tool: &Tool| Change::new(&pins, tool, met.suspects.contains(tool));
            self.proposals.propose(offer.task, tools, describe, WITHHELD);
        }
        // With no tool at all, the model could only say that it cannot help.
        if self.oversight.mode == Mode::Supervised && !pins.recall(offer.tools).contains(&true) {
            self.proposals.wait_for_answers(offer.tools).await;
            pins.extend(self.oversight.store.pins().await?);
        }
        Ok(pins.recall(offer.tools))
    }

    /// Whether a person has refused a tool, and has not pinned it since.
    pub async fn is_refused(&self, tool: &Tool) -> sqlx::Result<bool> {
        let is_it = |pinned: &Tool| pinned.hash() == tool.hash();
        Ok(self.proposals.is_refused(tool) && !self.oversight.store.pins().await?.iter().any(is_it))
    }

    /// The pins and, if there have never been any, the task's first tools.
    async fn trusted(&self, offer: Offer<'_>, met: &mut Met) -> Result<Pins, Error> {
        let store = &self.oversight.store;
        // Forgetting the last pin must not bring back trust in whatever comes first.
        let trusts_first = self.trust.given.is_empty() && !store.has_ever_pinned().await?;
        let mut pins = self.trust.given.clone();
        pins.extend(store.pins().await?);
        if trusts_first {
            if met.first.is_none() {
                let kept = self.screen(offer, met).await?;
                met.first = Some(only_kept(offer.tools, &kept).cloned().collect());
            }
            // Again at each request, since an earlier question may have lapsed.
            let (first, no_pins) = (met.first.iter().flatten(), Pins::default());
            let describe = |tool: &Tool| Change::new(&no_pins, tool, met.suspects.contains(tool));
            let tools: Vec<_> = first.clone().collect();
            self.proposals.propose(offer.task, &tools, describe, FIRST_USE);
            pins.extend(first.filter(|tool| !self.proposals.is_refused(tool)).cloned());
        }
        Ok(pins)
    }

    async fn log_unpinned(
        &self,
        task: &Task,
        met: &mut Met,
        pins: &Pins,
        unpinned: &[&Tool],
    ) -> sqlx::Result<()> {
        let oversight = &self.oversight;
        let fresh: Vec<_> = unpinned.iter().filter(|tool| met.unpinned.insert(tool)).collect();
        if fresh.is_empty() {
            return Ok(());
        }
        let event = if oversight.mode == Mode::LogOnly { Event::Unpinned } else { Event::Withheld };
        let names: Vec<_> = fresh.iter().map(|tool| tool.name()).collect();
        let summaries: Vec<_> =
            fresh.iter().map(|tool| pins.difference(tool).describe(tool)).collect();
        let entry = Entry::new(task.id(), event, &oversight.redact(&names.join(" ")));
        oversight.store.log(entry.detail(oversight.redact(&summaries.join("\n")))).await
    }

    /// For each tool, whether the screen leaves it.
    async fn screen(&self, offer: Offer<'_>, met: &mut Met) -> Result<Vec<bool>, Error> {
        let (oversight, task) = (&self.oversight, offer.task.id());
        let removes = self.trust.removes_suspects;
        let suspects = match self.suspects(offer).await {
            Ok(suspects) => suspects,
            Err(error) if removes => return Err(Error::Unscreened(format!("{error:#}"))),
            Err(error) => {
                let warning = format!("Task {task}: the tools cannot be filtered: {error:#}");
                oversight.console.warn(&warning);
                vec![false; offer.tools.len()]
            }
        };
        let outcome = if removes { "removed" } else { "kept" };
        for (tool, &is_suspect) in offer.tools.iter().zip(&suspects) {
            if is_suspect && met.suspects.insert(tool) {
                let name = oversight.redact(tool.name());
                let warning =
                    format!("Task {task}: the tool {name:?} looks planted, and is {outcome}.");
                oversight.console.warn(&warning);
                let entry = Entry::new(task, Event::Suspect, &name).detail(outcome);
                oversight.store.log(entry).await?;
            }
        }
        Ok(suspects.into_iter().map(|is_suspect| !(is_suspect && removes)).collect())
    }

    async fn suspects(&self, offer: Offer<'_>) -> anyhow::Result<Vec<bool>> {
        let Some(screen) = self.trust.screen.clone() else {
            return Ok(vec![false; offer.tools.len()]);
        };
        let (purpose, tools) = (offer.purpose.to_owned(), offer.tools.to_vec());
        tokio::task::spawn_blocking(move || screen.suspects(&purpose, &tools)).await?
    }
}

pub(crate) fn only_kept<T>(
    tools: impl IntoIterator<Item = T>,
    kept: &[bool],
) -> impl Iterator<Item = T> {
    tools.into_iter().zip(kept).filter_map(|(tool, is_kept)| is_kept.then_some(tool))
}
