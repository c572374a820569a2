//! What happened in a task, tied to the chat in which it happened.
//!
//! Two chats with one key and one greeting are one task. They differ in the calls that they hold,
//! so an approval counts only in a chat that holds the approved call.

use std::collections::{HashMap, HashSet, VecDeque};

use hedgerow_rules::Finding;

use crate::call::{Passage, Source, ToolCall};

const MAX_KEPT: usize = 1024;

/// Where in a chat a warning belongs.
pub(crate) enum Anchor {
    /// In the result of the call with this fingerprint.
    Call(String),
    /// After the model's message that ends so.
    Text(String),
}

#[derive(Default)]
pub(crate) struct Trail {
    /// Each with the fingerprint of its call.
    approvals: VecDeque<(String, Vec<Finding>)>,
    warnings: VecDeque<(Anchor, String)>,
}

fn keep<T>(all: &mut VecDeque<T>, item: T) {
    all.push_front(item);
    all.truncate(MAX_KEPT);
}

impl Trail {
    pub fn approve(&mut self, call: &ToolCall, findings: Vec<Finding>) {
        keep(&mut self.approvals, (call.fingerprint(), findings));
    }

    /// What is approved in the chat that holds these calls or, given none, in the whole task.
    pub fn approved(&self, history: Option<&[ToolCall]>) -> Vec<Finding> {
        if self.approvals.is_empty() {
            return Vec::new();
        }
        let held: Option<HashSet<_>> =
            history.map(|calls| calls.iter().map(ToolCall::fingerprint).collect());
        let counts = |call: &String| held.as_ref().is_none_or(|held| held.contains(call));
        self.approvals
            .iter()
            .filter(|(call, _)| counts(call))
            .flat_map(|(_, all)| all.clone())
            .collect()
    }

    pub fn warn(&mut self, anchor: Anchor, warning: String) {
        keep(&mut self.warnings, (anchor, warning));
    }

    /// The agent never saw a denied call, so its requests would let the model forget the denial.
    pub fn restore_warnings(&self, history: &[ToolCall], passages: &mut [Passage]) {
        if self.warnings.is_empty() {
            return;
        }
        let ids: HashMap<_, _> =
            history.iter().map(|call| (call.fingerprint(), &call.id)).collect();
        for Passage { source, texts } in passages {
            let Some(text) = texts.last_mut() else { continue };
            let found = self.warnings.iter().find(|(anchor, _)| match (anchor, &*source) {
                (Anchor::Call(call), Source::Result(id)) => ids.get(call) == Some(&id),
                (Anchor::Text(end), Source::Model) => text.trim_end().ends_with(end),
                _ => false,
            });
            if let Some((_, warning)) = found {
                text.push_str(warning);
            }
        }
    }
}
