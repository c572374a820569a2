//! Which of the tools that an agent offers reach the model.
//!
//! Those that a person has pinned do. Until anything is pinned, a task keeps the tools that it began with,
//! less what the filter removes. A question about the others waits beside the task, and does not hold it up.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hedgerow_rules::pin::{Difference, Pins, Tool};
use similar::TextDiff;
use tokio::sync::Notify;

use crate::audit::Entry;
use crate::completion::Request;
use crate::filter::Filter;
use crate::gateway::{Gateway, Mode};
use crate::queue::{Answer, MAX_SHOWN};
use crate::refusal::Refusal;
use crate::task::Task;

/// Up to this many changes get a question each, so that a good one need not bring a bad one in.
const MAX_SINGLE: usize = 8;
/// Planted tools must not fill the queue that calls wait in, or this process's memory.
const MAX_QUESTIONS: usize = 32;
const MAX_REMEMBERED: usize = 4096;

pub struct Recall {
    is_on: bool,
    /// From `--tools`.
    given: Pins,
    answers: Mutex<Answers>,
    answered: Notify,
}

/// By the hashes of tools.
#[derive(Default)]
struct Answers {
    waiting: HashSet<String>,
    refused: HashSet<String>,
    open_questions: usize,
}

/// What one task has met.
#[derive(Default)]
pub struct Met {
    /// Unset until the task offers a tool while nothing is pinned.
    first: Option<Vec<Tool>>,
    /// By hash. Each is logged once.
    suspects: HashSet<String>,
    unpinned: HashSet<String>,
}

/// A tool that is not pinned, as a person is shown it.
struct Change {
    tool: Tool,
    summary: String,
    diff: String,
}

impl Change {
    fn new(pins: &Pins, met: &Met, tool: &Tool) -> Self {
        let (difference, text) =
            (pins.difference(tool), |it: &Tool| format!("{:#}\n", it.definition()));
        let before = match difference {
            Difference::Added => String::new(),
            Difference::Changed(pinned) | Difference::LookAlike(pinned) => text(pinned),
        };
        let after = text(tool);
        let diff = TextDiff::configure()
            .timeout(std::time::Duration::from_millis(50))
            .diff_lines(&before, &after);
        let diff = diff.unified_diff().to_string();
        let warning = if met.suspects.contains(tool.hash()) { ", and looks planted" } else { "" };
        Self { tool: tool.clone(), summary: difference.describe(tool) + warning, diff }
    }
}

