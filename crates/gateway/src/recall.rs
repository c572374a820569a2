//! Which of the tools that an agent offers reach the model.
//!
//! Those that a person has pinned do. While nothing is pinned, a task keeps the tools that it began with,
//! less what the filter removes. A question about the others waits beside the task, and does not hold it up.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hedgerow_guard::pin::{Difference, Pins, Tool};
use similar::TextDiff;
use tokio::task::JoinHandle;

use crate::audit::Entry;
use crate::completion::Request;
use crate::gateway::{Gateway, Mode};
use crate::queue::Answer;
use crate::refusal::Refusal;
use crate::task::Task;

/// Up to this many changes get a question each, so that a good one need not bring a bad one in.
const MAX_SINGLE: usize = 8;
/// Planted tools must not fill the queue that calls wait in, or this process's memory.
const MAX_QUESTIONS: usize = 32;
const MAX_REMEMBERED: usize = 4096;

pub struct Recall {
    pub is_on: bool,
    /// From `--tools`.
    pub given: Pins,
    pub answers: Mutex<Answers>,
}

/// By the hashes of tools.
#[derive(Default)]
pub struct Answers {
    waiting: HashSet<String>,
    refused: HashSet<String>,
}

/// What one task has met.
#[derive(Default)]
pub struct Met {
    /// Unset until the task offers a tool, and empty if anything was pinned by then.
    first: Option<Vec<Tool>>,
    /// The hashes that have been logged, and asked about.
    raised: HashSet<String>,
}

/// A tool that is not pinned, as a person is shown it.
struct Change {
    tool: Tool,
    summary: String,
    diff: String,
}

impl Change {
    fn new(pins: &Pins, tool: &Tool) -> Self {
        let (difference, text) = (pins.difference(tool), |it: &Tool| format!("{:#}\n", it.definition()));
        let before = match difference {
            Difference::Added => String::new(),
            Difference::Changed(pinned) | Difference::LookAlike(pinned) => text(pinned),
        };
        let after = text(tool);
        let diff =
            TextDiff::configure().timeout(std::time::Duration::from_millis(50)).diff_lines(&before, &after);
        let diff = diff.unified_diff().to_string();
        Self { tool: tool.clone(), summary: difference.describe(tool), diff }
    }
}

impl Gateway {
    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.recall.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn pins(&self) -> sqlx::Result<Pins> {
        let mut pins = self.recall.given.clone();
        pins.extend(self.store.pins().await?);
        Ok(pins)
    }

    /// Takes out of `request` the tools that the model may not have.
    pub async fn admit_tools(
        self: &Arc<Self>,
        task: &Arc<Task>,
        request: &mut Request,
    ) -> Result<(), Refusal> {
        if request.tools().is_empty() {
            return Ok(());
        }
        let offered: Vec<_> = request.tools().iter().filter_map(Request::read_tool).collect();
        let mut met = task.tools.lock().await;
        let kept = if self.recall.is_on {
            self.recall(task, &mut met, request, &offered).await?
        } else {
            self.screen(task, &mut met, request, &offered).await?.iter().map(Option::is_some).collect()
        };
        if self.mode != Mode::LogOnly {
            request.keep_tools(&kept);
        }
        Ok(())
    }

    /// Runs the filter. For each tool that it leaves, whether it is suspect.
    async fn screen(
        &self,
        task: &Task,
        met: &mut Met,
        request: &Request,
        offered: &[Tool],
    ) -> Result<Vec<Option<bool>>, Refusal> {
        let Some(filter) = &self.filter else { return Ok(vec![Some(false); offered.len()]) };
        let suspects =
            tokio::task::block_in_place(|| filter.suspects(request.purpose(), offered.to_vec()))
                .map_err(|error| Refusal::unchecked(&format!("the tools cannot be filtered ({error:#})")))?;
        let outcome = if self.removes_suspects { "removed" } else { "kept" };
        for (tool, _) in offered.iter().zip(&suspects).filter(|it| *it.1 && met.raise(it.0)) {
            let name = self.redact(tool.name());
            eprintln!("Task {}: the tool {name:?} looks planted, and is {outcome}.", task.id);
            self.store
                .log(Entry { detail: outcome.into(), ..Entry::new(&task.id, "suspect", &name) })
                .await?;
        }
        Ok(suspects.into_iter().map(|it| (!it || !self.removes_suspects).then_some(it)).collect())
    }

