//! Words: quoting, parameters and substitutions.

use super::escape::{Unescaped, unescape};
use super::parser::{Error, Parsed, Parser, ends_word};
use super::tree::{List, Part, Word};

/// Longest first.
const OPERATORS: [&str; 12] = [":-", ":=", ":?", ":+", "##", "%%", "-", "=", "?", "+", "#", "%"];

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Bare,
    /// After the operator of `${…}`.
    Operand,
    /// The same, inside double quotes.
    QuotedOperand,
    Quotes,
    /// A here-document or a sum, which runs to the end of the input.
    Document,
}

impl Context {
    fn is_quoted(self) -> bool {
        !matches!(self, Self::Bare | Self::Operand)
    }

    fn ends_at(self, c: char) -> bool {
        match self {
            Self::Bare => ends_word(c),
            Self::Operand | Self::QuotedOperand => c == '}',
            Self::Quotes => c == '"',
            Self::Document => false,
        }
    }
}

fn push(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Bare(last)), false) | (Some(Part::Quoted(last)), true) => *last += text,
        (_, false) => word.push(Part::Bare(text.into())),
        (_, true) => word.push(Part::Quoted(text.into())),
    }
}

impl Parser<'_> {
    /// Empty if no word starts here.
    pub(super) fn word(&mut self, context: Context) -> Parsed<Word> {
        let (mut word, quoted) = (Word::new(), context.is_quoted());
        loop {
            let plain = self
                .take_until(|c| matches!(c, '\\' | '\'' | '"' | '$' | '`') || context.ends_at(c));
            if !plain.is_empty() {
                push(&mut word, plain, quoted);
            }
            match self.peek() {
                Some(b'<' | b'>') if self.rest[1..].starts_with('(') => {
                    let fed = self.take(2) == ">(";
                    word.push(Part::Process { list: self.substitution()?, fed });
                }
                Some(b'(') if plain.ends_with('=') => word.push(self.nested(Self::array)?),
                Some(b'\\') => self.backslash(&mut word, context),
                // Whether this quote counts depends on the shell and on the operator.
                Some(b'\'') if context == Context::QuotedOperand => {
                    return Err(Error::Syntax("shells disagree on a single quote inside \"${…}\""));
                }
                Some(b'\'') if !quoted => {
                    self.take(1);
                    push(&mut word, self.take_until(|c| c == '\''), true);
                    self.expect("'", "a quote is not closed")?;
                }
                Some(b'"') if !matches!(context, Context::Quotes | Context::Document) => {
                    self.take(1);
                    let inside = self.word(Context::Quotes)?;
                    self.expect("\"", "a quote is not closed")?;
                    if inside.is_empty() {
                        push(&mut word, "", true);
                    }
                    word.extend(inside);
                }
                Some(b'$') => self.dollar(&mut word, quoted)?,
                Some(b'`') => word.push(Part::Output { list: self.backticks(context)?, quoted }),
                Some(byte) if !context.ends_at(byte.into()) => push(&mut word, self.take(1), true),
                _ if context == Context::Operand && word.iter().any(holds_process) => {
                    return Err(Error::Syntax("a process substitution is inside ${…}"));
                }
                _ => return Ok(word),
            }
        }
    }

    fn backslash(&mut self, word: &mut Word, context: Context) {
        self.take(1);
        let escapes = |c: char| matches!(c, '$' | '`' | '\\') || context.ends_at(c);
        let is_quote = context == Context::QuotedOperand && self.peek() == Some(b'"');
        if self.eat("\n") {
        } else if !context.is_quoted() || self.rest.starts_with(escapes) || is_quote {
            push(word, self.take_char(), true);
        } else {
            push(word, "\\", true);
        }
    }

    fn array(&mut self) -> Parsed<Part> {
        self.take(1);
        let mut items = Vec::new();
        loop {
            self.lines()?;
            match self.words()? {
                words if words.is_empty() => break,
                words => items.extend(words),
            }
        }
        self.expect(")", "an array is not closed").map(|()| Part::Array(items))
    }

    fn substitution(&mut self) -> Parsed<List> {
        // A here-document that was opened outside starts after the outer line, not after a line in
        // here.
        let outer = std::mem::take(&mut self.pending);
        let list = self.list()?;
        if !std::mem::replace(&mut self.pending, outer).is_empty() {
            return Err(Error::Syntax("a here-document outlasts its substitution"));
        }
        self.expect(")", "a substitution is not closed").map(|()| list)
    }

    fn backticks(&mut self, context: Context) -> Parsed<List> {
        self.take(1);
        let mut inside = String::new();
        loop {
            inside += self.take_until(|c| c == '`' || c == '\\');
            if !self.eat("\\") {
                break;
            }
            let next = self.take_char();
            if !(matches!(next, "`" | "\\" | "$") || next == "\"" && context == Context::Quotes) {
                inside.push('\\');
            }
            inside += next;
        }
        self.expect("`", "a backtick is not closed")?;
        let mut list = List::new();
        self.nested(|parser| Parser::new(&inside, parser.depth).whole(&mut list))?;
        Ok(list)
    }

    /// A sum, if the parentheses of `opener` close together. Otherwise they open a subshell.
    pub(super) fn arithmetic(&mut self, opener: &str) -> Parsed<Option<Part>> {
        let Some(after) = self.rest.strip_prefix(opener) else { return Ok(None) };
        let mut open = 1;
        let end = after.bytes().position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let Some(end) = end.filter(|end| after[*end..].starts_with("))")) else { return Ok(None) };
        self.rest = &after[end + 2..];
        let sum =
            self.nested(|parser| Parser::new(&after[..end], parser.depth).word(Context::Document))?;
        Ok(Some(Part::Arithmetic(sum)))
    }

    fn dollar(&mut self, word: &mut Word, quoted: bool) -> Parsed<()> {
        self.take(1);
        while self.eat("\\\n") {}
        if let Some(sum) = self.arithmetic("((")? {
            word.push(sum);
        } else if self.eat("(") {
            word.push(Part::Output { list: self.substitution()?, quoted });
        } else if self.eat("{") {
            word.push(self.nested(|parser| parser.braced(quoted))?);
        } else if self.eat("[") {
            return Err(Error::Syntax("$[…] is not supported"));
        } else if !quoted && self.eat("'") {
            self.escaping_quotes(word)?;
        } else if quoted || self.peek() != Some(b'"') {
            match self.name(false) {
                name if name.is_empty() => push(word, "$", quoted),
                name => word.push(Part::variable(name, quoted)),
            }
        }
        Ok(())
    }

    /// The rest of `$'…'`.
    fn escaping_quotes(&mut self, word: &mut Word) -> Parsed<()> {
        let mut escaped = false;
        let end = self.rest.bytes().position(|byte| {
            let closes = byte == b'\'' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        let text = self.take(end.ok_or(Error::Syntax("a quote is not closed"))?);
        // A shell without this kind of quote ends the text at the escaped one.
        if text.contains('\'') {
            return Err(Error::Syntax("shells disagree on a quote inside $'…'"));
        }
        match unescape(text) {
            Unescaped { plain, hides_letters: true } => word.push(Part::Escaped(plain)),
            Unescaped { plain, .. } => push(word, &plain, true),
        }
        self.take(1);
        Ok(())
    }

    fn name(&mut self, braced: bool) -> String {
        match self.peek() {
            Some(b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => return self.take(1).into(),
            Some(b'0'..=b'9') if !braced => return self.take(1).into(),
            _ => {}
        }
        // A shell joins continued lines before it reads anything, so one may break a name.
        let mut name = String::new();
        loop {
            name += self.take_until(|c| !c.is_ascii_alphanumeric() && c != '_');
            if !self.eat("\\\n") {
                return name;
            }
        }
    }

    fn braced(&mut self, quoted: bool) -> Parsed<Part> {
        let name = self.name(true);
        let _ = self.eat("[@]") || self.eat("[*]");
        let known = OPERATORS.into_iter().find(|operator| self.eat(operator));
        let operand = self.word(if quoted { Context::QuotedOperand } else { Context::Operand })?;
        self.expect("}", "a ${ is not closed")?;
        let operator = known.unwrap_or(if operand.is_empty() { "" } else { "other" }).into();
        Ok(Part::Parameter { name, operator, operand, quoted, braced: true })
    }
}

fn holds_process(part: &Part) -> bool {
    matches!(part, Part::Bare(text) if text.contains("<(") || text.contains(">("))
}
