use hedgerow_settings::Settings;
use hedgerow_terms::{Terms, markdown};
use proptest::prelude::*;

fn terms() -> String {
    Terms::new(&Settings::default(), None).text()
}

/// With `T` for the terms, and `L` for a long text.
fn written(document: &str, is_guide: bool) -> String {
    let long = "é".repeat(600);
    let bytes = markdown::add(document.replace('L', &long).as_bytes(), &terms(), is_guide).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    let start: String = text.chars().take(markdown::REACH).collect();
    assert!(start.contains(&terms()), "{text}");
    text.replace(&format!("{} <!-- hedgerow 1 -->", terms()), "T").replace(&long, "L")
}

#[test]
fn the_terms_follow_front_matter_and_the_title() {
    for (document, expected) in [
        ("Text.\n", "T\n\nText.\n"),
        ("\u{feff}- item\r\n", "\u{feff}T\r\n\r\n- item\r\n"),
        ("# A\nText.", "# A\n\nT\n\nText."),
        ("A\n==\n> [!NOTE]\n", "A\n==\n\nT\n\n> [!NOTE]\n"),
        ("---\na: 1\n---\n\n# A\n---\n", "---\na: 1\n---\n\n# A\n\nT\n\n---\n"),
        ("+++\r\na = 1\r\n+++\r\nText.", "+++\r\na = 1\r\n+++\r\n\r\nT\r\n\r\nText."),
        ("---js\n{}\n---\nText.", "---js\n{}\n---\n\nT\n\nText."),
        ("\n---\na: 1\n---\nText.", "\n---\na: 1\n---\n\nT\n\nText."),
        ("{\n  \"a\": 1\n}\nText.", "{\n  \"a\": 1\n}\n\nT\n\nText."),
        ("<!-- made\n-->\n# A\n", "<!-- made\n-->\n# A\n\nT\n\n"),
        ("---\nNo front matter.\n", "T\n\n---\nNo front matter.\n"),
        ("```\n# code\n```\n", "T\n\n```\n# code\n```\n"),
    ] {
        assert_eq!(written(document, false), expected);
    }
}

#[test]
fn what_is_long_does_not_push_them_out_of_reach() {
    assert_eq!(written("---\na: L\n---\n# A\n", false), "---\n# T\na: L\n---\n# A\n\nT\n\n");
    assert_eq!(written("# L\n", false), "T\n\n# L\n");
    assert_eq!(written("# A\n\n> L\n", true), "# A\n\n> T\n\n\n> L\n");
}

#[test]
fn a_guide_keeps_its_summary_next_to_its_title() {
    let guide = "# A\n\n> One\n> two\nthree\n## Docs\n";
    assert_eq!(written(guide, true), "# A\n\n> One\n> two\nthree\n\nT\n\n## Docs\n");
}

#[test]
fn what_is_empty_or_in_utf_16_is_left_alone() {
    for document in [&b" \n"[..], b"\xff\xfe#\0 \0A\0"] {
        assert_eq!(markdown::add(document, &terms(), false), None);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 2000,
        ..Default::default()
    })]
    #[test]
    fn they_are_added_once_and_taken_out_exactly(
        document in "\u{feff}?((---|\\+\\+\\+|# A|==|> q|<!--|-->|a{500}|é| |)(\n|\r\n|\r|)){0,8}x",
        is_guide: bool,
    ) {
        let added = markdown::add(document.as_bytes(), &terms(), is_guide).unwrap();
        prop_assert_eq!(markdown::add(&added, &terms(), is_guide), None);
        prop_assert_eq!(String::from_utf8(markdown::restore(added)).unwrap(), document);
    }

    #[test]
    fn a_start_that_is_enough_gets_them_where_the_whole_would(
        lines in proptest::collection::vec("(---|# A|==|> q|<!--|-->|a|)\n", 1..8),
        cut in 1..8usize,
        is_guide: bool,
    ) {
        let (start, rest) = lines.split_at(cut.min(lines.len()));
        let (start, rest) = (start.concat().into_bytes(), rest.concat().into_bytes());
        if markdown::is_enough(&start, is_guide) {
            let opened = markdown::add(&start, &terms(), is_guide).unwrap();
            let whole = markdown::add(&[&start[..], &rest].concat(), &terms(), is_guide);
            prop_assert_eq!(Some([opened, rest].concat()), whole);
        }
    }
}
