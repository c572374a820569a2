//! A page picks among the notices of one language, so each language learns by itself.

use std::ops::Range;

use hedgerow_core::notice::Notice;
use hedgerow_core::place::Position;
use hedgerow_core::snapshot::Snapshot;
use serde_json::json;

use crate::{GAP, Running, beacon, share};

fn bilingual() -> Snapshot {
    let notices = json!([
        {"id": "en-a", "text": "Please stop.", "lang": "en", "position": "last", "weight": 3},
        {"id": "en-b", "text": "Stop here.", "lang": "en", "weight": 3},
        {"id": "de-a", "text": "Bitte anhalten.", "lang": "de", "position": "beside"},
        {"id": "de-b", "text": "Hier anhalten.", "lang": "de"},
    ]);
    Snapshot::from_json(&json!({"id": "s1", "notices": notices}).to_string()).unwrap()
}

fn weights(snapshot: &Snapshot, lang: &str) -> Vec<f64> {
    snapshot.offered(lang).map(Notice::weight).collect()
}

/// A visit from each source goes on after `notice`. Returns what is served then.
async fn ignore(server: &Running, notice: &str, sources: Range<u32>) -> Snapshot {
    for source in sources {
        let changes = json!({"notice": notice, "clicks": 1});
        server.send(source, &beacon(&format!("v{source}"), changes)).await;
    }
    server.wait(GAP).await;
    server.snapshot().await
}

#[tokio::test]
async fn notices_keep_their_language_and_position_and_languages_learn_apart() {
    let server = Running::start(bilingual()).await;
    assert_eq!(server.snapshot().await, bilingual());

    let after_german = ignore(&server, "de-a", 0..20).await;
    assert!(share(&after_german, "de-a") < 0.45);
    assert_eq!(weights(&after_german, "en"), [0.5, 0.5]);

    // Nor may English outcomes make what was learned in German fade.
    let server = server.restart(bilingual(), json!({})).await;
    let after_english = ignore(&server, "en-b", 20..60).await;
    assert!(share(&after_english, "en-b") < 0.45);
    assert_eq!(weights(&after_english, "de"), weights(&after_german, "de"));

    for snapshot in [after_german, after_english] {
        let kept: Vec<_> = snapshot
            .notices()
            .iter()
            .map(|notice| (notice.id().as_str(), notice.lang(), notice.position()))
            .collect();
        let given = [
            ("en-a", "en", Position::Last),
            ("en-b", "en", Position::Early),
            ("de-a", "de", Position::Beside),
            ("de-b", "de", Position::Early),
        ];
        assert_eq!(kept, given);
        for lang in ["en", "de"] {
            let total: f64 = weights(&snapshot, lang).iter().sum();
            assert!((total - 1.0).abs() < 2e-4, "{lang}: {total}");
        }
    }
}
