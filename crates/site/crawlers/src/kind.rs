//! What a crawler comes for.

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Training,
    AiSearch,
    Assistant,
    Agent,
    SearchEngine,
    Preview,
    FeedReader,
    Monitor,
    #[default]
    Other,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Training,
        Self::AiSearch,
        Self::Assistant,
        Self::Agent,
        Self::SearchEngine,
        Self::Preview,
        Self::FeedReader,
        Self::Monitor,
        Self::Other,
    ];

    /// As settings, JSON and the database spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Training => "training",
            Self::AiSearch => "ai-search",
            Self::Assistant => "assistant",
            Self::Agent => "agent",
            Self::SearchEngine => "search-engine",
            Self::Preview => "preview",
            Self::FeedReader => "feed-reader",
            Self::Monitor => "monitor",
            Self::Other => "other",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Training => "Training",
            Self::AiSearch => "AI search",
            Self::Assistant => "Assistant",
            Self::Agent => "Agent",
            Self::SearchEngine => "Search engine",
            Self::Preview => "Preview",
            Self::FeedReader => "Feed reader",
            Self::Monitor => "Monitor",
            Self::Other => "Other",
        }
    }

    /// Takes the name as people type it: `AI search`, `ai_search`, `agents`.
    pub fn named(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase().replace([' ', '_'], "-");
        let singular = text.strip_suffix('s').unwrap_or(&text);
        Self::ALL.into_iter().find(|kind| kind.name() == singular)
    }

    /// Whether a model reads the page before the next request, so that a notice can stop it.
    pub fn reads_notices(self) -> bool {
        matches!(self, Self::Assistant | Self::Agent)
    }
}
