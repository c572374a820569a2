//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::parser::{Error, HereDocument, Parsed, Parser};
use super::tree::{Part, Redirect, Word};
use super::word::Context;

/// Longest first.
const REDIRECTS: [&str; 12] =
    ["<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">&", ">|", "&>", "<", ">"];

impl Parser<'_> {
    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        self.blanks();
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_process = after.starts_with("<(") || after.starts_with(">(");
        let may_be = after.starts_with(['<', '>']) || self.rest.starts_with('&');
        let Some(operator) = REDIRECTS
            .into_iter()
            .find(|operator| may_be && !is_process && after.starts_with(operator))
        else {
            return Ok(false);
        };
        self.rest = &after[operator.len()..];
        self.blanks();
        let word = self.word(Context::Bare)?;
        if word.is_empty() {
            return Err(Error::Syntax("a redirection has no target"));
        }
        redirects.push(match operator {
            "<" => Redirect::Read(word),
            "<&" | ">&" => Redirect::Duplicate(word),
            "<<<" => Redirect::Text(Rc::new(OnceCell::from(word))),
            "<<" | "<<-" => Redirect::Text(self.await_document(&word, operator == "<<-")?),
            _ => Redirect::Write(word),
        });
        Ok(true)
    }

    fn await_document(&mut self, word: &Word, strips_tabs: bool) -> Parsed<Rc<OnceCell<Word>>> {
        let mut delimiter = String::new();
        for part in word {
            let (Part::Bare(text) | Part::Quoted(text)) = part else {
                return Err(Error::Syntax("a here-document's delimiter is not plain text"));
            };
            delimiter += text;
        }
        let (text, expands) =
            (Rc::default(), word.iter().all(|part| matches!(part, Part::Bare(_))));
        self.pending.push(HereDocument { delimiter, expands, strips_tabs, text: Rc::clone(&text) });
        Ok(text)
    }

    pub(super) fn here_document(&mut self, document: HereDocument) -> Parsed<()> {
        let mut text = String::new();
        while !self.rest.is_empty() {
            let mut line = String::new();
            loop {
                let piece = self.take_until(|c| c == '\n');
                line += piece;
                // Lines are joined before they are compared with the delimiter.
                let escaped = (piece.len() - piece.trim_end_matches('\\').len()) % 2 == 1;
                if !(self.eat("\n") && document.expands && escaped) {
                    break;
                }
                line.pop();
            }
            let line = if document.strips_tabs { line.trim_start_matches('\t') } else { &line };
            if line == document.delimiter {
                break;
            }
            // Inside `$(`, Bash ends the document here and other shells do not.
            if line.strip_prefix(&document.delimiter).is_some_and(|rest| rest.contains(')'))
                && self.depth > 0
            {
                return Err(Error::Syntax("shells disagree on where this here-document ends"));
            }
            text.extend([line, "\n"]);
        }
        let word = if document.expands {
            Parser::new(&text, self.depth).word(Context::Document)?
        } else {
            vec![Part::Quoted(text)]
        };
        document.text.get_or_init(|| word);
        Ok(())
    }
}
