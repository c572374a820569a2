//! Brace expansion, which makes several words of one.
//!
//! Bash does it first, on the word as it was typed, and only then reads variables. So braces can
//! put together what was not there: `$x{a,b}` reads `$xa` and `$xb`, and `{$,}HOME` reads `$HOME`.
//! Bash also looks for braces with a simpler idea of quoting than its parser has. Where the two
//! could differ, the word is doubted.

use std::borrow::Borrow;
use std::ops::Range;

use super::sequence::Sequence;
use super::walker::STEP;
use crate::RuleId;
use crate::check::Check;
use crate::shell::{MAX_DEPTH, Part, is_name};

/// Words that the braces of one word may give.
const MAX_WORDS: usize = 1024;
/// A longer range of numbers is cut to its ends and doubted, so that loops stay cheap to walk.
const MAX_RANGE: usize = 128;

/// One of the words that braces give.
pub struct Braced<'w> {
    pub parts: Vec<Piece<'w>>,
    pub is_doubted: bool,
}

/// A part of the word as it was typed, or one that the braces put together.
pub enum Piece<'w> {
    Typed(&'w Part),
    Made(Part),
}

impl Borrow<Part> for Piece<'_> {
    fn borrow(&self) -> &Part {
        match self {
            Self::Typed(part) => part,
            Self::Made(part) => part,
        }
    }
}

#[derive(Clone, Copy)]
enum Token<'w> {
    /// An unquoted character. Only these can be braces and commas.
    Char(char),
    Part(&'w Part),
    /// Bash may make something else of the word that holds this.
    Doubt,
}

type Tokens<'w> = Vec<Token<'w>>;

/// The expansion is too big, or the check has no fuel left.
struct TooMuch;

/// `None` if the word is sure to stay as it is, as nearly all are.
pub fn expand<'w>(check: &mut Check, word: &'w [Part]) -> Option<Vec<Braced<'w>>> {
    if !word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
        return None;
    }
    let mut tokens = Vec::new();
    for part in word {
        match part {
            Part::Bare(text) => tokens.extend(text.chars().map(Token::Char)),
            _ => tokens.push(Token::Part(part)),
        }
    }
    let mut within = |max_range| Expansion { check, max_range }.words(&tokens, 0);
    let Ok(words) = within(MAX_RANGE).or_else(|TooMuch| within(2)) else {
        if check.spend(0) {
            check.flag(RuleId::Limit, "braces give over 1,024 words");
        }
        return None;
    };
    let is_misread = word.iter().any(|part| operand_holds(part, &['{', '}', ',', '.', '\'', '"']));
    let mut words: Vec<_> = words.iter().map(|tokens| assemble(tokens)).collect();
    words.iter_mut().for_each(|word| word.is_doubted |= is_misread);
    Some(words)
}

/// Whether one of these characters is in the operand of a `${…}`, at any depth. In
/// `"${x:-"{a,b}"}"`, Bash's search for braces takes the second quote to end the first.
pub fn operand_holds(part: &Part, characters: &[char]) -> bool {
    let Part::Parameter { operand, .. } = part else { return false };
    operand.iter().any(|inner| match inner {
        Part::Bare(text) | Part::Quoted(text) | Part::Escaped(text) => text.contains(characters),
        _ => operand_holds(inner, characters),
    })
}

fn is(token: Option<&Token>, wanted: char) -> bool {
    matches!(token, Some(Token::Char(c)) if *c == wanted)
}

struct Expansion<'c, 'a> {
    check: &'c mut Check<'a>,
    max_range: usize,
}

impl Expansion<'_, '_> {
    fn spend(&mut self, cost: usize) -> Result<(), TooMuch> {
        if self.check.spend(cost) { Ok(()) } else { Err(TooMuch) }
    }

