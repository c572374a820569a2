use std::sync::LazyLock;

use hedgerow_core::{pick, veil};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

static HARVESTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[@＠]\w|\d(?:[ .()-]{0,3}\d){6}").unwrap());

fn cut(text: &str, longest: u32, key: u64) -> Vec<(String, String)> {
    let mut pieces = Vec::new();
    veil::cut(text, longest, &mut pick::source(key, text), &mut |piece, filler| {
        pieces.push((piece.into(), filler.into()))
    });
    pieces
}

fn pieces(text: &str, key: u64) -> Vec<(String, String)> {
    cut(text, veil::COARSE, key)
}

const CONTACT: &str = concat!(
    r"[a-z][a-z0-9._+]{0,12}@[a-zü0-9]{1,9}(\.[a-z]{2,6}){1,3}",
    r"|\+?[0-9]{2,4}[ .-]?[0-9]{3}[ -]?[0-9]{2,6}|\([0-9]{3}\) [0-9]{3}-[0-9]{4}",
    r"|ｑｕｉｌｌｏｎ＠ｙａｍａｄａ．ｊｐ|संपर्क@डाटामेल\.भारत|بريد@مثال\.مصر"
);

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 2000,
        ..Default::default()
    })]

    #[test]
    fn pieces_read_with_their_fillers_spell_no_contact(contact in CONTACT, key: u64) {
        for longest in [veil::FINE, veil::COARSE] {
            let pieces = cut(&contact, longest, key);
            let shown: String = pieces.iter().map(|(piece, _)| &**piece).collect();
            let read: String = pieces.into_iter().flat_map(<[_; 2]>::from).collect();
            prop_assert_eq!(&shown, &contact);
            prop_assert!(!HARVESTED.is_match(&read), "{}", read);
        }
    }

    #[test]
    fn cuts_fall_between_graphemes(
        text in concat!(
            r"([a-e \r\n1@＠ａ]|@[\u{900}-\u{d7f}]|\pM|\p{Cf}|\p{Arabic}|\p{Thai}",
            r"|\p{Hangul}|\p{Katakana}|\p{Greek}|\p{Emoji}|\PC){0,40}",
        ),
        key: u64,
    ) {
        let pieces = pieces(&text, key);
        let graphemes: Vec<_> =
            pieces.iter().flat_map(|(piece, _)| piece.graphemes(true)).collect();
        prop_assert_eq!(graphemes, text.graphemes(true).collect::<Vec<_>>());
    }
}

#[test]
fn joined_words_stay_whole() {
    for text in ["مرحبا بالعالم الواسع جدا", "नमस्ते दुनिया क्षत्रिय विद्यालय"]
    {
        let pieces = pieces(text, 3);
        assert!(pieces.len() > 1 && pieces[1..].iter().all(|(piece, _)| piece.starts_with(' ')));
    }
}

#[test]
fn a_short_name_never_stays_in_one_piece() {
    for key in 0..200 {
        let text = format!("{}Ada Lee", " ".repeat(key as usize % 12));
        assert!(pieces(&text, key).iter().all(|(piece, _)| !piece.contains("Ada Lee")));
    }
}
