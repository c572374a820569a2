//! Changes to a source, gathered and then made in one go.

pub type Span = std::ops::Range<usize>;

#[derive(Default)]
pub struct Edits(Vec<(Span, String)>);

impl Edits {
    pub fn replace(&mut self, span: Span, text: String) {
        self.0.push((span, text));
    }

    /// Insertions at one place keep their order.
    pub fn insert(&mut self, at: usize, text: String) {
        self.replace(at..at, text);
    }

    pub fn remove(&mut self, span: Span) {
        self.replace(span, String::new());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(mut self, source: &str) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let mut result = String::with_capacity(
            source.len() + self.0.iter().map(|(_, text)| text.len()).sum::<usize>(),
        );
        let mut at = 0;
        for (span, text) in self.0 {
            // What lies inside a span that is already gone goes with it.
            if span.start >= at {
                result.extend([&source[at..span.start], &text]);
                at = span.end;
            }
        }
        result + &source[at..]
    }
}
