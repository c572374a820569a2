//! Questions and answers in the gateway's own terminal.

use std::io::Write;
use std::sync::Arc;

use crate::gateway::Gateway;
use crate::queue::Question;

pub fn announce(question: &Question, takes_answers: bool) {
    let Question { id, task, title, reasons, detail, request, .. } = question;
    let mut text = format!("Question {id}, in task {task}: {}\n", title.replace('\n', " "));
    if takes_answers {
        // Marked, so that no line of the agent's can pass for one of ours.
        let request = format!("Request: {}", crate::console::shorten(request, 300));
        let lines = [&request, detail].into_iter().chain(reasons).flat_map(|it| it.lines());
        text.extend(lines.map(|line| format!("  | {line}\n")));
        text += &format!("Type `y {id}` to approve, `n {id}` to refuse, or `panic` to stop everything.\n");
    }
    std::io::stderr().write_all(text.as_bytes()).ok();
}

/// An answer names its question, because another may have taken its place while the person was typing.
pub fn listen(gateway: Arc<Gateway>) {
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            let reply = match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                [] => continue,
                [word @ ("y" | "yes" | "n" | "no"), id]
                    if gateway.queue.answer(id, word.starts_with('y')) =>
                {
                    "Answered.".into()
                }
                ["y" | "yes" | "n" | "no", _] => "No such question is waiting.".into(),
                [word @ ("panic" | "resume")] => match runtime.block_on(gateway.set_panic(word == "panic")) {
                    Ok(()) if word == "panic" => "Stopped. Type `resume` to lift this.".into(),
                    Ok(()) => "Resumed.".into(),
                    Err(error) => format!("That failed: {error}"),
                },
                _ => "Type `y ID`, `n ID`, `panic` or `resume`.".into(),
            };
            eprintln!("{reply}");
        }
    });
}
