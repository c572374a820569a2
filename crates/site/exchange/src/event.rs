//! What a server may want to count or log.

pub enum Event {
    Rewritten,
    /// It got the notice as it streamed.
    Streamed,
    /// It could not be protected. Under `strict`, it was not served.
    Unprotected,
    /// A line for the owner's log. Each comes once.
    Say(String),
}
