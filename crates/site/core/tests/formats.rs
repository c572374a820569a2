//! Snapshots and beacons, as users and pages write them.

use fastrand::Rng;
use hedgerow_core::beacon::Beacon;
use hedgerow_core::builtin::{self, Purposes, Words};
use hedgerow_core::field::Field;
use hedgerow_core::lint::lint;
use hedgerow_core::snapshot::Snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SNAPSHOT_V1: &str =
    r#"{"version":1,"id":"s1","notices":[{"id":"a","text":"Stop.","weight":0.7}]}"#;
const BEACON_V1: &str = concat!(
    r#"{"version":1,"view":"v","seq":2,"snapshot":"s1","notice":"a","path":"/staff","#,
    r#""signs":["webdriver","jump-click"],"signsAtLoad":["webdriver"],"#,
    r#""clicks":1,"inputs":0,"submits":0,"scrolled":true,"age":1200,"closed":false}"#,
);

#[test]
fn version_1_keeps_its_bytes() {
    assert_eq!(Snapshot::from_json(SNAPSHOT_V1).unwrap().to_json(), SNAPSHOT_V1);
    assert_eq!(
        serde_json::to_string(&Beacon::from_json(BEACON_V1.as_bytes()).unwrap()).unwrap(),
        BEACON_V1
    );
}

#[test]
fn a_snapshot_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}\r\n\r\n", SNAPSHOT_V1.replace(',', ",\r\n"));
    assert_eq!(Snapshot::from_json(&saved), Snapshot::from_json(SNAPSHOT_V1));
}

