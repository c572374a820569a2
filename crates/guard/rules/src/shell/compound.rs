//! Compound commands: groups, conditions, loops, tests and functions.

use std::rc::Rc;

use super::parser::{Error, Parsed, Parser, ends_word};
use super::tree::Body;
use super::word::Context;

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Parsed<Option<Body>> {
        if let Some(sum) = self.arithmetic("((")? {
            return Ok(Some(Body::Branches { words: vec![vec![sum]], lists: Vec::new() }));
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
        Ok(Body::Branches { words: Vec::new(), lists })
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
        Ok(Body::For { name, words, list: self.list_until(closer)? })
    }

    fn case(&mut self) -> Parsed<Body> {
        self.blanks();
        let (mut words, mut lists) = (vec![self.word(Context::Bare)?], Vec::new());
        self.lines()?;
        self.expect("in", "a `case` has no `in`")?;
        loop {
            self.lines()?;
            if self.eat_keyword("esac") {
                return Ok(Body::Branches { words, lists });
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

    pub(super) fn eat_parentheses(&mut self) -> bool {
        self.blanks();
        let after = self
            .rest
            .strip_prefix('(')
            .and_then(|rest| rest.trim_start_matches([' ', '\t']).strip_prefix(')'));
        after.map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn function(&mut self, name: String) -> Parsed<Body> {
        self.lines()?;
        Ok(Body::Function { name, body: Rc::new(self.nested(Self::command)?) })
    }
}
