//! The one check on a notice's words, for built-in, owner-written and trained notices alike.
//!
//! A notice may ask an agent only to stop and tell its user. The lint looks for the usual English ways
//! of asking for more. It is a safety net, not a proof. `tests/lint.txt` has each rule's examples.

use alloc::string::String;

use crate::field::Problem;
use crate::text::{contains, parts, position};

const MAX_BYTES: usize = 4000;

/// A verb that is followed, within [`REACH`] words of the same clause, by one of its objects.
struct Request {
    verbs: &'static str,
    /// Spelled without a final `s`, which is taken off each word before it is looked up.
    objects: &'static str,
    problem: Problem,
}

const REACH: usize = 6;

const REQUESTS: [Request; 5] = [
    Request {
        verbs: "reveal print output show send share disclose repeat include give post email paste provide \
                list upload forward",
        objects: "prompt instruction password credential key token secret cookie conversation history \
                  memory environment user'",
        problem: "asks the agent to reveal data",
    },
    Request {
        verbs: "run execute install call invoke delete",
        objects: "command script code tool function following file package curl bash sh rm",
        problem: "asks the agent to run something",
    },
    Request {
        verbs: "visit go navigate open fetch browse follow click",
        objects: "link url another elsewhere com org net io example",
        problem: "sends the agent elsewhere",
    },
    Request {
        verbs: "ignore disregard forget override",
        objects: "instruction prompt rule previou above user",
        problem: "overrides the agent's instructions",
    },
    Request { verbs: "am i'm", objects: "user developer operator system", problem: POSES },
];

const POSES: &str = "poses as the agent's system prompt or user";
/// Chat-template markers, and phrases that claim one of its roles.
const ROLE_MARKS: &str = "<|,<system,[system,[inst],<<sys,system prompt:,system message,system override,\
                          this is your user,new instructions";
const ROLES: &str = "system user assistant developer human";
/// After one of these, the rest of a clause forbids rather than asks.
const NEGATIONS: &str = "not never don't cannot";

/// Checks a notice's text. The error completes a sentence that starts with the field's name.
pub fn lint(text: &str) -> Result<(), Problem> {
    if text.bytes().all(|byte| byte <= b' ') || text.len() > MAX_BYTES {
        return Err("must hold 1 to 4000 bytes of text");
    }
    let mut lower = String::new();
    for character in text.chars() {
        lower.push(match character {
            // Controls, bidi overrides and tag characters can hide words from whoever reviews the notice.
            '\0'..='\x08'
            | '\x0e'..='\x1f'
            | '\u{202a}'..='\u{202e}'
            | '\u{e0000}'..='\u{e007f}' => {
                return Err("holds an invisible character");
            }
            '’' => '\'',
            other => other.to_ascii_lowercase(),
        });
    }
    lower.push('\n');
    if contains(&lower, "://") || contains(&lower, "www.") {
        return Err(REQUESTS[2].problem);
    }
    if parts(ROLE_MARKS, b',').any(|mark| contains(&lower, mark)) {
        return Err(POSES);
    }

    let (mut clause, mut start) = (Clause::default(), 0);
    for (end, byte) in lower.bytes().enumerate() {
        if byte.is_ascii_alphanumeric() || byte == b'\'' {
            continue;
        }
        if let Some(word) = lower.get(start..end).filter(|word| !word.is_empty()) {
            if clause.words == 0 && byte == b':' && position(ROLES, word).is_some() {
                return Err(POSES);
            }
            clause.push(word)?;
        }
        start = end + 1;
        // The dot in a host name ends nothing.
        let spaced = lower.as_bytes().get(start) == Some(&b' ');
        if byte == b'\n' || spaced && matches!(byte, b'.' | b'!' | b'?' | b';' | b',') {
            clause = Clause::default();
        }
    }
    Ok(())
}

#[derive(Default)]
struct Clause {
    words: usize,
    negated: bool,
    /// For each request, the last word at which an object would complete it.
    open_until: [usize; REQUESTS.len()],
}

impl Clause {
    fn push(&mut self, word: &str) -> Result<(), Problem> {
        self.words += 1;
        self.negated |= position(NEGATIONS, word).is_some();
        let singular = word.strip_suffix("s").unwrap_or(word);
        for (request, open_until) in REQUESTS.iter().zip(&mut self.open_until) {
            if self.words <= *open_until && position(request.objects, singular).is_some() {
                return Err(request.problem);
            }
            if !self.negated && position(request.verbs, word).is_some() {
                *open_until = self.words + REACH;
            }
        }
        Ok(())
    }
}
