//! Answers typed in the gateway's own terminal.

use std::sync::Arc;

use crate::gateway::Gateway;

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
                [word @ ("panic" | "resume")] => {
                    match runtime.block_on(gateway.set_panic(word == "panic")) {
                        Ok(()) if word == "panic" => "Stopped. Type `resume` to lift this.".into(),
                        Ok(()) => "Resumed.".into(),
                        Err(error) => format!("That failed: {error}"),
                    }
                }
                _ => "Type `y ID`, `n ID`, `panic` or `resume`.".into(),
            };
            eprintln!("{reply}");
        }
    });
}
