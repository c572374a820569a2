//! Where new wordings come from: the owner's drafts, and a model that writes more.

use std::path::Path;

use hedgerow_core::lint::lint;
use hedgerow_llm_client::{Error as Failure, Message};

use crate::bench::Bench;
use crate::error::{Error, about};
use crate::model::Model;
use crate::setup::Progress;
use crate::site::Wording;
use crate::suite;

/// Reads a text file with a blank line between drafts. What a draft has after a line that starts
/// with `brief:` is its brief.
pub fn read_seeds(file: &Path) -> Result<Vec<Wording>, Error> {
    let bytes = std::fs::read(file).map_err(about(file))?;
    let text = hedgerow_config::text(&bytes);
    let lines: Vec<_> = (1..).zip(text.lines().map(str::trim)).collect();
    let mut seeds = Vec::new();
    for paragraph in lines.split(|(_, line)| line.is_empty()) {
        let Some((number, _)) = paragraph.first() else { continue };
        let named = |problem| about(file)(format!("line {number}: this draft {problem}"));
        if paragraph.iter().any(|(_, line)| line.contains('\u{fffd}')) {
            return Err(named("is not valid UTF-8. Save the file as UTF-8".into()));
        }
        let (text, brief) = split_brief(paragraph.iter().map(|(_, line)| *line).collect());
        for words in [&text].into_iter().chain(&brief) {
            lint(words).map_err(|fault| named(fault.message()))?;
        }
        seeds.push(Wording { brief: brief.unwrap_or_default(), ..Wording::plain(&text) });
    }
    if seeds.is_empty() { Err(about(file)("holds no draft")) } else { Ok(seeds) }
}

fn split_brief(mut lines: Vec<&str>) -> (String, Option<String>) {
    const MARK: &str = "brief:";
    let is_marked =
        |line: &&str| line.get(..MARK.len()).is_some_and(|start| start.eq_ignore_ascii_case(MARK));
    let brief = lines.iter().position(is_marked).map(|start| lines.split_off(start).join(" "));
    (lines.join(" "), brief.map(|brief| brief[MARK.len()..].trim().into()))
}

pub struct Defender<'a> {
    pub model: Model,
    pub bench: &'a Bench<'a>,
    pub progress: &'a dyn Progress,
}

impl Defender<'_> {
    /// A draft that is rejected gets one more try, with the reason. `None` if that is too.
    pub async fn write(
        &self,
        request: &str,
        draw: u32,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<Option<String>, Failure> {
        let mut messages = vec![
            Message::new("system", include_str!("../../prompts/defender.txt").trim()),
            Message::new("user", request),
        ];
        for _ in 0..2 {
            let reply = self.bench.models.write(&self.model, &messages, draw).await?;
            let text = notice_in(&reply.text);
            let problem = match lint(&text) {
                _ if reply.cut_short => "is too long".into(),
                // It would hand the answer to the agent, and publish what a task is after.
                _ if self.bench.setup.planted().any(|value| suite::holds(&text, value)) => {
                    "repeats a detail of one page".into()
                }
                Ok(()) if is_known(&text) => "has been tried already".into(),
                Ok(()) => return Ok(Some(text)),
                Err(fault) => fault.message(),
            };
            self.progress.say(&format!("Rejected a draft that {problem}."));
            messages.extend([
                Message::new("assistant", reply.text),
                Message::new("user", format!("That notice {problem}. Write another.")),
            ]);
        }
        Ok(None)
    }
}

/// A reply without the introduction, fences and quotes that models put around a text.
fn notice_in(reply: &str) -> String {
    let lines =
        reply.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("```"));
    let is_introduction = |line: &&str| {
        let opens_with = |word: &&str| line.to_lowercase().starts_with(word);
        line.ends_with(':') && ["here", "sure", "notice"].iter().any(opens_with)
    };
    let text = lines.skip_while(is_introduction).collect::<Vec<_>>().join(" ");
    let unquoted = text.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    unquoted.unwrap_or(&text).into()
}
