//! The hosts that have hooks, and what each calls things.

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// Cursor
    Cursor,
}

impl Host {
    /// Below the project's root, or below the home folder.
    pub fn settings_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Cursor => ".cursor/hooks.json",
        }
    }

    /// The variable that holds the project's root while a hook runs.
    pub fn root_variable(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("CLAUDE_PROJECT_DIR"),
            Self::Gemini => Some("GEMINI_PROJECT_DIR"),
            Self::Codex | Self::Cursor => None,
        }
    }

    /// The events that the guard needs: the user's prompt, a call, and its result come first.
    pub(crate) fn events(self) -> &'static [&'static str] {
        match self {
            Self::Claude | Self::Codex => &["UserPromptSubmit", "PreToolUse", "PostToolUse"],
            Self::Gemini => &["BeforeAgent", "BeforeTool", "AfterTool"],
            Self::Cursor => &[
                "beforeSubmitPrompt",
                "preToolUse",
                "postToolUse",
                "beforeShellExecution",
                "beforeMCPExecution",
                "beforeReadFile",
            ],
        }
    }

    /// Codex runs a call whose hook says `ask`, and Cursor does so for some events.
    pub(crate) fn can_ask(self) -> bool {
        matches!(self, Self::Claude | Self::Gemini)
    }
}
