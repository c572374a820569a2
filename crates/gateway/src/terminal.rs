//! Questions shown in the gateway's own terminal, and answers typed there.

use std::io::Write;
use std::sync::Arc;

use hedgerow_session::{Console, Question, Session, shorten};

const MAX_REQUEST_SHOWN: usize = 300;

pub struct Terminal {
    /// Otherwise only a question's title is shown, and the page has the rest.
    pub takes_answers: bool,
}

impl Console for Terminal {
    fn announce(&self, question: &Question) {
        let Question { id, task, title, reasons, detail, request, .. } = question;
        let mut text = format!("Question {id}, in task {task}: {}\n", title.replace('\n', " "));
        if self.takes_answers {
            let request = format!("Request: {}", shorten(request, MAX_REQUEST_SHOWN));
            let lines = [&request, detail].into_iter().chain(reasons).flat_map(|part| part.lines());
            // Marked, so that no line of the agent's can pass for one of ours.
            text.extend(lines.map(|line| format!("  | {line}\n")));
            text += &format!(
                "Type `y {id}` to approve, `n {id}` to refuse, or `panic` to stop everything.\n"
            );
        }
        std::io::stderr().write_all(text.as_bytes()).ok();
    }

    fn warn(&self, line: &str) {
        eprintln!("{line}");
    }
}

/// Takes answers from standard input. Each names its question, because another may have taken its
/// place while the person was typing.
pub fn listen(session: Arc<Session>) {
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let answer = |id: &str, approves| match session.answer(id, approves) {
            true => "Answered.".to_owned(),
            false => "No such question is waiting.".to_owned(),
        };
        let set_panic = |stopped, done: &str| match runtime.block_on(session.set_panic(stopped)) {
            Ok(()) => done.to_owned(),
            Err(error) => format!("That failed: {error}"),
        };
        for line in std::io::stdin().lines().map_while(Result::ok) {
            let reply = match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                [] => continue,
                ["y" | "yes", id] => answer(id, true),
                ["n" | "no", id] => answer(id, false),
                ["panic"] => set_panic(true, "Stopped. Type `resume` to lift this."),
                ["resume"] => set_panic(false, "Resumed."),
                _ => "Type `y ID`, `n ID`, `panic` or `resume`.".into(),
            };
            eprintln!("{reply}");
        }
    });
}
