//! Whatever was done in the dashboard, the next start succeeds.

use hedgerow_core::snapshot::{MAX_NOTICES, Snapshot};
use serde_json::json;

use crate::{Running, prior};

fn ids(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.notices().iter().map(|notice| notice.id().as_str()).collect()
}

fn other(words: &str) -> Snapshot {
    let notices = ["n0", "b"].map(|id| json!({"id": id, "text": words}));
    Snapshot::from_json(&json!({"id": words, "notices": notices}).to_string()).unwrap()
}

async fn restart(server: Running, snapshot: Snapshot) -> Running {
    server.collector.close().await;
    server.restart(snapshot, json!({})).await
}

#[tokio::test]
async fn a_retired_notice_comes_back_if_there_is_no_other() {
    let server = restart(Running::start(prior(&[1.0])).await, other("Reworded")).await;
    assert_eq!(server.change("id=n0&status=retired").await.0, 303);
    let snapshot = restart(server, prior(&[1.0])).await.snapshot().await;
    assert_eq!((ids(&snapshot), snapshot.notices()[0].text()), (vec!["n0"], "Notice 0."));
}

#[tokio::test]
async fn an_exported_snapshot_can_be_given_and_then_left_out() {
    let server = Running::start(prior(&[1.0])).await;
    assert_eq!(server.change("id=ours&text=Ours.").await.0, 303);
    let exported = Snapshot::from_json(&server.admin("/admin/snapshot.json").await).unwrap();
    let server = restart(server, exported).await;
    assert_eq!(server.change("id=n0&status=paused").await.0, 303);
    assert_eq!(ids(&restart(server, prior(&[1.0])).await.snapshot().await), ["n0"]);
}

#[tokio::test]
async fn added_notices_make_room_for_a_snapshot_that_has_grown() {
    let server = Running::start(prior(&[1.0])).await;
    for id in ["x", "y"] {
        assert_eq!(server.change(&format!("id={id}&text=Ours.")).await.0, 303);
    }
    let snapshot = restart(server, prior(&[1.0; MAX_NOTICES - 1])).await.snapshot().await;
    assert_eq!((ids(&snapshot).len(), &ids(&snapshot)[..3]), (MAX_NOTICES, &["n0", "y", "n1"][..]));
}

#[tokio::test]
async fn no_sequence_of_clicks_and_restarts_keeps_it_from_starting() {
    let (mut rng, mut server) = (fastrand::Rng::with_seed(1), Running::start(prior(&[1.0])).await);
    for _ in 0..25 {
        for _ in 0..rng.usize(..6) {
            let id = rng.choice(["n0", "n1", "b", "x"]).unwrap();
            let change = ["status=paused", "status=retired", "status=active", "text=Ours."];
            server.change(&format!("id={id}&{}", rng.choice(change).unwrap())).await;
        }
        let exported = Snapshot::from_json(&server.admin("/admin/snapshot.json").await).unwrap();
        let snapshots = [prior(&[1.0]), prior(&[0.0, 1.0]), other("One"), other("Two"), exported];
        server = restart(server, rng.choice(snapshots).unwrap()).await;
        assert!(!server.snapshot().await.notices().is_empty());
    }
}

#[tokio::test]
async fn a_site_that_is_new_to_its_database_is_told_of_the_others() {
    let server = Running::start(prior(&[1.0])).await;
    let moved = server.restart(prior(&[1.0]), json!({"sites": ["http://localhost:3000"]})).await;
    assert!(moved.admin("/admin").await.contains("--site https://www.example.com"));
}
