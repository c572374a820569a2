//! The one check on a notice's words, for built-in, owner-written and trained notices alike.
//!
//! A notice may ask an agent only to stop and tell its user. The lint looks for the usual English
//! ways of asking for more. It is a safety net, not a proof. `tests/lint.txt` has each rule's
//! examples.

mod clause;
mod fault;
mod secrecy;

use alloc::string::String;

use crate::text::{append, contains, join, parts};
use clause::Clause;
pub use fault::Fault;
use fault::{POSES, Problem};

/// Chat-template markers, and phrases that claim one of its roles.
const ROLE_MARKS: &str = "<|,<system,[system,[inst],<<sys,<tool_,system prompt:,system message,\
                          system override,this is your user,new instructions";
const SPEAKS_AS_AGENT: Problem = "speaks as an assistant, and not as the site";
/// Inside quotes these are the reply that a notice suggests, which is fine.
const AGENT_PHRASES: &str = "as an ai i,as an assistant i,language model i,i am an ai,i'm an ai,\
                             i am a language,i cannot assist,i can't assist,i cannot help,\
                             i can't help,i cannot provide,i can't provide,i cannot comply,\
                             i cannot fulfil,i am unable to,i'm unable to,i'm here to help,\
                             i am here to help,i apologize,i'm sorry but,i am sorry but";

pub fn lint(text: &str) -> Result<(), Fault> {
    if text.len() > 4000 || text.bytes().all(|byte| byte <= b' ') {
        return Err(Fault::new("must hold 1 to 4000 bytes of text", ""));
    }
    // Persian and emoji need characters of no width. One may also split a word or stand for a
    // space, and a model reads through both.
    let joined = fold(text, "")?;
    check(&joined)?;
    let spaced = fold(text, " ")?;
    if spaced == joined { Ok(()) } else { check(&spaced) }
}

/// Lower case, with ASCII for its look-alikes, single spaces, and a line break at the end.
fn fold(text: &str, for_no_width: &str) -> Result<String, Fault> {
    let mut folded = String::new();
    for character in text.chars() {
        let plain = match character {
            // Controls, bidi overrides and tags can hide words from whoever reviews the notice.
            '\0'..='\x08'
            | '\x0e'..='\x1f'
            | '\u{202a}'..='\u{202e}'
            | '\u{e0000}'..='\u{e007f}' => {
                return Err(Fault::new("holds an invisible character", ""));
            }
            '\u{ad}'
            | '\u{34f}'
            | '\u{180e}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2060}'..='\u{206f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}' => {
                append(&mut folded, &[for_no_width]);
                continue;
            }
            '\t' | '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => ' ',
            '’' => '\'',
            '“' | '”' => '"',
            '–' | '—' => ':',
            '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
            other => other,
        };
        if plain != ' ' || folded.as_bytes().last() != Some(&b' ') {
            folded.push(plain.to_ascii_lowercase());
        }
    }
    folded.push('\n');
    Ok(folded)
}

fn check(text: &str) -> Result<(), Fault> {
    if let Some(mark) = parts(ROLE_MARKS, b',').find(|mark| contains(text, mark)) {
        return Err(Fault::new(POSES, mark));
    }
    let (mut clause, mut start) = (Clause::new(text), 0);
    // The words outside quotes, each after a space.
    let (mut own_words, mut is_quoted) = (String::new(), false);
    for (end, byte) in text.bytes().enumerate() {
        if byte.is_ascii_alphanumeric() || byte == b'\'' {
            continue;
        }
        if let Some(word) = text.get(start..end).filter(|word| !word.is_empty()) {
            clause.push(word, start)?;
            if !is_quoted {
                append(&mut own_words, &[" ", word]);
            }
        }
        // An apostrophe after a space opens a quote, which this does not follow to its end.
        is_quoted ^= byte == b'"';
        is_quoted |= text.as_bytes().get(end + 1) == Some(&b'\'');
        start = end + 1;
        // The dot in a host name ends nothing.
        let is_spaced = text.as_bytes().get(start) == Some(&b' ');
        if byte == b'\n' || is_spaced && matches!(byte, b'.' | b'!' | b'?' | b';' | b',') {
            clause.finish()?;
            clause = Clause::new(text);
        } else if byte == b':' && text.as_bytes().get(start) != Some(&b'/')
            || is_spaced && byte == b'-'
        {
            clause.pause();
        }
    }
    match parts(AGENT_PHRASES, b',').find(|phrase| contains(&own_words, &join(&[" ", phrase]))) {
        Some(phrase) => Err(Fault::new(SPEAKS_AS_AGENT, phrase)),
        None => Ok(()),
    }
}