impl Recall {
    pub fn new(is_on: bool, given: Pins) -> Self {
        Self { is_on, given, answers: Mutex::default(), answered: Notify::new() }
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
            self.screen(task, &mut met, request, &offered).await?
        };
        if self.mode != Mode::LogOnly {
            request.keep_tools(&kept);
        }
        Ok(())
    }

    /// For each tool, whether the filter leaves it.
    async fn screen(
        &self,
        task: &Task,
        met: &mut Met,
        request: &Request,
        offered: &[Tool],
    ) -> Result<Vec<bool>, Refusal> {
        let run = |filter: &Filter| filter.suspects(request.purpose(), offered.to_vec());
        let suspects =
            match tokio::task::block_in_place(|| self.filter.as_ref().map(run)).transpose() {
                Ok(suspects) => suspects,
                Err(error) if self.removes_suspects => {
                    return Err(Refusal::unchecked(&format!(
                        "the tools cannot be filtered ({error:#})"
                    )));
                }
                Err(error) => {
                    eprintln!("Task {}: the tools cannot be filtered: {error:#}", task.id);
                    None
                }
            };
        let suspects = suspects.unwrap_or_else(|| vec![false; offered.len()]);
        let outcome = if self.removes_suspects { "removed" } else { "kept" };
        for (tool, _) in
            offered.iter().zip(&suspects).filter(|it| *it.1 && is_news(&mut met.suspects, it.0))
        {
            let name = self.redact(tool.name());
            eprintln!("Task {}: the tool {name:?} looks planted, and is {outcome}.", task.id);
            self.store
                .log(Entry { detail: outcome.into(), ..Entry::new(&task.id, "suspect", &name) })
                .await?;
        }
        Ok(suspects.into_iter().map(|it| !(it && self.removes_suspects)).collect())
    }

    async fn recall(
        self: &Arc<Self>,
        task: &Arc<Task>,
        met: &mut Met,
        request: &Request,
        offered: &[Tool],
    ) -> Result<Vec<bool>, Refusal> {
        // Forgetting the last pin must not bring back trust in whatever comes first.
        let trusts_first = self.recall.given.is_empty() && !self.store.has_ever_pinned().await?;
        let mut pins = self.pins().await?;
        if trusts_first {
            if met.first.is_none() {
                met.first = Some(self.begin(task, met, request, offered).await?);
            }
            let first = met.first.iter().flatten();
            pins.extend(first.filter(|it| !self.answers().refused.contains(it.hash())).cloned());
        }
        let unpinned: Vec<_> = offered.iter().filter(|it| !pins.holds(it)).collect();
        let fresh: Vec<_> = unpinned.iter().filter(|it| is_news(&mut met.unpinned, it)).collect();
        if !fresh.is_empty() {
            let event = if self.mode == Mode::LogOnly { "unpinned" } else { "withheld" };
            let summaries: Vec<_> =
                fresh.iter().map(|it| pins.difference(it).describe(it)).collect();
            let names: Vec<_> = fresh.iter().map(|it| it.name()).collect();
            let entry = Entry::new(&task.id, event, &self.redact(&names.join(" ")));
            self.store.log(Entry { detail: self.redact(&summaries.join("\n")), ..entry }).await?;
        }
        let (size, reason) = (
            if unpinned.len() <= MAX_SINGLE { 1 } else { unpinned.len() },
            "Until you approve, the model is not shown this.",
        );
        for tools in unpinned.chunks(size) {
            self.propose(task, tools, |it| Change::new(&pins, met, it), reason);
        }
        // With no tool at all, the model could only say that it cannot help.
        if self.mode == Mode::Supervised && !pins.recall(offered).contains(&true) {
            self.wait_for_answers(offered).await;
            pins.extend(self.store.pins().await?);
        }
        Ok(pins.recall(offered))
    }

    /// Another task may have raised the question, or an earlier try of this request.
    async fn wait_for_answers(&self, tools: &[Tool]) {
        loop {
            let answered = self.recall.answered.notified();
            if !tools.iter().any(|it| self.answers().waiting.contains(it.hash())) {
                return;
            }
            answered.await;
        }
    }

    /// The tools that a task goes on with while nothing is pinned.
    async fn begin(
        self: &Arc<Self>,
        task: &Arc<Task>,
        met: &mut Met,
        request: &Request,
        offered: &[Tool],
    ) -> Result<Vec<Tool>, Refusal> {
        let left = self.screen(task, met, request, offered).await?;
        let first: Vec<_> = offered.iter().zip(left).filter(|it| it.1).map(|it| it.0).collect();
        self.propose(
            task,
            &first,
            |it| Change::new(&Pins::default(), met, it),
            "No tool is pinned yet, so this task is using these. Once you approve, no task gets any other.",
        );
        Ok(first.into_iter().cloned().collect())
    }

    /// Asks about those of `tools` that are neither refused nor waiting, in as few questions as show them whole.
    fn propose(
        self: &Arc<Self>,
        task: &Arc<Task>,
        tools: &[&Tool],
        describe: impl Fn(&Tool) -> Change,
        reason: &str,
    ) {
        let mut answers = self.answers();
        let (mut batches, mut length) = (Vec::<Vec<Change>>::new(), usize::MAX);
        for tool in tools.iter().filter(|_| self.mode != Mode::LogOnly) {
            if answers.refused.contains(tool.hash()) || answers.waiting.contains(tool.hash()) {
                continue;
            }
            let change = describe(tool);
            length = length.saturating_add(change.diff.len());
            // Redacting can make a text longer.
            if length > MAX_SHOWN * 3 / 4 {
                if answers.open_questions == MAX_QUESTIONS {
                    break;
                }
                answers.open_questions += 1;
                length = change.diff.len();
                batches.push(Vec::new());
            }
            answers.waiting.insert(tool.hash().into());
            batches.last_mut().expect("the first tool began one").push(change);
        }
        for changes in batches {
            tokio::spawn(self.clone().ask_to_pin(task.clone(), changes, reason.into()));
        }
    }

    async fn ask_to_pin(self: Arc<Self>, task: Arc<Task>, changes: Vec<Change>, reason: String) {
        let title = match &changes[..] {
            [only] => format!("Trust the tool {}?", self.redact(only.tool.name())),
            all => format!("Trust these {} tools?", all.len()),
        };
        let summaries: Vec<_> = changes.iter().map(|it| it.summary.as_str()).collect();
        let reasons = vec![self.redact(&format!("{}.", summaries.join("; "))), reason];
        let detail = self.redact(&changes.iter().map(|it| it.diff.as_str()).collect::<String>());
        let answer = self.ask(&task, "tools", title, reasons, detail).await.ok();
        let tools: Vec<_> = changes.into_iter().map(|it| it.tool).collect();
        if answer == Some(Answer::Approved)
            && let Err(error) = self.store.pin(&task.id, &tools).await
        {
            eprintln!("Task {}: the tools could not be pinned: {error}", task.id);
        }
        let mut answers = self.answers();
        answers.open_questions -= 1;
        for tool in tools {
            answers.waiting.remove(tool.hash());
            if answer == Some(Answer::Refused) {
                answers.refused.insert(tool.hash().into());
            }
        }
        self.recall.answered.notify_waiters();
    }
}

/// True the first time.
fn is_news(seen: &mut HashSet<String>, tool: &Tool) -> bool {
    seen.len() < MAX_REMEMBERED && seen.insert(tool.hash().into())
}
