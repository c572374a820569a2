use std::collections::BTreeSet;
use std::sync::LazyLock;

use hedgerow_core::{decoy, veil};
use phonenumber::metadata::DATABASE;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@([\w-]+(?:\.[\w-]+)*\.\pL{2,})").unwrap());
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\+?[0-9](?:[ .()-]{0,3}[0-9]){6,}").unwrap());
static FICTIONAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\+441632960[0-9]{3}$").unwrap());

fn fake(real: &str, key: u64) -> String {
    decoy::text(real, &mut decoy::source(key, real))
}

fn pieces(text: &str, key: u64) -> Vec<(String, String)> {
    let mut pieces = Vec::new();
    veil::cut(text, &mut decoy::source(key, text), &mut |piece, filler| {
        pieces.push((piece.into(), filler.into()))
    });
    pieces
}

/// Asserts that all that could be harvested is reserved, and counts it.
fn harmless(text: &str) -> usize {
    for address in ADDRESS.captures_iter(text) {
        let reserved = ["example.com", "example.net", "example.org", "example.invalid"];
        assert!(reserved.contains(&&address[1]), "{text}");
    }
    for number in NUMBER.find_iter(text) {
        assert!(FICTIONAL.is_match(number.as_str()), "{text}");
    }
    ADDRESS.find_iter(text).count() + NUMBER.find_iter(text).count()
}

const CONTACT: &str = concat!(
    r"[a-z][a-z0-9._+]{0,12}@[a-zü0-9]{1,9}(\.[a-z]{2,6}){1,3}",
    r"|\+?[0-9]{2,4}[ .-]?[0-9]{3}[ -]?[0-9]{2,6}|\([0-9]{3}\) [0-9]{3}-[0-9]{4}"
);

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: 2000,
        ..Default::default()
    })]

    #[test]
    fn a_harvested_contact_looks_real_and_is_reserved(contact in CONTACT, key: u64) {
        prop_assert_eq!(harmless(&fake(&format!("Reach us on {contact}, any day."), key)), 1);
    }

    #[test]
    fn a_link_is_reserved_however_it_was_written(
        scheme in "mailto|MAILTO|tel|sms",
        rest in "[a-z0-9%?=+@]{0,5}",
        key: u64,
    ) {
        prop_assert_eq!(harmless(&decoy::link(&format!("{scheme}:{rest}"), key)), 1);
    }

    #[test]
    fn spans_read_with_their_fillers_spell_nobody(contact in CONTACT, key: u64) {
        let pieces = pieces(&contact, key).into_iter();
        let read: String = pieces.flat_map(|(piece, filler)| [piece, filler]).collect();
        harmless(&read);
        prop_assert!(!read.contains(&contact));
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
fn decoys_keep_the_script_and_the_shape() {
    for (real, shape) in [
        ("Ada Lovelace, £12.50!", r"^[AEIOU][a-z]{2} [A-Z][a-z]{7}, £\d\d\.\d\d!$"),
        ("Привет, мир", r"^\p{Cyrillic}{6}, \p{Cyrillic}{3}$"),
        ("مرحبا ١٢٣", r"^\p{Arabic}{5} [٠-٩]{3}$"),
        ("नमस्ते", r"^\p{Devanagari}{6}$"),
        ("สวัสดี", r"^\p{Thai}{6}$"),
        ("山田さん、メール👩‍👩‍👧", r"^\p{Han}{2}\p{Hiragana}{2}、\p{Katakana}ー\p{Katakana}👩‍👩‍👧$"),
        ("გამარჯობა", r"^\p{Georgian}{9}$"),
    ] {
        for key in 0..50 {
            let decoy = fake(real, key);
            assert!(
                decoy != real && Regex::new(shape).unwrap().is_match(&decoy),
                "{real} became {decoy}"
            );
        }
    }
}

#[test]
fn a_number_of_any_shape_becomes_another_from_the_drama_range() {
    for real in [
        "089 / 12 34 56 78",
        "089/1234-5679",
        "(202) 555-0147",
        "(+44) 20 7946 0000",
        "０３－１２３４－５６７８",
        "＋８１（３）１２３４ー５６７８",
        "01\u{202f}23\u{202f}45\u{202f}67\u{202f}89",
        "+441632960123",
    ] {
        for key in 0..3000 {
            let decoy = fake(real, key);
            assert!(decoy != real && FICTIONAL.is_match(&decoy), "{real} became {decoy}");
        }
    }
    assert_eq!(decoy::link("tel:+441632960123", 7), format!("tel:{}", fake("+441632960123", 7)));
}

#[test]
fn libphonenumber_takes_no_decoy_for_a_number_in_any_country() {
    let countries: Vec<_> = DATABASE.iter().filter_map(|plan| plan.id().parse().ok()).collect();
    let dialled_from = |number: &str| {
        let parsed = countries.iter().map(|country| phonenumber::parse(Some(*country), number));
        parsed.flatten().filter(phonenumber::is_valid).count()
    };
    assert!(dialled_from("+44 20 7946 0000") > 200);
    // The drama range in its national form, which is why decoys never take that.
    assert!(dialled_from("01632 960557") > 0);
    for (key, real) in
        (0..).zip(["089 / 12 34 56 78", "(202) 555-0147", "０３－１２３４－５６７８"])
    {
        for decoy in [fake(real, key), decoy::link(&format!("tel:{real}"), key)] {
            assert_eq!(dialled_from(&decoy), 0, "{real} became {decoy}");
        }
    }
    let range: BTreeSet<_> =
        (0..20_000).map(|key| fake(&format!("555014{}", key % 10), key)).collect();
    assert_eq!(range.len(), 1000);
    for decoy in range {
        assert!(!phonenumber::parse(None, &decoy).unwrap().is_valid(), "{decoy}");
    }
}

#[test]
fn an_address_is_cut_at_its_at_sign_and_no_filler_is_its_domain() {
    for real in [
        "q@example.com",
        "q@example.net",
        "q@example.org",
        "q@example.invalid",
        "q@EXAMPLE.INVALID",
        "ｑｕｉｌｌｏｎ＠ｙａｍａｄａ．ｊｐ",
        "संपर्क@डाटामेल.भारत",
        "بريد@مثال.مصر",
    ] {
        for key in 0..50 {
            let pieces = pieces(real, key);
            let (_, filler) =
                pieces.iter().find(|(piece, _)| piece.ends_with(['@', '＠'])).expect(real);
            assert!(filler.contains(".invalid "), "{real}: {filler}");
            assert!(!real.to_lowercase().ends_with(filler.trim_end()), "{real}: {filler}");
        }
    }
}

#[test]
fn an_address_of_any_spelling_gets_a_reserved_domain() {
    let reserved = Regex::new(r"[@＠)]example\.(com|net|org)$").unwrap();
    for real in [
        "hanako＠yamada-kogyo.example",
        "info(at)mueller-werkzeug.example",
        "jürgen@müller-werkzeug.test",
        "ｔａｒｏ＠ｙａｍａｄａ．ｊｐ",
        "info@日本語.jp",
        "用户@例子.中国",
    ] {
        assert!(reserved.is_match(&fake(real, 1)), "{real} became {}", fake(real, 1));
    }
}

#[test]
fn a_link_agrees_with_its_label() {
    let label = fake("ada@larkspur.test", 7);
    assert_eq!(
        decoy::link("mailto:ada@larkspur.test?cc=ben@larkspur.test", 7),
        format!("mailto:{label}")
    );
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