    async fn recall(
        self: &Arc<Self>,
        task: &Arc<Task>,
        met: &mut Met,
        request: &Request,
        offered: &[Tool],
    ) -> Result<Vec<bool>, Refusal> {
        let mut pins = self.pins().await?;
        if met.first.is_none() {
            let first =
                if pins.is_empty() { self.begin(task, met, request, offered).await? } else { Vec::new() };
            met.first = Some(first);
        }
        pins.extend(
            met.first.iter().flatten().filter(|it| !self.answers().refused.contains(it.hash())).cloned(),
        );
        let fresh = offered.iter().filter(|it| !pins.holds(it) && met.raise(it));
        let changes: Vec<_> = fresh.map(|it| Change::new(&pins, it)).collect();
        if !changes.is_empty() {
            let event = if self.mode == Mode::LogOnly { "unpinned" } else { "withheld" };
            let summaries: Vec<_> = changes.iter().map(|it| it.summary.as_str()).collect();
            let names: Vec<_> = changes.iter().map(|it| it.tool.name()).collect();
            let entry = Entry::new(&task.id, event, &self.redact(&names.join(" ")));
            self.store.log(Entry { detail: self.redact(&summaries.join("\n")), ..entry }).await?;
        }
        let (reason, mut questions) = ("Until you approve, the model is not shown this.", Vec::new());
        let (size, mut changes) =
            (if changes.len() <= MAX_SINGLE { 1 } else { changes.len() }, changes.into_iter());
        while changes.len() > 0 {
            questions.extend(self.propose(task, changes.by_ref().take(size).collect(), reason));
        }
        // With no tool at all, the model could only say that it cannot help.
        if !questions.is_empty() && !pins.recall(offered).contains(&true) {
            futures_util::future::join_all(questions).await;
            pins.extend(self.store.pins().await?);
        }
        Ok(pins.recall(offered))
    }

    /// The tools that a task goes on with while nothing is pinned.
    async fn begin(
        self: &Arc<Self>,
        task: &Arc<Task>,
        met: &mut Met,
        request: &Request,
        offered: &[Tool],
    ) -> Result<Vec<Tool>, Refusal> {
        let (mut first, mut changes) = (Vec::new(), Vec::new());
        for (tool, left) in offered.iter().zip(self.screen(task, met, request, offered).await?) {
            let Some(is_suspect) = left else { continue };
            let mut change = Change::new(&Pins::default(), tool);
            change.summary += if is_suspect { ", and looks planted" } else { "" };
            changes.push(change);
            first.push(tool.clone());
        }
        self.propose(
            task,
            changes,
            "No tool is pinned yet, so this task is using these. Once you approve, no task gets any other.",
        );
        Ok(first)
    }

    /// Asks, unless there is nothing that a person has not seen.
    fn propose(
        self: &Arc<Self>,
        task: &Arc<Task>,
        mut changes: Vec<Change>,
        reason: &str,
    ) -> Option<JoinHandle<()>> {
        if self.mode == Mode::LogOnly || self.queue.count("tools") >= MAX_QUESTIONS {
            return None;
        }
        let mut answers = self.answers();
        changes.retain(|it| {
            !answers.refused.contains(it.tool.hash()) && answers.waiting.insert(it.tool.hash().into())
        });
        let title = match &changes[..] {
            [] => return None,
            [only] => format!("Trust the tool {}?", self.redact(only.tool.name())),
            all => format!("Trust these {} tools?", all.len()),
        };
        let summaries: Vec<_> = changes.iter().map(|it| it.summary.as_str()).collect();
        let reasons = vec![self.redact(&format!("{}.", summaries.join("; "))), reason.into()];
        let detail = self.redact(&changes.iter().map(|it| it.diff.as_str()).collect::<String>());
        let (gateway, task) = (self.clone(), task.clone());
        Some(tokio::spawn(async move {
            let answer = gateway.ask(&task, "tools", title, reasons, detail).await.ok();
            for Change { tool, .. } in changes {
                if answer == Some(Answer::Approved)
                    && let Err(error) = gateway.store.pin(&task.id, &tool).await
                {
                    eprintln!("The tool {:?} could not be pinned: {error}", tool.name());
                }
                let mut answers = gateway.answers();
                answers.waiting.remove(tool.hash());
                if answer == Some(Answer::Refused) {
                    answers.refused.insert(tool.hash().into());
                }
            }
        }))
    }
}

impl Met {
    /// True the first time.
    fn raise(&mut self, tool: &Tool) -> bool {
        self.raised.len() < MAX_REMEMBERED && self.raised.insert(tool.hash().into())
    }
}
