//! Makes the words that Bash is given to print.
//!
//! A real Bash reads these, so they must be unable to do anything else. There is no parenthesis or
//! backtick at all, and so no substitution. Separators and redirections come only from [`QUOTED`],
//! in quotes or after a backslash. Each construct closes what it opens, and a lone `$` is never
//! followed by what could open another. Capitals are never bare, as `{Z..a}` holds a backtick.

use fastrand::Rng;

/// Text that needs no quotes to stay in its word.
const BARE: &[&str] =
    &["a", "b", "c", "1", "é", "/", "-", ".", "..", ",", ":", "=", "a=", "*", "?", "%", "~", "~/"];
/// Characters that mean something outside quotes, and some that do not.
const QUOTED: &[&str] = &[
    "a", "b", " ", " ", "\t", "\n", ";", "&", "|", "<", ">", "#", "{", "}", ",", "~", "*", "/", ":",
];
/// What may follow a backslash in `$'…'`.
const ESCAPES: &[&str] = &[
    "a",
    "b",
    "e",
    "E",
    "f",
    "n",
    "r",
    "t",
    "v",
    "\\",
    "\"",
    "?",
    "q",
    "8",
    "x",
    "x41",
    "x2c",
    "x{41}",
    "101",
    "040",
    "u0041",
    "U00000042",
    "xc3\\xa9",
    "351",
    "0",
    "cA",
];
const RANGES: &[&str] = &[
    "1..4", "3..1", "-2..1", "08..11", "1..7..3", "5..1..-2", "1..2..0", "1..500", "a..d", "c..a",
    "a..f..2", "1..a", "a..", "1..3..a", "'a'..c", "é..a",
];
/// `x`, `y` and `xa` get random values. `e` is empty, and `u` is never set.
const NAMES: &[&str] = &["x", "x", "x", "x", "y", "y", "y", "y", "e", "e", "xa", "HOME", "IFS"];
const VALUES: &[&str] =
    &["a", "b", "c", " ", " ", "  ", "\t", "\n", ",", ":", "*", "~", "{a,b}", "\\", "\"", "$y"];
const SEPARATORS: &[&str] = &["", ",", ":,", " ,", " ", "\n", "a"];
/// Without `?`, which would end the shell.
const OPERATORS: &[&str] = &[":-", ":-", ":-", "-", ":=", "=", ":+", "+", "#", "##", "%", "%%"];

pub struct Case {
    /// Sets every variable that an earlier case may have changed, but for `IFS`.
    pub assignments: String,
    pub word: String,
}

pub struct Generator {
    random: Rng,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed) }
    }

    pub fn case(&mut self) -> Case {
        let mut assignments = format!("e=; xa=q; x={}; y={}", self.value(), self.value());
        if self.random.u8(..4) == 0 {
            let operator = self.pick(&["=", "=", "+="]);
            assignments += &format!("; y{operator}{}", self.word(1));
        }
        if self.random.u8(..5) == 0 {
            assignments += &format!("; IFS='{}'", self.pick(SEPARATORS));
        }
        Case { assignments, word: self.word(2) }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn several(&mut self, most: usize, mut one: impl FnMut(&mut Self) -> String) -> String {
        (0..self.random.usize(..=most)).map(|_| one(self)).collect()
    }

    fn value(&mut self) -> String {
        format!("'{}'", self.several(5, |this| this.pick(VALUES).into()))
    }

    fn word(&mut self, depth: u8) -> String {
        self.part(depth) + &self.several(3, |this| this.part(depth))
    }

    fn part(&mut self, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 17 } else { 22 }) {
            0..5 => self.pick(BARE).into(),
            5 => format!("\\{}", self.pick(QUOTED)),
            6 => self.pick(&["\\'", "\\\"", "\\\\", "\\$", "''", "\"\"", "$/", "$,"]).into(),
            7 => format!("'{}'", self.several(3, Self::in_single_quotes)),
            8 => format!("$'{}'", self.several(2, Self::in_escaping_quotes)),
            9..12 => {
                let opener = self.pick(&["\"", "\"", "\"", "$\""]);
                format!("{opener}{}\"", self.several(3, |this| this.in_double_quotes(depth)))
            }
            12..16 => self.variable(),
            16 => format!("{{{}}}", self.pick(RANGES)),
            17 => self.parameter(|this| this.operand(depth - 1)),
            18 => self.pick(&["{", "}", "{}", "{$,a}"]).into(),
            _ => {
                let choice = |this: &mut Self| this.several(2, |this| this.part(depth - 1));
                let first = choice(self);
                format!("{{{first}{}}}", self.several(2, |this| format!(",{}", choice(this))))
            }
        }
    }

    /// Mostly ends the name, so that the text after it does not make it that of an unset variable.
    fn variable(&mut self) -> String {
        let name = if self.random.u8(..40) == 0 { "u" } else { self.pick(NAMES) };
        match self.random.u8(..12) {
            0..3 => format!("${name}"),
            3 => format!("${name}\\\n"),
            _ => format!("${{{name}}}"),
        }
    }

    fn parameter(&mut self, operand: impl FnMut(&mut Self) -> String) -> String {
        let (name, operator) = (self.pick(&["x", "x", "y", "y", "e", "u"]), self.pick(OPERATORS));
        // `${u=…}` would set it for the later cases.
        let operator = if name == "u" { ":-" } else { operator };
        format!("${{{name}{operator}{}}}", self.several(2, operand))
    }

    /// Has no bare brace, which would end the parameter early.
    fn operand(&mut self, depth: u8) -> String {
        match self.random.u8(..5) {
            0 => " ".into(),
            1 => self.variable(),
            2 => format!("\"{}\"", self.several(2, |this| this.in_double_quotes(depth))),
            3 => format!("'{}'", self.pick(&["a", " ", "", "a,b"])),
            _ => self.pick(BARE).into(),
        }
    }

    fn in_single_quotes(&mut self) -> String {
        let choices = if self.random.bool() { QUOTED } else { &["a", "\\", "\"", "$x"] };
        self.pick(choices).into()
    }

    fn in_escaping_quotes(&mut self) -> String {
        match self.random.bool() {
            true => format!("\\{}", self.pick(ESCAPES)),
            false => self.pick(QUOTED).into(),
        }
    }

    fn in_double_quotes(&mut self, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 8 } else { 9 }) {
            0..3 => self.pick(QUOTED).into(),
            3 => format!("\\{}", self.pick(QUOTED)),
            4 => self.pick(&["'", "\\'", "\\\"", "\\\\", "\\$", "$/", "$ "]).into(),
            5..8 => self.variable(),
            _ => self.parameter(|this| match this.random.u8(..4) {
                0 => this.variable(),
                1 => this.pick(&["\"a b\"", "\"a,b\"", "\"{a,b}\"", "\\}", " "]).into(),
                _ => this.pick(BARE).into(),
            }),
        }
    }
}
