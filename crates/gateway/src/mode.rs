//! `--mode`, which several commands take.

use hedgerow_session::Mode;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ModeName {
    /// A call that would ask is denied
    Strict,
    /// A call that asks waits for a person
    Supervised,
    /// Verdicts are logged, and nothing is blocked or changed, except by a panic stop
    LogOnly,
}

impl From<ModeName> for Mode {
    fn from(name: ModeName) -> Self {
        match name {
            ModeName::Strict => Self::Strict,
            ModeName::Supervised => Self::Supervised,
            ModeName::LogOnly => Self::LogOnly,
        }
    }
}
