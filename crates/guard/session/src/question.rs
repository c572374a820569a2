//! What a person is asked, and what they may answer.

use hedgerow_rules::Verdict;
use serde::{Deserialize, Serialize};

use crate::audit::{Entry, Event};
use crate::text::{printable, shorten};

/// Of each text in a question, but for its detail, which is never cut.
pub(crate) const MAX_SHOWN: usize = 64 << 10;
/// Nobody is asked to approve more than this.
pub(crate) const MAX_DETAIL: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    #[default]
    Call,
    Rules,
    Tools,
}

/// Its texts are redacted and [`printable`]. Held ones are stored as JSON.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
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
    /// The pieces of the call that the reasons are about.
    pub marks: Vec<String>,
    /// What an approval for the task stops asking about.
    pub widens: Vec<String>,
    /// The rules that an approval for the project adds.
    pub rules: Vec<String>,
    /// What else bears on the answer.
    pub notes: Vec<String>,
    /// In milliseconds since 1970.
    pub deadline: i64,
    /// Nothing waits for the answer. The agent has to make the call again.
    pub is_held: bool,
}

impl Question {
    /// Makes its texts fit to show. They must be redacted already.
    pub(crate) fn shown(mut self) -> Self {
        let lists = [&mut self.reasons, &mut self.marks, &mut self.widens, &mut self.notes];
        for text in lists.into_iter().flatten().chain([&mut self.request, &mut self.title]) {
            *text = printable(&shorten(text, MAX_SHOWN));
        }
        self.detail = printable(&self.detail);
        self
    }

    /// The log's record of an answer, which names what it answers.
    pub(crate) fn entry(&self, answer: Answer) -> Entry {
        let is_approved = matches!(answer, Answer::Approved(_));
        let about = if self.kind == Topic::Call { format!("\n{}", self.detail) } else { "".into() };
        Entry::new(&self.task, Event::Answer, &self.title)
            .verdict(if is_approved { Verdict::Allow } else { Verdict::Deny })
            .detail(format!("{}{about}", answer.describe()))
    }
}

/// How far an approval reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    Call,
    #[default]
    Task,
    /// Adds the question's rules for every task in this workspace.
    Project,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Answer {
    Approved(Extent),
    Refused,
    TimedOut,
    Unattended,
    Abandoned,
    QueueFull,
    Stopped,
}

impl Answer {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Approved(Extent::Call) => "the user approved it once",
            Self::Approved(Extent::Task) => "the user approved it",
            Self::Approved(Extent::Project) => "the user approved it for the project",
            Self::Refused => "the user refused",
            Self::TimedOut => "nobody answered in time",
            Self::Unattended => "nobody was there to answer",
            Self::Abandoned => "the agent stopped waiting",
            Self::QueueFull => "too many questions are waiting",
            Self::Stopped => "a panic stop began",
        }
    }
}

/// Six hex digits, short enough to type.
pub(crate) fn random_id() -> Option<String> {
    getrandom::u32().ok().map(|random| format!("{:06x}", random >> 8))
}
