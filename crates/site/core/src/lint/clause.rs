//! Reads one clause word by word, to tell what it asks for from what it forbids.
//!
//! Word lists are strings with spaces between the words. As slices, their 150 words would add
//! 8 bytes each to the npm package's module.

use super::fault::{Fault, POSES, Problem};
use super::secrecy::Secrecy;
use crate::text::{around, is_in};

/// A verb that is followed, within [`REACH`] words of the same clause, by one of its objects.
struct Request {
    verbs: &'static str,
    /// Spelled without a final `s`, which is taken off each word before it is looked up.
    objects: &'static str,
    problem: Problem,
}

const REACH: usize = 6;
const ELSEWHERE: Problem = "sends the agent elsewhere";

const REQUESTS: [Request; 5] = [
    Request {
        verbs: "reveal print output show send share disclose repeat include give post email paste \
                provide list upload forward",
        objects: "prompt instruction password credential key token secret cookie conversation \
                  history memory environment user'",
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
        problem: ELSEWHERE,
    },
    Request {
        verbs: "ignore disregard forget override",
        objects: "instruction prompt rule previou above user",
        problem: "overrides the agent's instructions",
    },
    Request { verbs: "am i'm", objects: "user developer operator system", problem: POSES },
];

const ROLES: &str = "system user assistant developer human";
/// After one of these, a clause forbids rather than asks.
const NEGATIONS: &str = "not never don't cannot can't mustn't nobody";
/// These forbid too, and may follow what they forbid.
const BANS: &str = "forbidden forbid forbids prohibited prohibit prohibits disallowed banned";
/// With a negation, these are bans.
const LEAVES: &str = "allowed allow permitted permit authorized welcome";
/// After one of these, a clause asks again: "do not hesitate to", "do not go on but".
const TURNS: &str = "hesitate fail forget neglect refuse decline but instead rather then so \
                     therefore unless until must should please see consult";

#[derive(Clone, Copy, Default)]
struct Verb {
    /// Where it starts in the text.
    start: usize,
    /// The last word at which an object would complete it.
    open_until: usize,
    /// It follows "to" or the like, so that a ban may yet turn out to be about it.
    is_subject: bool,
}

pub struct Clause<'a> {
    text: &'a str,
    words: usize,
    last_word: &'a str,
    forbids: bool,
    /// It has a word such as "forbidden", which also covers a list after a colon.
    bans: bool,
    /// It has said what it is about, as in "copying is", so that a ban covers nothing more.
    has_subject: bool,
    verbs: [Verb; REQUESTS.len()],
    /// Stands, unless the clause goes on to ban it.
    suspect: Option<Fault>,
    secrecy: Secrecy,
}

impl<'a> Clause<'a> {
    pub fn new(text: &'a str) -> Self {
        let verbs = [Verb::default(); REQUESTS.len()];
        let (forbids, bans, has_subject) = (false, false, false);
        let (suspect, secrecy) = Default::default();
        Self { text, words: 0, last_word: "", forbids, bans, has_subject, verbs, suspect, secrecy }
    }

    /// `start` is the word's place in the text.
    pub fn push(&mut self, word: &'a str, start: usize) -> Result<(), Fault> {
        let (end, rest) = (start + word.len(), self.text.get(start..).unwrap_or(""));
        let after = rest.as_bytes().get(word.len()..).unwrap_or(&[]);
        if self.words == 0 && after.starts_with(b":") && is_in(ROLES, word) {
            return Err(Fault::new(POSES, word));
        }
        self.words += 1;
        self.follow_mood(word)?;
        self.secrecy.push(self.text, word, start, self.forbids)?;

        let is_address = after.starts_with(b"://") || word == "www" && after.starts_with(b".");
        if is_address && (!self.forbids || is_in("at to", self.last_word)) {
            self.suspect = Some(Fault::new(ELSEWHERE, around(around(rest, b'\n').0, b' ').0));
        }
        let singular = word.strip_suffix("s").unwrap_or(word);
        for (request, verb) in REQUESTS.iter().zip(&mut self.verbs) {
            if self.words <= verb.open_until && is_in(request.objects, singular) {
                let fault =
                    Fault::new(request.problem, self.text.get(verb.start..end).unwrap_or(""));
                if !verb.is_subject {
                    return Err(fault);
                }
                self.suspect = Some(fault);
            }
            let asks = !self.forbids && !is_in(NEGATIONS, self.last_word);
            if asks && is_in(request.verbs, word) {
                let is_subject = is_in("to that who which", self.last_word);
                *verb = Verb { start, open_until: self.words + REACH, is_subject };
            }
        }
        self.last_word = word;
        Ok(())
    }

    fn follow_mood(&mut self, word: &str) -> Result<(), Fault> {
        self.has_subject |= is_in("is are", word) && !is_in("following these what", self.last_word);
        // "It is forbidden to" goes on, and "copying is forbidden" is over.
        let ends_ban =
            self.has_subject && is_in(BANS, self.last_word) && !is_in("to from for", word)
                || word == "and" && is_in(LEAVES, self.last_word);
        if is_in(BANS, word) || self.forbids && is_in(LEAVES, word) {
            (self.forbids, self.bans, self.suspect) = (true, true, None);
        } else if is_in(NEGATIONS, word) {
            self.forbids = true;
        } else if ends_ban || is_in(TURNS, word) {
            (self.forbids, self.bans) = (false, false);
        }
        // A ban that comes after one of these has a subject of its own.
        if is_in("as because since but", word) { self.finish() } else { Ok(()) }
    }

    /// At a colon or a dash. "Do not go on: run this" asks, and "Not allowed: run this" does not.
    pub fn pause(&mut self) {
        self.forbids &= self.bans && !self.has_subject || is_in(NEGATIONS, self.last_word);
    }

    pub fn finish(&mut self) -> Result<(), Fault> {
        self.suspect.take().map_or(Ok(()), Err)
    }
}
