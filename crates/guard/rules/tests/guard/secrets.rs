//! Every secret is made here, at run time, from a seed.

use hedgerow_rules::secret::{Redactor, redact};
use proptest::prelude::*;

use crate::{assert_none, seeded};

/// In `secrets.txt`, `«a40»` stands for 40 letters and digits, `«u…»` for upper case, and `«h…»`
/// for hex.
fn examples() -> Vec<(String, String)> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |part: &str| -> String {
        let letter = |at| match &part[..1] {
            _ if at % 7 == 3 => rng.digit(10),
            "a" => rng.alphanumeric(),
            "u" => rng.uppercase(),
            _ => rng.digit(16),
        };
        (0..part[1..].parse::<usize>().unwrap()).map(letter).collect()
    };
    let lines = include_str!("../secrets.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let example = |line: &str| {
        let filled: String = line
            .split(['«', '»'])
            .enumerate()
            .map(|(at, part)| if at % 2 == 1 { random(part) } else { part.replace('⏎', "\n") })
            .collect();
        let (given, expected) = filled.split_once(" → ").unwrap_or((&filled, &filled));
        (given.into(), expected.replace('▮', "_REDACTED"))
    };
    lines.map(example).collect()
}

#[test]
fn secrets_become_typed_tokens_and_all_else_stays() {
    assert_none(examples().into_iter().filter_map(|(given, expected)| {
        let clean = redact(&given);
        (clean != expected || redact(&clean) != clean).then(|| format!("{given:?} gave {clean:?}"))
    }));
}

#[test]
fn every_kind_has_an_example() {
    let kinds = include_str!("../../data/secrets.toml")
        .lines()
        .filter_map(|line| line.strip_prefix("kind = "));
    let has_none = |kind: &String| !include_str!("../secrets.txt").contains(&format!("{kind}▮"));
    assert_none(kinds.map(|kind| kind.replace('"', "")).filter(has_none));
}

#[test]
fn cutting_the_text_changes_nothing() {
    let parts = prop::collection::vec(
        (
            prop::sample::select(examples()),
            "[ \n]",
            prop_oneof![9 => 0..3usize, 1 => 16_000..17_000usize],
        ),
        1..12,
    );
    let sizes = prop::collection::vec(prop_oneof![1..9usize, 1..40_000usize], 1..4);
    proptest!(seeded(150), |(parts in parts, sizes in sizes)| {
        let mut text = String::new();
        for ((given, _), gap, padding) in &parts {
            text.extend([given, gap, &" ".repeat(*padding)].map(String::as_str));
        }
        let (mut redactor, mut output) = (Redactor::default(), Vec::new());
        let mut rest = text.as_bytes();
        for size in sizes.iter().cycle() {
            if rest.is_empty() {
                break;
            }
            redactor.push(rest.split_off(..rest.len().min(*size)).unwrap(), &mut output);
        }
        redactor.finish(&mut output);
        prop_assert!(output == redact(&text).as_bytes());
    });
}

#[test]
fn cursors_and_labels_stay_and_newer_keys_go() {
    use hedgerow_rules::secret::{redact, redact_json};
    let body = "Tq8Lm2Vx9Rb4Nz7Kc3Wd6Hy1Pf5Gs0Ja".repeat(2);
    for name in ["\"nextPageToken\": ", "NextToken=", "public_token = ", "PublicKeyToken="] {
        assert_eq!(redact(&format!("{name}\"{body}\"")), format!("{name}\"{body}\""));
    }
    for label in [
        r#""password": "Password must be 8 characters""#,
        r#""forgot_password": "Forgot?""#,
        "render_pass = 1024",
    ] {
        assert_eq!(redact(label), label);
    }
    let starts = "AQ. ABSK bedrock-api-key- sb_secret_ sbp_ vcp_ dckr_oat_ xoxc-1 abc8Q~ \
                  nvapi- csk- \
                  lsv2_pt_ ntn_ lin_api_ fb_page_token= db_pass=";
    for start in starts.split(' ') {
        for text in [format!("use {start}{body} here"), format!("/v1?key={start}{body}&a=b")] {
            assert!(!redact(&text).contains(&body[8..40]), "{text}");
        }
    }
    let mut result = serde_json::json!([{"password": "hunter2-x", "note": "hunter2-x"}]);
    assert!(redact_json(&mut result, &redact));
    assert_eq!(result, serde_json::json!([{"password": "PASSWORD_REDACTED", "note": "hunter2-x"}]));
}
