//! Questions that wait for a person.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::oneshot;

use crate::text::{printable, shorten};

const MAX_WAITING: usize = 256;
/// Of each text in a question.
pub(crate) const MAX_SHOWN: usize = 64 << 10;

/// Where a session tells a person things. Answers come back by [`crate::Session::answer`].
pub trait Console: Send + Sync {
    /// A question has begun to wait.
    fn announce(&self, question: &Question);
    /// One line, about protection that is off or a tool that looks planted.
    fn warn(&self, line: &str);
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Call,
    Rules,
    Tools,
}

/// Its texts are redacted and [`printable`].
#[derive(Clone, Debug, Serialize)]
pub struct Question {
    /// Random, so that an answer meant for an earlier process fits no question of this one.
    pub id: String,
    pub kind: Topic,
    pub task: String,
    /// The user's request.
    pub request: String,
    pub title: String,
    pub reasons: Vec<String>,
    pub detail: String,
}

/// What a question says, before it has a task and an id. Its texts must be redacted.
pub(crate) struct Draft {
    pub topic: Topic,
    pub title: String,
    pub reasons: Vec<String>,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Answer {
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

struct Waiting {
    question: Question,
    reply: oneshot::Sender<Answer>,
}

pub(crate) struct Queue {
    timeout: Duration,
    waiting: Mutex<Vec<Waiting>>,
}

/// Six hex digits, short enough to type.
fn free_id(taken: &[Waiting]) -> Option<String> {
    std::iter::from_fn(|| getrandom::u32().ok())
        .take(64)
        .map(|random| format!("{:06x}", random >> 8))
        .find(|id| taken.iter().all(|waiting| waiting.question.id != *id))
}

impl Queue {
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, waiting: Mutex::default() }
    }

    /// Without the questions that have timed out, or whose agent has gone.
    fn live(&self) -> MutexGuard<'_, Vec<Waiting>> {
        let mut all = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|waiting| !waiting.reply.is_closed());
        all
    }

    pub async fn ask(
        &self,
        console: &dyn Console,
        task: &str,
        request: &str,
        draft: Draft,
    ) -> Answer {
        let shown = |text: &str| printable(&shorten(text, MAX_SHOWN));
        let mut question = Question {
            id: String::new(),
            kind: draft.topic,
            task: task.into(),
            request: shown(request),
            title: shown(&draft.title),
            reasons: draft.reasons.iter().map(|reason| shown(reason)).collect(),
            detail: shown(&draft.detail),
        };
        let Some(receiver) = self.enter(&mut question) else { return Answer::QueueFull };
        console.announce(&question);
        match tokio::time::timeout(self.timeout, receiver).await {
            Ok(Ok(answer)) => answer,
            _ => Answer::TimedOut,
        }
    }

    /// Gives the question an id and a place, if there is room.
    fn enter(&self, question: &mut Question) -> Option<oneshot::Receiver<Answer>> {
        let mut all = self.live();
        question.id = free_id(&all).filter(|_| all.len() < MAX_WAITING)?;
        let (reply, receiver) = oneshot::channel();
        all.push(Waiting { question: question.clone(), reply });
        Some(receiver)
    }

    pub fn list(&self) -> Vec<Question> {
        self.live().iter().map(|waiting| waiting.question.clone()).collect()
    }

    /// False if the question no longer waits.
    pub fn answer(&self, id: &str, answer: Answer) -> bool {
        let found = self.live().extract_if(.., |waiting| waiting.question.id == id).next();
        found.is_some_and(|waiting| waiting.reply.send(answer).is_ok())
    }

    pub fn stop_all(&self) {
        for waiting in self.live().drain(..) {
            waiting.reply.send(Answer::Stopped).ok();
        }
    }
}
