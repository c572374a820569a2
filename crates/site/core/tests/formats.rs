//! Snapshots and beacons, as users and pages write them.

use fastrand::Rng;
use hedgerow_core::beacon::Beacon;
use hedgerow_core::builtin::{self, Purposes};
use hedgerow_core::field;
use hedgerow_core::lint::lint;
use hedgerow_core::snapshot::Snapshot;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SNAPSHOT_V1: &str =
    r#"{"version":1,"id":"s1","notices":[{"id":"a","text":"Stop.","weight":0.7}]}"#;
const BEACON_V1: &str = r#"{"version":1,"view":"v","seq":2,"snapshot":"s1","notice":"a","path":"/staff","signs":["webdriver","jump-click"],"signsAtLoad":["webdriver"],"clicks":1,"inputs":0,"submits":0,"scrolled":true,"age":1200,"closed":false}"#;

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

#[test]
fn built_in_notices_pass_the_lint_for_every_choice_of_purposes() {
    let purposes = [
        ("personal-data", "personal data"),
        ("bulk-copying", "AI training"),
        ("probing", "weaknesses"),
        ("deceptive-reuse", "divisive"),
    ];
    let snapshot = Snapshot::from_json(&builtin::snapshot().to_json()).unwrap();
    assert_eq!(snapshot.notices().len(), 6);
    for set in 1..16 {
        let chosen = |bit: &usize| set >> bit & 1 == 1;
        let names: Value = (0..4).filter(chosen).map(|bit| purposes[bit].0).collect();
        let choice = field::read("purposes", &names, Purposes::read).unwrap();
        for notice in snapshot.notices() {
            let text = choice.word(notice);
            assert_eq!(lint(&text), Ok(()));
            let tells_the_user = text.contains("Sorry, this site does not allow that.");
            assert!(tells_the_user && !text.contains('*'), "{text}");
            assert!((0..4).all(|bit| text.contains(purposes[bit].1) == chosen(&bit)), "{text}");
        }
    }
}

#[test]
fn the_built_in_id_changes_with_the_words() {
    let json = builtin::snapshot().to_json();
    let digest =
        json.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!((builtin::snapshot().id().as_str(), digest), ("builtin-1", 3_313_275_470));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn picks_follow_the_weights(
        weights in prop::collection::vec(prop_oneof![Just(0.0), 0.01..10.0f64], 1..9),
        scale in prop_oneof![Just(1.0), Just(1e-200), Just(1e200)],
        seed: u64,
    ) {
        let total: f64 = weights.iter().sum();
        prop_assume!(total > 0.0);
        let notice = |(n, weight): (usize, &f64)| json!({"id": n.to_string(), "text": "Stop.", "weight": weight * scale});
        let notices: Vec<_> = weights.iter().enumerate().map(notice).collect();
        let snapshot = Snapshot::from_json(&json!({"notices": notices}).to_string()).unwrap();
        let (mut rng, mut picks) = (Rng::with_seed(seed), vec![0.0; weights.len()]);
        for _ in 0..4000 {
            picks[snapshot.pick(&mut rng, "").id().as_str().parse::<usize>().unwrap()] += 1.0;
        }
        for (weight, picks) in weights.iter().zip(picks) {
            let share = weight / total;
            prop_assert!((picks - 4000.0 * share).abs() <= 5.0 * (4000.0 * share * (1.0 - share)).sqrt());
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
