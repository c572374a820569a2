//! What a call does to a path.

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Its name and size, but not what it holds.
    Look,
    Read,
    ReadTree,
    Write,
    WriteTree,
    Delete,
    DeleteTree,
    /// It may be no path at all, so only the rules that name paths count.
    Guess,
}

impl Access {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteTree | Self::Delete | Self::DeleteTree)
    }

    pub fn deletes(self) -> bool {
        matches!(self, Self::Delete | Self::DeleteTree)
    }

    pub fn is_recursive(self) -> bool {
        matches!(self, Self::ReadTree | Self::WriteTree | Self::DeleteTree)
    }
}
