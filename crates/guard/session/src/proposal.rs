//! Questions about whether to pin tools. They wait beside a task, and do not hold it up.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hedgerow_rules::pin::{Difference, Pins, Tool};
use similar::TextDiff;
use tokio::sync::Notify;

use crate::oversight::{Mode, Oversight};
use crate::question::{Answer, MAX_SHOWN, Question, Topic};
use crate::task::Task;

/// Planted tools must not fill the queue that calls wait in.
const MAX_QUESTIONS: usize = 32;
/// Of the diffs in one question. Redacting can make a text longer.
const MAX_BATCH: usize = MAX_SHOWN * 3 / 4;

/// A tool that is not pinned, as a person is shown it.
pub(crate) struct Change {
    tool: Tool,
    summary: String,
    diff: String,
}

impl Change {
    pub fn new(pins: &Pins, tool: &Tool, is_suspect: bool) -> Self {
        let text = |tool: &Tool| format!("{:#}\n", tool.definition());
        let difference = pins.difference(tool);
        let before = match difference {
            Difference::Added => String::new(),
            Difference::Changed(pinned) | Difference::LookAlike(pinned) => text(pinned),
        };
        let after = text(tool);
        let diff =
            TextDiff::configure().timeout(Duration::from_millis(50)).diff_lines(&before, &after);
        let diff = diff.unified_diff().to_string();
        let warning = if is_suspect { ", and looks planted" } else { "" };
        let odd = odd_letter(tool.name(), &difference).unwrap_or_default();
        let summary = difference.describe(tool) + &odd + warning;
        Self { tool: tool.clone(), summary, diff }
    }
}

/// Names the first letter that could pass for another, or in which two names differ.
fn odd_letter(name: &str, difference: &Difference) -> Option<String> {
    let letters = || name.chars().enumerate();
    let (at, letter) = letters().find(|(_, letter)| !letter.is_ascii()).or_else(|| {
        let Difference::LookAlike(pinned) = difference else { return None };
        letters().find(|(at, letter)| pinned.name().chars().nth(*at) != Some(*letter))
    })?;
    Some(format!(" (letter {} is {letter:?}, U+{:04X})", at + 1, u32::from(letter)))
}

pub(crate) fn draft(oversight: &Oversight, changes: &[Change], reason: &str) -> Question {
    let title = match changes {
        [only] => format!("Trust the tool {}?", oversight.redact(only.tool.name())),
        all => format!("Trust these {} tools?", all.len()),
    };
    let summaries: Vec<_> = changes.iter().map(|change| change.summary.as_str()).collect();
    let summary = oversight.redact(&format!("{}.", summaries.join("; ")));
    let diffs: String = changes.iter().map(|change| change.diff.as_str()).collect();
    let (reasons, detail) = (vec![summary, reason.into()], oversight.redact(&diffs));
    Question { kind: Topic::Tools, title, reasons, detail, ..Question::default() }
}

/// By the hashes of tools.
#[derive(Default)]
struct Answers {
    waiting: HashSet<String>,
    refused: HashSet<String>,
    open_questions: usize,
}

/// Shared by all tasks, so that a person is asked about each tool once.
pub(crate) struct Proposals {
    oversight: Arc<Oversight>,
    answers: Mutex<Answers>,
    answered: Notify,
}

impl Proposals {
    pub fn new(oversight: Arc<Oversight>) -> Self {
        Self { oversight, answers: Mutex::default(), answered: Notify::new() }
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_refused(&self, tool: &Tool) -> bool {
        self.answers().refused.contains(tool.hash())
    }

    /// Another task may have raised the question, or an earlier try of this request.
    pub async fn wait_for_answers(&self, tools: &[Tool]) {
        loop {
            let answered = self.answered.notified();
            if !tools.iter().any(|tool| self.answers().waiting.contains(tool.hash())) {
                return;
            }
            answered.await;
        }
    }

    /// Asks about those of `tools` that are neither refused nor waiting, in as few questions as
    /// show them whole.
    pub fn propose(
        self: &Arc<Self>,
        task: &Arc<Task>,
        tools: &[&Tool],
        describe: impl Fn(&Tool) -> Change,
        reason: &'static str,
    ) {
        if self.oversight.mode == Mode::LogOnly {
            return;
        }
        let mut answers = self.answers();
        let mut batches: Vec<Vec<Change>> = Vec::new();
        let mut length = 0;
        for tool in tools {
            if answers.refused.contains(tool.hash()) || answers.waiting.contains(tool.hash()) {
                continue;
            }
            let change = describe(tool);
            length += change.diff.len();
            match batches.last_mut() {
                Some(batch) if length <= MAX_BATCH => batch.push(change),
                _ if answers.open_questions == MAX_QUESTIONS => break,
                _ => {
                    answers.open_questions += 1;
                    length = change.diff.len();
                    batches.push(vec![change]);
                }
            }
            answers.waiting.insert(tool.hash().into());
        }
        for changes in batches {
            tokio::spawn(self.clone().ask_to_pin(task.clone(), changes, reason));
        }
    }

    async fn ask_to_pin(
        self: Arc<Self>,
        task: Arc<Task>,
        changes: Vec<Change>,
        reason: &'static str,
    ) {
        let answer = self.oversight.ask(&task, draft(&self.oversight, &changes, reason)).await.ok();
        let tools: Vec<_> = changes.into_iter().map(|change| change.tool).collect();
        if matches!(answer, Some(Answer::Approved(_)))
            && let Err(error) = self.oversight.store.pin(task.id(), &tools).await
        {
            let warning = format!("Task {}: the tools could not be pinned: {error}", task.id());
            self.oversight.console.warn(&warning);
        }
        let mut answers = self.answers();
        answers.open_questions -= 1;
        for tool in tools {
            answers.waiting.remove(tool.hash());
            if answer == Some(Answer::Refused) {
                answers.refused.insert(tool.hash().into());
            }
        }
        self.answered.notify_waiters();
    }
}
