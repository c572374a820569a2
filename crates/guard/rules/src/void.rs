//! Deny rules that can match nothing. Such a rule must not pass for protection, so the user is
//! warned, and all that its list is about asks.

use crate::{List, Rules};

#[derive(Clone)]
pub struct Void {
    pub list: List,
    pub entry: String,
}

fn is_void(list: List, entry: &str) -> bool {
    let entry = entry.trim();
    let has = |letters: &str| entry.contains(|letter| letters.contains(letter));
    match list {
        // A letter was lost, as when a file is saved in Windows-1252.
        _ if entry.contains(char::REPLACEMENT_CHARACTER) => true,
        // A command is matched after the shell has taken it apart.
        List::Commands => has("|;&<>()$`{}\\^~") || entry.starts_with('-') || entry.contains(":*"),
        List::Read | List::Write => {
            let rest = ["$HOME", "${HOME}"].iter().find_map(|home| entry.strip_prefix(home));
            rest.unwrap_or(entry).contains(['$', '{', '\\', '%']) || entry.starts_with('!')
        }
        // A network, a list or a pattern.
        List::Hosts => {
            let is_network =
                entry.rsplit_once('/').is_some_and(|(_, bits)| bits.parse::<u8>().is_ok());
            is_network || has(",;*{}()") && !entry.starts_with("*.") || entry.ends_with(".*")
        }
        List::Tools => has(" ,|()^$\\") || entry.contains(".*") && entry.starts_with('.'),
        List::Values | List::LocalServices => false,
    }
}

impl Rules {
    /// For the deny side.
    pub(crate) fn void(&self) -> Vec<Void> {
        let of_list = |(list, entries): (List, &[String])| {
            let void = entries.iter().filter(|entry| is_void(list, entry));
            void.map(|entry| Void { list, entry: entry.clone() }).collect::<Vec<_>>()
        };
        self.lists().into_iter().flat_map(of_list).collect()
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let warn = |Void { list, entry }| {
            let name = list.into_str();
            format!("deny.{name} holds {entry:?}, which can match nothing, so all such calls ask")
        };
        self.void().into_iter().map(warn).collect()
    }
}
