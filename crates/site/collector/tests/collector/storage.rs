use serde_json::json;

use crate::{GAP, Running, beacon, prior};

/// A database opens only while the checksums in it match.
#[tokio::test]
async fn released_migrations_keep_their_checksums() {
    let server = Running::start(prior(&[1.0])).await;
    let sql = "SELECT version || ' ' || substr(hex(checksum), 1, 16)
               FROM _sqlx_migrations ORDER BY version";
    let applied: Vec<String> =
        sqlx::query_scalar(sql).fetch_all(&server.database().await).await.unwrap();
    assert_eq!(applied[..1], ["1 25DFE7F369D28DA7"]);
}

#[tokio::test]
async fn made_up_paths_cannot_pile_up_or_push_out_a_busy_one() {
    let server = Running::start(prior(&[1.0])).await;
    for number in 0..1020 {
        let path = if number < 2 { "/0-busy".into() } else { format!("/{number}") };
        server.send(number, &beacon(&format!("v{number}"), json!({"path": path}))).await;
    }
    server.wait(GAP).await;
    let sql = "SELECT name FROM tallies WHERE kind = 'path'";
    let paths: Vec<String> =
        sqlx::query_scalar(sql).fetch_all(&server.database().await).await.unwrap();
    assert!(paths.len() == 1000 && paths.contains(&"/0-busy".into()), "{}", paths.len());
    assert_eq!(server.stats().await["visits"], 1020);
}
