use serde_json::json;

use crate::{GAP, Running, answer, beacon, prior};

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
async fn made_up_paths_cannot_push_out_a_busy_one() {
    let server = Running::start(prior(&[1.0])).await;
    for number in 0..1020 {
        let path = if number < 2 { "/0-busy".into() } else { format!("/{number}") };
        server.send(number, &beacon(&format!("v{number}"), json!({"path": path}))).await;
    }
    server.wait(GAP).await;
    assert!(server.admin("/admin").await.contains("/0-busy"));
    assert_eq!(server.stats().await["visits"], 1020);
}

#[tokio::test(flavor = "multi_thread")]
async fn collectors_that_start_together_on_a_new_file_all_open() {
    let folder = std::sync::Arc::new(tempfile::tempdir().unwrap());
    let start = |_| Running::start_with(folder.clone(), prior(&[1.0]), json!({}), None);
    for server in futures_util::future::join_all((0..4).map(start)).await {
        server.send(1, &beacon("a", json!({}))).await;
    }
}

#[tokio::test]
async fn a_database_that_takes_no_write_is_not_ready_until_it_does() {
    let server = Running::start(prior(&[1.0])).await;
    let (service, database) = (server.service.clone(), server.database().await);
    tokio::spawn(async move { service.keep_up().await });
    let becomes = async |status: u16| {
        let asking = async { while answer(server.get("/readyz")).await.0 != status {} };
        tokio::time::timeout(std::time::Duration::from_secs(30), asking).await.unwrap();
    };
    let full = "CREATE TRIGGER a BEFORE INSERT ON inbox BEGIN SELECT RAISE(FAIL, 'full'); END;
                CREATE TRIGGER b BEFORE INSERT ON probe BEGIN SELECT RAISE(FAIL, 'full'); END";
    sqlx::raw_sql(full).execute(&database).await.unwrap();
    assert_eq!(answer(server.report(1, &beacon("a", json!({})))).await.0, 503);
    becomes(503).await;
    assert!(server.admin("/metrics").await.contains("hedgerow_database_up 0"));
    sqlx::raw_sql("DROP TRIGGER a; DROP TRIGGER b").execute(&database).await.unwrap();
    becomes(200).await;
}
