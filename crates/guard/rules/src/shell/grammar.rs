//! Lists, pipelines and simple commands.

use super::parser::{Error, Parsed, Parser, ends_word};
use super::tree::{Body, Chain, Command, List, Part, Redirect, Word};
use super::word::Context;

const CLOSERS: [&str; 8] = ["then", "do", "done", "fi", "elif", "else", "esac", "}"];

impl<'a> Parser<'a> {
    pub(super) fn whole(&mut self, list: &mut List) -> Parsed<()> {
        self.chains(list)?;
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(Error::Syntax("something closes that was never opened"))
        }
    }

    pub(super) fn list(&mut self) -> Parsed<List> {
        let mut list = List::new();
        self.nested(|parser| parser.chains(&mut list))?;
        Ok(list)
    }

    pub(super) fn blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.take_until(|c| c == '\n');
        }
    }

    pub(super) fn lines(&mut self) -> Parsed<()> {
        self.blanks();
        while self.eat("\n") {
            for document in std::mem::take(&mut self.pending) {
                self.here_document(document)?;
            }
            self.blanks();
        }
        Ok(())
    }

    /// The next word if it is short enough to be reserved.
    pub(super) fn keyword(&self) -> &'a str {
        let end = self.rest.bytes().take(10).position(|b| ends_word(b.into()));
        self.rest.get(..end.unwrap_or(self.rest.len().min(10))).unwrap_or("")
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    pub(super) fn list_until(&mut self, closer: &str) -> Parsed<List> {
        let list = self.list()?;
        if self.eat_keyword(closer) {
            Ok(list)
        } else {
            Err(Error::Syntax("a block is not closed"))
        }
    }

    fn ends_case(&self) -> bool {
        self.rest.starts_with(";;") || self.rest.starts_with(";&")
    }

    fn chains(&mut self, list: &mut List) -> Parsed<()> {
        loop {
            self.lines()?;
            if matches!(self.peek(), None | Some(b')'))
                || self.ends_case()
                || CLOSERS.contains(&self.keyword())
            {
                return Ok(());
            }
            let (mut all_and, mut pipelines) =
                (!self.rest.starts_with('!'), vec![self.pipeline()?]);
            while self.rest.starts_with("&&") || self.rest.starts_with("||") {
                all_and &= self.take(2) == "&&" && !self.rest.trim_start().starts_with('!');
                self.lines()?;
                pipelines.push(self.pipeline()?);
            }
            let background = self.eat("&");
            list.push(Chain { pipelines, all_and, background });
            if !background && !self.ends_case() && !self.eat(";") && self.peek() != Some(b'\n') {
                return Ok(());
            }
        }
    }

    fn pipeline(&mut self) -> Parsed<Vec<Command>> {
        while self.eat_keyword("!") || self.eat_keyword("coproc") || self.eat_time() {}
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.lines()?;
            commands.push(self.command()?);
        }
        Ok(commands)
    }

    /// With flags, `time` is left to the table of programs.
    fn eat_time(&mut self) -> bool {
        self.keyword() == "time"
            && !self.rest[4..].trim_start().starts_with('-')
            && self.eat("time")
    }

    pub(super) fn command(&mut self) -> Parsed<Command> {
        self.blanks();
        let mut redirects = Vec::new();
        let body = match self.compound()? {
            Some(body) => body,
            None => self.simple(&mut redirects)?,
        };
        while self.redirect(&mut redirects)? {}
        Ok(Command { body, redirects })
    }

    pub(super) fn words(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.blanks();
            match self.word(Context::Bare)? {
                word if word.is_empty() => return Ok(words),
                word => words.push(word),
            }
        }
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<Body> {
        let mut words = Vec::new();
        loop {
            while self.redirect(redirects)? {}
            let word = self.word(Context::Bare)?;
            match word.as_slice() {
                [] if words.is_empty() && redirects.is_empty() => {
                    return Err(Error::Syntax("a command is missing"));
                }
                [] => return Ok(Body::Simple(words)),
                [Part::Bare(name)] if words.is_empty() && self.eat_parentheses() => {
                    return self.function(name.clone());
                }
                _ => words.push(word),
            }
        }
    }
}
