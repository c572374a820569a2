//! Questions that wait for a person.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::oneshot;

use crate::console::{printable, shorten};

const MAX_WAITING: usize = 256;
pub const MAX_SHOWN: usize = 64 << 10;

#[derive(Clone, Serialize)]
pub struct Question {
    /// Random, so that an answer meant for an earlier run of the gateway fits no question of this one.
    pub id: String,
    pub kind: &'static str,
    pub task: String,
    /// The user's request.
    pub request: String,
    pub title: String,
    pub reasons: Vec<String>,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Approved,
    Refused,
    TimedOut,
    QueueFull,
    Stopped,
}

impl Answer {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Approved => "the user approved it",
            Self::Refused => "the user refused",
            Self::TimedOut => "nobody answered in time",
            Self::QueueFull => "too many questions are waiting",
            Self::Stopped => "a panic stop began",
        }
    }
}

pub struct Queue {
    timeout: Duration,
    uses_terminal: bool,
    waiting: Mutex<Vec<(Question, oneshot::Sender<Answer>)>>,
}

impl Queue {
    pub fn new(timeout: Duration, uses_terminal: bool) -> Self {
        Self { timeout, uses_terminal, waiting: Mutex::default() }
    }

    /// Without the questions that have timed out, or whose agent has gone.
    fn live(&self) -> MutexGuard<'_, Vec<(Question, oneshot::Sender<Answer>)>> {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.retain(|it| !it.1.is_closed());
        waiting
    }

    pub async fn ask(&self, mut question: Question) -> Answer {
        for text in [&mut question.request, &mut question.title, &mut question.detail]
            .into_iter()
            .chain(&mut question.reasons)
        {
            *text = printable(&shorten(text, MAX_SHOWN));
        }
        let (sender, receiver) = oneshot::channel();
        {
            let mut waiting = self.live();
            let ids =
                std::iter::from_fn(|| getrandom::u32().ok()).map(|it| format!("{:06x}", it >> 8));
            let free = ids.take(64).find(|id| waiting.iter().all(|it| it.0.id != *id));
            let Some(id) = free.filter(|_| waiting.len() < MAX_WAITING) else {
                return Answer::QueueFull;
            };
            question.id = id;
            waiting.push((question.clone(), sender));
        }
        announce(&question, self.uses_terminal);
        tokio::time::timeout(self.timeout, receiver)
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or(Answer::TimedOut)
    }

    pub fn list(&self) -> Vec<Question> {
        self.live().iter().map(|it| it.0.clone()).collect()
    }

    /// False if the question no longer waits.
    pub fn answer(&self, id: &str, approve: bool) -> bool {
        let asked = self.live().extract_if(.., |it| it.0.id == id).next();
        asked.is_some_and(|it| {
            it.1.send(if approve { Answer::Approved } else { Answer::Refused }).is_ok()
        })
    }

    pub fn stop_all(&self) {
        for (_, reply) in self.live().drain(..) {
            reply.send(Answer::Stopped).ok();
        }
    }
}

fn announce(question: &Question, takes_answers: bool) {
    let Question { id, task, title, reasons, detail, request, .. } = question;
    let mut text = format!("Question {id}, in task {task}: {}\n", title.replace('\n', " "));
    if takes_answers {
        // Marked, so that no line of the agent's can pass for one of ours.
        let request = format!("Request: {}", shorten(request, 300));
        let lines = [&request, detail].into_iter().chain(reasons).flat_map(|it| it.lines());
        text.extend(lines.map(|line| format!("  | {line}\n")));
        text += &format!(
            "Type `y {id}` to approve, `n {id}` to refuse, or `panic` to stop everything.\n"
        );
    }
    std::io::stderr().write_all(text.as_bytes()).ok();
}
