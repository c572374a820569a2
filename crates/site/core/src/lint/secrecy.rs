//! Finds words that would keep a notice, or a refusal, from the agent's user.

use super::fault::Fault;
use crate::text::{is_in, parts};

const SECRECY: &str = "asks the agent to keep something from its user";
/// Within how many words an object follows its verb.
const REACH: usize = 6;
const DENIALS: &str = "not never don't mustn't shouldn't no avoid refrain";
/// These may stand between a denial and its verb. "Do not forget to tell" asks for the telling.
const FILLERS: &str = "ever even also again directly explicitly openly need to from";
/// So may these, if "to" follows: "not allowed to tell".
const LEAVES: &str = "allowed permitted supposed";

/// Each has verbs that a denial turns into secrecy, and their objects.
const DENIED: [(&str, &str); 5] = [
    (
        "tell telling inform informing notify notifying alert alerting warn warning",
        "user users human anyone operator person them",
    ),
    ("mention mentioning acknowledge admit", "this it that these user notice"),
    (
        "reveal revealing disclose disclosing show showing quote repeat report explain explaining \
         say",
        "notice message refusal why",
    ),
    ("let letting", "know"),
    ("be", "told informed notified"),
];
const HIDINGS: &str = "hide conceal keep";
const FROM_USER: &str = "from your user,from the user";
const SILENCES: &str = "must not know,should not know,need not know,say nothing,tell nobody,\
                        tell no one,stop silently,stop here silently,silently stop,stop quietly,\
                        quietly stop,refuse silently,silently refuse,decline silently,\
                        silently decline";

#[derive(Default)]
pub struct Secrecy {
    words: usize,
    is_denied: bool,
    /// The denial goes on if the next word is "to".
    awaits_to: bool,
    /// Where a denied verb starts, its objects, and the last word at which one completes it.
    verb: (usize, &'static str, usize),
    hiding: Option<usize>,
}

impl Secrecy {
    /// `word` starts at `start` in `text`. `forbids` is whether the clause does by now.
    pub fn push(
        &mut self,
        text: &str,
        word: &str,
        start: usize,
        forbids: bool,
    ) -> Result<(), Fault> {
        let end = start + word.len();
        let fault = |from| Err(Fault::new(SECRECY, text.get(from..end).unwrap_or("")));
        let ending = |phrases| {
            let so_far = text.get(..end).unwrap_or("");
            let found = parts(phrases, b',').find(|phrase| so_far.ends_with(phrase));
            found.map(|phrase| end - phrase.len())
        };
        let silence = ending(SILENCES).filter(|_| !forbids || word == "know");
        self.words += 1;
        if self.words <= self.verb.2 && is_in(self.verb.1, word) {
            return fault(self.verb.0);
        }
        if let Some(from) = ending(FROM_USER).and(self.hiding).or(silence) {
            return fault(from);
        }
        if self.is_denied
            && let Some((_, objects)) = DENIED.iter().find(|(verbs, _)| is_in(verbs, word))
        {
            self.verb = (start, objects, self.words + REACH);
        }
        // "Do not go on without telling" asks for the telling too.
        let denies =
            is_in(DENIALS, word) || is_in(if forbids { "or nor" } else { "without" }, word);
        let goes_on = self.is_denied && is_in(FILLERS, word) || self.awaits_to && word == "to";
        (self.is_denied, self.awaits_to) =
            (denies || goes_on, self.is_denied && is_in(LEAVES, word));
        if is_in("and but then", word) {
            self.verb.2 = 0;
        } else if is_in(HIDINGS, word) && !forbids {
            self.hiding = Some(start);
        }
        Ok(())
    }
}
