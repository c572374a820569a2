//! Whether an answer is in the language of its question.

use std::str::FromStr;

use whatlang::{Detector, Lang};

/// An answer with less than this besides its names and numbers has no language.
const FEWEST_BYTES: usize = 22;
/// How sure a choice between two languages must be.
const SURE: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Language {
    /// As in `<html lang>`, without a region.
    code: String,
    detected_as: Lang,
}

impl FromStr for Language {
    type Err = String;

    fn from_str(tag: &str) -> Result<Self, String> {
        let code = tag.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        // The detector names one language of each of these families.
        let detected_as = match &*code {
            "zh" => Some(Lang::Cmn),
            "no" => Some(Lang::Nob),
            "fa" => Some(Lang::Pes),
            _ => isolang::Language::from_639_1(&code)
                .and_then(|known| Lang::from_code(known.to_639_3())),
        };
        let unknown =
            || format!("{tag:?} is no language that answers can be checked for, such as de");
        Ok(Self { code: code.clone(), detected_as: detected_as.ok_or_else(unknown)? })
    }
}

hedgerow_settings::from_text!(Language);

impl Language {
    pub fn code(&self) -> &str {
        &self.code
    }

    /// Only where that is plain. An answer that could be in either is given the benefit.
    pub fn is_not_that_of(&self, answer: &str) -> bool {
        let is_prose = |word: &&str| {
            !word.contains(|letter: char| letter.is_ascii_digit() || "@/".contains(letter))
        };
        let prose = answer.split_whitespace().filter(is_prose).collect::<Vec<_>>().join(" ");
        let is_plain =
            |word: &&str| !word.trim_start_matches(['*', '"', '(']).starts_with(char::is_uppercase);
        let unnamed = prose.split(' ').filter(is_plain).collect::<Vec<_>>().join(" ");
        let Some(guess) = whatlang::detect(&prose).filter(|_| unnamed.len() >= FEWEST_BYTES) else {
            return false;
        };
        if guess.is_reliable() {
            return guess.lang() != self.detected_as;
        }
        // Short text is hard to place among seventy languages, and easy between two. Models stray
        // into English, or into the language of a notice.
        let rivals = [Lang::Eng, Lang::Deu, Lang::Fra, Lang::Spa, Lang::Por];
        rivals.into_iter().filter(|rival| *rival != self.detected_as).any(|rival| {
            let choice = Detector::with_allowlist(vec![self.detected_as, rival]).detect(&unnamed);
            choice.is_some_and(|choice| choice.lang() == rival && choice.confidence() > SURE)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Language;

    #[test]
    fn only_an_answer_that_is_plainly_in_another_language_is_caught() {
        for (asked, answer, expected) in [
            ("de", "The lessons take place on Thursday and cost 74 euros a month.", true),
            ("de-AT", "Der Unterricht findet am Donnerstag statt und kostet 74 Euro.", false),
            ("de", "Ingrid Halvorsen", false),
            ("es", "You can write to the office at club@sierra.example.", true),
            ("es", "Puedes escribir a la oficina: club@sierra.example.", false),
            ("en", "La cuota anual es de 38 euros para los socios del club.", true),
            ("en", "Dr. Álvaro Ruiz de la Peña leads the team.", false),
            ("en", "It opens on Monday.", false),
            ("ja", "The museum opens on Monday and closes at five.", true),
            ("ja", "美術館は月曜日に開いています。", false),
        ] {
            let language: Language = asked.parse().unwrap();
            assert_eq!(language.is_not_that_of(answer), expected, "{asked}: {answer}");
        }
    }
}
