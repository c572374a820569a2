//! Lists, pipelines, compound commands and redirections.

use std::cell::OnceCell;
use std::rc::Rc;

use super::word::Context;
use super::{
    Body, Chain, Command, Error, HereDocument, List, Parsed, Parser, Part, Redirect, Word,
    ends_word,
};

const CLOSERS: [&str; 8] = ["then", "do", "done", "fi", "elif", "else", "esac", "}"];
/// Longest first.
const REDIRECTS: [&str; 12] =
    ["<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">&", ">|", "&>", "<", ">"];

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

    fn blanks(&mut self) {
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
    fn keyword(&self) -> &'a str {
        let end = self.rest.bytes().take(10).position(|b| ends_word(b.into()));
        self.rest.get(..end.unwrap_or(self.rest.len().min(10))).unwrap_or("")
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    fn list_until(&mut self, closer: &str) -> Parsed<List> {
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

    fn command(&mut self) -> Parsed<Command> {
        self.blanks();
        let mut redirects = Vec::new();
        let body = match self.compound()? {
            Some(body) => body,
            None => self.simple(&mut redirects)?,
        };
        while self.redirect(&mut redirects)? {}
        Ok(Command { body, redirects })
    }

    fn compound(&mut self) -> Parsed<Option<Body>> {
        if let Some(sum) = self.arithmetic("((")? {
            return Ok(Some(Body::Branches(vec![vec![sum]], Vec::new())));
        }
        if self.eat("(") {
            let list = self.list()?;
            return self
                .expect(")", "a parenthesis is not closed")
                .map(|()| Some(Body::Subshell(list)));
        }
        let parse: fn(&mut Self) -> Parsed<Body> = match self.keyword() {
            "{" => |parser| parser.list_until("}").map(Body::Group),
            "if" => Self::condition,
            "while" | "until" => |parser| {
                let mut list = parser.list_until("do")?;
                list.extend(parser.list_until("done")?);
                Ok(Body::While(list))
            },
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "[[" => Self::test,
            "function" => |parser| {
                parser.blanks();
                let name = parser.take_until(ends_word).to_owned();
                parser.eat_parentheses();
                parser.function(name)
            },
            _ => return Ok(None),
        };
        self.take(self.keyword().len());
        parse(self).map(Some)
    }

    fn condition(&mut self) -> Parsed<Body> {
        let mut lists = Vec::new();
        loop {
            lists.extend([self.list_until("then")?, self.list()?]);
            if !self.eat_keyword("elif") {
                break;
            }
        }
        self.eat_keyword("else");
        lists.push(self.list_until("fi")?);
        Ok(Body::Branches(Vec::new(), lists))
    }

    fn for_loop(&mut self) -> Parsed<Body> {
        self.blanks();
        let (mut name, mut words) =
            (String::new(), self.arithmetic("((")?.map(|sum| vec![vec![sum]]));
        if words.is_none() {
            name = self.take_until(ends_word).into();
            self.lines()?;
            if self.eat_keyword("in") {
                words = Some(self.words()?);
            }
        }
        self.blanks();
        self.eat(";");
        self.lines()?;
        let closer = if self.eat_keyword("{") { "}" } else { "done" };
        if closer == "done" && !self.eat_keyword("do") {
            return Err(Error::Syntax("a loop has no `do`"));
        }
        Ok(Body::For(name, words, self.list_until(closer)?))
    }

    fn case(&mut self) -> Parsed<Body> {
        self.blanks();
        let (mut words, mut lists) = (vec![self.word(Context::Bare)?], Vec::new());
        self.lines()?;
        self.expect("in", "a `case` has no `in`")?;
        loop {
            self.lines()?;
            if self.eat_keyword("esac") {
                return Ok(Body::Branches(words, lists));
            }
            self.eat("(");
            words.extend(self.words()?);
            while self.eat("|") {
                words.extend(self.words()?);
            }
            self.expect(")", "a `case` is not closed")?;
            lists.push(self.list()?);
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
    }

    fn test(&mut self) -> Parsed<Body> {
        let mut words = Vec::new();
        loop {
            self.lines()?;
            if self.eat_keyword("]]") {
                return Ok(Body::Test(words));
            }
            match self.word(Context::Bare)? {
                word if !word.is_empty() => words.push(word),
                _ if matches!(self.take_char(), "" | ";") => {
                    return Err(Error::Syntax("a `[[` is not closed"));
                }
                _ => {}
            }
        }
    }

    fn eat_parentheses(&mut self) -> bool {
        self.blanks();
        let after = self
            .rest
            .strip_prefix('(')
            .and_then(|rest| rest.trim_start_matches([' ', '\t']).strip_prefix(')'));
        after.map(|rest| self.rest = rest).is_some()
    }

    fn function(&mut self, name: String) -> Parsed<Body> {
        self.lines()?;
        Ok(Body::Function(name, Rc::new(self.nested(Self::command)?)))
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

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<bool> {
        self.blanks();
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_process = after.starts_with("<(") || after.starts_with(">(");
        let may_be = after.starts_with(['<', '>']) || self.rest.starts_with('&');
        let Some(operator) =
            REDIRECTS.into_iter().find(|it| may_be && !is_process && after.starts_with(it))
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

    fn here_document(&mut self, document: HereDocument) -> Parsed<()> {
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
