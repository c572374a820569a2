//! The session itself: how it is set up, and what a person can do to it.

use std::sync::Arc;
use std::time::Duration;

use hedgerow_rules::{Guard, TaskRules};
use tokio::sync::{Mutex, OnceCell};

use crate::error::Error;
use crate::judge::Judge;
use crate::layers::{Briefing, Layers};
use crate::oversight::{Mode, Oversight};
use crate::queue::{Answer, Console, Question, Queue};
use crate::recall::{Met, Recall, Trust};
use crate::scope::TaskScope;
use crate::store::Store;
use crate::task::{Task, Tasks};

const PANIC_POLL: Duration = Duration::from_millis(200);

pub struct Settings {
    pub mode: Mode,
    /// The agent's files are on this machine. Otherwise every use of a file asks.
    pub has_disk: bool,
    /// Every task's rules. Without them, an advisor derives each task's and a person confirms them.
    pub rules: Option<TaskRules>,
    pub trust: Trust,
    pub layers: Layers,
    /// How long a question waits before it is denied.
    pub ask_timeout: Duration,
    /// What a person answers questions with. It is redacted like any secret.
    pub token: Option<String>,
}

/// All that is remembered of one task.
pub(crate) struct TaskState {
    pub task: Arc<Task>,
    pub scope: TaskScope,
    pub met: Mutex<Met>,
    pub briefing: OnceCell<Briefing>,
}

impl TaskState {
    pub fn new(task: Task) -> Self {
        Self {
            task: Arc::new(task),
            scope: TaskScope::default(),
            met: Mutex::default(),
            briefing: OnceCell::new(),
        }
    }
}

/// One for a process, shared by all its requests. [`Session::admit`] is the way in.
pub struct Session {
    pub(crate) oversight: Arc<Oversight>,
    pub(crate) judge: Judge,
    pub(crate) recall: Recall,
    pub(crate) rules: Option<TaskRules>,
    pub(crate) layers: Layers,
    pub(crate) tasks: Tasks<TaskState>,
}

impl Session {
    pub fn new(guard: Guard, store: Store, console: Arc<dyn Console>, settings: Settings) -> Self {
        let Settings { mode, has_disk, rules, trust, layers, ask_timeout, token } = settings;
        let queue = Queue::new(ask_timeout);
        let oversight = Arc::new(Oversight { mode, token, store, queue, console });
        Self {
            judge: Judge::new(oversight.clone(), guard, has_disk),
            recall: Recall::new(oversight.clone(), trust),
            oversight,
            rules,
            layers,
            tasks: Tasks::new(),
        }
    }

    /// Those that are waiting, oldest first.
    pub fn questions(&self) -> Vec<Question> {
        self.oversight.queue.list()
    }

    /// False if the question no longer waits.
    pub fn answer(&self, id: &str, approves: bool) -> bool {
        self.oversight.queue.answer(id, if approves { Answer::Approved } else { Answer::Refused })
    }

    pub async fn is_stopped(&self) -> Result<bool, Error> {
        Ok(self.oversight.store.is_stopped().await?)
    }

    /// Fails during a panic stop. An adapter calls it before each step that cannot be taken back.
    pub async fn ensure_running(&self) -> Result<(), Error> {
        self.oversight.ensure_running().await
    }

    /// Begins or lifts a panic stop. Beginning one ends every question that waits.
    pub async fn set_panic(&self, stopped: bool) -> Result<(), Error> {
        if stopped {
            self.oversight.queue.stop_all();
        }
        Ok(self.oversight.store.set_panic(stopped).await?)
    }

    /// Ends the waiting questions whenever another process begins a panic stop, which it can only
    /// write to the database. Never returns.
    pub async fn watch_for_panic(&self) {
        loop {
            tokio::time::sleep(PANIC_POLL).await;
            if self.is_stopped().await.is_ok_and(|stopped| stopped) {
                self.oversight.queue.stop_all();
            }
        }
    }
}