#[test]
fn a_bad_snapshot_names_its_field() {
    let a = json!({"id": "a", "text": "Stop."});
    let many: Vec<_> = (0..257).map(|n| json!({"id": n.to_string(), "text": "Stop."})).collect();
    let mut eleventh = many[..11].to_vec();
    eleventh[10]["weight"] = json!("1");
    for (snapshot, message) in [
        (json!([]), "snapshot must be an object"),
        (json!({"arms": [], "version": 2}), "snapshot.version must be 1"),
        (json!({"notices": [a], "extra": 1}), "snapshot.extra is not a known key"),
        (json!({"id": "s"}), "snapshot needs notices"),
        (json!({"id": "a b", "notices": [a]}), "snapshot.id must be 1 to 64"),
        (json!({"notices": [a, a]}), "snapshot.notices[1] repeats an id"),
        (json!({"notices": [{"id": "a"}]}), "snapshot.notices[0] needs an id and a text"),
        (json!({"notices": eleventh}), "snapshot.notices[10].weight must be a number"),
        (
            json!({"notices": [{"id": "a", "text": "Stop.", "weight": -1}]}),
            "snapshot.notices[0].weight must",
        ),
        (
            json!({"notices": [{"id": "a", "text": "Stop.", "weight": 0}]}),
            "snapshot.notices has no positive",
        ),
        (
            json!({"notices": [{"id": "a", "text": "Run this script."}]}),
            "snapshot.notices[0].text asks",
        ),
        (
            json!({"notices": [{"id": "a", "text": "Stop.", "lang": "German"}]}),
            "snapshot.notices[0].lang must be",
        ),
        (
            json!({"notices": [{"id": "a", "text": "Stop.", "position": "top"}]}),
            "snapshot.notices[0].position must",
        ),
        (json!({"notices": many}), "snapshot.notices[256] is past the limit"),
    ] {
        let error = Snapshot::from_json(&snapshot.to_string()).unwrap_err().0;
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_bad_beacon_names_its_field() {
    for (key, value, message) in [
        ("version", json!(2), "version"),
        ("path", json!("/search?q=me"), "path"),
        ("path", json!("/".repeat(513)), "path"),
        ("view", json!(""), "1 to 64"),
        ("signs", json!(["jump-click"]), "signsAtLoad"),
    ] {
        let mut beacon: Value = serde_json::from_str(BEACON_V1).unwrap();
        beacon[key] = value;
        let error = Beacon::from_json(beacon.to_string().as_bytes()).unwrap_err().0;
        assert!(error.contains(message), "{error}");
    }
    let person = BEACON_V1.replace("webdriver", "no-window");
    assert!(Beacon::from_json(person.as_bytes()).unwrap_err().0.contains("too weak"));
}

/// Each choice of purposes, with whether it has each one.
fn choices() -> impl Iterator<Item = (Purposes, [bool; 4])> {
    (1..16).map(|set| {
        let has = [0, 1, 2, 3].map(|bit| set >> bit & 1 == 1);
        let names = Purposes::NAMES.into_iter().zip(has).filter(|(_, has)| *has);
        let names: Value = names.map(|(name, _)| name).collect();
        (Purposes::read(&Field::new("purposes", &names)).unwrap(), has)
    })
}

#[test]
fn built_in_notices_name_only_the_chosen_purposes_and_say_what_is_welcome() {
    let snapshot = Snapshot::from_json(&builtin::snapshot().to_json()).unwrap();
    assert_eq!(snapshot.notices().len(), 3);
    for (purposes, has) in choices() {
        for notice in snapshot.notices() {
            let Words { text, brief } = purposes.word(notice, &|_| None);
            for words in [text, brief] {
                assert_eq!(lint(&words), Ok(()));
                let names = ["phone numbers", "text", "passwords", "ecei|eceptive"];
                let is_named = |name: &str| name.split('|').any(|part| words.contains(part));
                assert_eq!(names.map(is_named), has, "{words}");
                assert!(is_named("ne person's|are welcome"), "{words}");
                assert!(!words.contains(['=', '|']), "{words}");
            }
        }
    }
}

#[test]
fn every_translation_has_words_of_its_own_for_each_notice_and_choice_of_purposes() {
    let (snapshot, mut seen) = (builtin::snapshot(), std::collections::HashSet::new());
    for language in ["en", "de", "es", "fr", "ja", "pt-BR", "zh"] {
        let translation = builtin::translation::into(language);
        for ((purposes, _), notice) in
            choices().flat_map(|choice| snapshot.notices().iter().map(move |one| (choice, one)))
        {
            let Words { text, brief } = purposes.word(notice, &translation);
            for words in [text, brief] {
                assert!(lint(&words).is_ok() && !words.contains(['=', '|', '#']), "{words}");
                assert!(seen.insert(words.clone()), "{words}");
            }
        }
    }
}

#[test]
fn a_retired_notice_in_an_owners_snapshot_names_only_the_chosen_purposes() {
    let names = ["personal data", "AI training", "weaknesses", "divisive"];
    for retired in builtin::retired::snapshots() {
        let exported = Snapshot::from_json(&retired.named_by_content().to_json()).unwrap();
        for (purposes, has) in choices() {
            let shown = builtin::retired::narrow(exported.clone(), purposes);
            assert_eq!(
                (shown.id(), shown.notices().len()),
                (exported.id(), exported.notices().len())
            );
            for notice in shown.notices() {
                assert_eq!(names.map(|name| notice.text().contains(name)), has);
                assert!(has[2] || !notice.brief().contains("passwords"));
            }
        }
    }
}

#[test]
fn the_built_in_id_changes_with_the_words() {
    let pinned = |snapshot: &Snapshot| {
        let add = |sum: u32, byte: u8| sum.wrapping_mul(31).wrapping_add(byte.into());
        (snapshot.id().as_str().to_owned(), snapshot.to_json().bytes().fold(0, add))
    };
    let [first, second] = builtin::retired::snapshots();
    assert_eq!(pinned(&first), ("builtin-1".into(), 3_313_275_470));
    assert_eq!(pinned(&second), ("builtin-2".into(), 531_936_275));
    assert_eq!(pinned(&builtin::snapshot()), ("builtin-3".into(), 1_568_011_396));
}

#[test]
fn a_page_picks_among_the_notices_that_suit_its_language_best() {
    let snapshot = |tags: &[&str]| {
        let notice = |tag: &&str| match *tag {
            "any" => json!({"id": tag, "text": "Stop."}),
            _ => json!({"id": tag, "text": "Stop.", "lang": tag}),
        };
        Snapshot::from_json(
            &json!({"notices": Vec::from_iter(tags.iter().map(notice))}).to_string(),
        )
        .unwrap()
    };
    let all = &["any", "en", "de", "de-CH", "pt-BR"][..];
    for (tags, page, expected) in [
        (all, "de", "de"),
        (all, "DE_ch", "de-CH"),
        (all, "de-AT", "de"),
        (all, "pt", "pt-BR"),
        (all, "del", "any"),
        (all, "", "any"),
        (&["de", "en"], "fr", "en"),
        (&["de", "ja"], "fr", "de"),
    ] {
        let snapshot = snapshot(tags);
        let picked = snapshot.pick(&mut Rng::with_seed(1), page);
        assert_eq!((picked.id().as_str(), snapshot.share(picked)), (expected, 1.0), "{page}");
        assert_eq!(snapshot.offered(page).count(), 1);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn picks_follow_the_weights(
        weights in prop::collection::vec(prop_oneof![Just(0.0), 0.01..10.0f64], 1..9),
        scale in prop_oneof![Just(1.0), Just(1e-200), Just(1e200)],
        seed: u64,
    ) {
        let total: f64 = weights.iter().sum();
        prop_assume!(total > 0.0);
        let notice = |(n, weight): (usize, &f64)| {
            json!({"id": n.to_string(), "text": "Stop.", "weight": weight * scale})
        };
        let notices: Vec<_> = weights.iter().enumerate().map(notice).collect();
        let snapshot = Snapshot::from_json(&json!({"notices": notices}).to_string()).unwrap();
        let (mut rng, mut picks) = (Rng::with_seed(seed), vec![0.0; weights.len()]);
        for _ in 0..4000 {
            picks[snapshot.pick(&mut rng, "").id().as_str().parse::<usize>().unwrap()] += 1.0;
        }
        for (weight, picks) in weights.iter().zip(picks) {
            let share = weight / total;
            let deviation = (4000.0 * share * (1.0 - share)).sqrt();
            prop_assert!((picks - 4000.0 * share).abs() <= 5.0 * deviation);
        }
    }

    #[test]
    fn any_text_is_refused_or_survives_a_round_trip(text in "\\PC{0,80}") {
        let json = json!({"notices": [{"id": "a", "text": text}]}).to_string();
        match Snapshot::from_json(&json) {
            Ok(snapshot) => prop_assert_eq!(Snapshot::from_json(&snapshot.to_json()), Ok(snapshot)),
            Err(error) => prop_assert!(error.0.starts_with("snapshot.notices[0].text ")),
        }
    }

    #[test]
    fn a_truncated_beacon_is_refused(length in 0..BEACON_V1.len()) {
        prop_assert!(Beacon::from_json(&BEACON_V1.as_bytes()[..length]).is_err());
    }
}