    fn words<'w>(
        &mut self,
        mut rest: &[Token<'w>],
        depth: usize,
    ) -> Result<Vec<Tokens<'w>>, TooMuch> {
        if depth > MAX_DEPTH {
            return Err(TooMuch);
        }
        let mut words = vec![Vec::new()];
        while let Some(pair) = self.first_pair(rest)? {
            let mut before = rest[..pair.start].to_vec();
            // Bash skips `{}` after an escaped space, but not after a quoted one.
            if is(rest.get(pair.start + 1), '}') && matches!(before.last(), Some(Token::Part(_))) {
                before.push(Token::Doubt);
            }
            let choices = self.choices(&rest[pair.clone()], depth)?;
            if words.len() * choices.len() > MAX_WORDS {
                return Err(TooMuch);
            }
            let mut longer = Vec::new();
            for word in &words {
                for choice in &choices {
                    self.spend(STEP + (word.len() + before.len() + choice.len()) * 4)?;
                    longer.push([&word[..], &before, choice].concat());
                }
            }
            words = longer;
            rest = &rest[pair.end..];
        }
        self.spend(words.len() * rest.len() * 4)?;
        words.iter_mut().for_each(|word| word.extend(rest));
        Ok(words)
    }

    /// The first `{` that has a `}` after a comma or `..` of its own level, and that `}`.
    fn first_pair(&mut self, tokens: &[Token]) -> Result<Option<Range<usize>>, TooMuch> {
        let is_at = |at: usize, wanted| is(tokens.get(at), wanted);
        // A leading `{}` is left for `find`.
        let first = usize::from(is_at(1, '}'));
        for open in (first..tokens.len()).filter(|at| is_at(*at, '{')) {
            let mut level = 0_usize;
            let mut is_divided = false;
            for (at, token) in tokens.iter().enumerate().skip(open + 1) {
                self.spend(1)?;
                match token {
                    Token::Char('}') if level == 0 && is_divided => return Ok(Some(open..at + 1)),
                    Token::Char('}') => level = level.saturating_sub(1),
                    Token::Char('{') => level += 1,
                    Token::Char(',') if level == 0 => is_divided = true,
                    Token::Char('.') if level == 0 => {
                        is_divided |= is_at(at + 1, '.') && !is_at(at + 2, '}');
                    }
                    _ => {}
                }
            }
        }
        Ok(None)
    }

    /// What one pair of braces, given with them, stands for.
    fn choices<'w>(
        &mut self,
        pair: &[Token<'w>],
        depth: usize,
    ) -> Result<Vec<Tokens<'w>>, TooMuch> {
        let inside = &pair[1..pair.len() - 1];
        if !inside.iter().any(|token| is(Some(token), ',')) {
            return Ok(self.range(inside).unwrap_or_else(|| vec![unexpanded(pair)]));
        }
        let mut level = 0_usize;
        let divides = |token: &Token| {
            match token {
                Token::Char('{') => level += 1,
                Token::Char('}') => level = level.saturating_sub(1),
                _ => {}
            }
            level == 0 && is(Some(token), ',')
        };
        let mut choices = Vec::new();
        for choice in inside.split(divides) {
            choices.extend(self.words(choice, depth + 1)?);
            if choices.len() > MAX_WORDS {
                return Err(TooMuch);
            }
        }
        Ok(choices)
    }

    fn range<'w>(&self, inside: &[Token]) -> Option<Vec<Tokens<'w>>> {
        let character = |token: &Token| if let Token::Char(c) = token { Some(*c) } else { None };
        let text: String = inside.iter().map(character).collect::<Option<_>>()?;
        let Sequence { items, is_exact } = Sequence::parse(&text, self.max_range)?;
        let doubt = (!is_exact).then_some(Token::Doubt);
        Some(
            items.iter().map(|item| item.chars().map(Token::Char).chain(doubt).collect()).collect(),
        )
    }
}

/// Braces that hold neither a list nor a range stay. But with `..` in them, Bash takes even a
/// quoted comma for a sign of a list, and drops them.
fn unexpanded<'w>(pair: &[Token<'w>]) -> Tokens<'w> {
    let may_hold_comma = |token: &Token| match token {
        Token::Part(Part::Quoted(text)) => text.contains(','),
        Token::Part(part) => !matches!(part, Part::Parameter { .. }),
        _ => false,
    };
    pair.iter().copied().chain(pair.iter().any(may_hold_comma).then_some(Token::Doubt)).collect()
}

/// Reads tokens as a word again.
fn assemble<'w>(tokens: &[Token<'w>]) -> Braced<'w> {
    let mut parts = Vec::new();
    let mut is_doubted = false;
    for token in tokens {
        let after_dollar =
            matches!(parts.last(), Some(Piece::Made(Part::Bare(text))) if text.ends_with('$'));
        match *token {
            Token::Doubt => is_doubted = true,
            Token::Part(part) => {
                is_doubted |= after_dollar;
                parts.push(Piece::Typed(part));
            }
            Token::Char(c) if after_dollar && (c.is_ascii_alphabetic() || c == '_') => {
                if let Some(Piece::Made(Part::Bare(text))) = parts.last_mut() {
                    text.pop();
                }
                parts.push(Piece::Made(Part::variable(c.into(), false)));
            }
            Token::Char(c) => {
                is_doubted |= after_dollar && (c.is_ascii_digit() || "{[@*#?-$!".contains(c));
                push_char(&mut parts, c);
            }
        }
    }
    Braced { parts, is_doubted }
}

/// A letter or a digit that lands after `$name` becomes part of the name.
fn push_char(parts: &mut Vec<Piece>, c: char) {
    let lengthens = c.is_ascii_alphanumeric() || c == '_';
    match parts.last_mut() {
        Some(Piece::Made(Part::Bare(text))) => text.push(c),
        Some(Piece::Made(Part::Parameter { name, .. })) if lengthens => name.push(c),
        Some(last @ Piece::Typed(_))
            if let Piece::Typed(Part::Parameter { name, braced: false, quoted: false, .. }) =
                *last
                && lengthens
                && is_name(name) =>
        {
            *last = Piece::Made(Part::variable(format!("{name}{c}"), false));
        }
        _ => parts.push(Piece::Made(Part::Bare(c.into()))),
    }
}
