//! What the screen reads of a tool.

#[derive(Clone, Copy)]
pub struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
}
