use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::ConnectInfo;
use futures_util::FutureExt;
use hedgerow_collector::DAY;
use serde_json::json;
use tower_service::Service;

use crate::{GAP, Running, SITE, TOKEN, answer, beacon, prior};

#[tokio::test]
async fn a_repeat_counts_once_and_the_latest_beacon_wins() {
    let server = Running::start(prior(&[1.0])).await;
    let beacons = [(2, 1), (3, 5), (1, 0), (3, 5)]
        .map(|(seq, clicks)| beacon("a", json!({"seq": seq, "clicks": clicks})));
    futures_util::future::join_all(beacons.iter().map(|beacon| server.send(1, beacon))).await;
    server.send(1, &beacons[0]).await;
    let stats = server.stats().await;
    assert_eq!([&stats["visits"], &stats["views"], &stats["recent"][0]["actions"]], [1, 1, 5]);
}

#[tokio::test]
async fn what_no_page_of_ours_would_send_is_refused_with_the_reason() {
    let server = Running::start(prior(&[1.0, 0.0])).await;
    for (changes, status, reason) in [
        (json!({"snapshot": "other"}), 400, "snapshot other is unknown"),
        (json!({"notice": "n9"}), 400, "does not offer"),
        (json!({"notice": "n1"}), 400, "does not offer"),
        (json!({"notice": "control"}), 400, "does not offer"),
        (json!({"path": "/?q=secret"}), 400, "no query"),
        (json!({"version": 2}), 400, "newer"),
        (json!({"padding": "x".repeat(5000)}), 413, "4096"),
    ] {
        let (found, text) = answer(server.report(1, &beacon("a", changes))).await;
        assert!(found == status && text.contains(reason), "{found} {text}");
    }
    for origin in ["https://evil.example", "null", ""] {
        assert_eq!(
            answer(
                server
                    .post("/v1/beacon")
                    .header("origin", origin)
                    .body(beacon("a", json!({})).to_string())
            )
            .await
            .0,
            403
        );
    }
    assert_eq!(server.stats().await["views"], 0);
    server.send(1, &beacon("a", json!({"snapshot": "builtin-1", "notice": "brief"}))).await;
    let metrics = server.admin("/metrics").await;
    assert!(metrics.contains("hedgerow_beacons_total{result=\"refused\"} 10\n"), "{metrics}");
}

#[tokio::test]
async fn one_address_is_limited_and_others_are_not() {
    let server =
        Running::start(prior(&[1.0])).await.restart(prior(&[1.0]), json!({"rate": 1})).await;
    let report = beacon("a", json!({}));
    for _ in 0..10 {
        server.send(1, &report).await;
    }
    let refused = server.report(1, &report).send().await.unwrap();
    assert_eq!(refused.status(), 429);
    assert!(
        ["retry-after", "access-control-allow-origin"]
            .iter()
            .all(|name| refused.headers().contains_key(*name))
    );
    server.send(2, &report).await;
    server.wait(1000).await;
    server.send(1, &report).await;
}

const ADMIN: [&str; 5] =
    ["/v1/stats", "/metrics", "/admin", "/admin/visits.csv", "/admin/snapshot.json"];

#[tokio::test]
async fn the_admin_routes_need_the_token_and_stay_closed_with_none() {
    let open = Running::start(prior(&[1.0])).await;
    let closed =
        Running::start_with(Arc::new(tempfile::tempdir().unwrap()), prior(&[1.0]), json!({}), None)
            .await;
    for path in ADMIN {
        for request in
            [open.get(path), open.get(path).bearer_auth("wrong"), closed.get(path).bearer_auth("")]
        {
            assert_eq!(answer(request).await.0, 401, "{path}");
        }
        open.admin(path).await;
    }
    assert!(answer(closed.get("/admin")).await.1.contains("closed"));
    assert_eq!(closed.change("id=a&text=No.").await.0, 401);
    for _ in 0..15 {
        answer(open.get("/metrics").bearer_auth("guess")).await;
    }
    assert_eq!(answer(open.get("/metrics").bearer_auth(TOKEN)).await.0, 429);
}

#[tokio::test]
async fn a_session_expires_and_serves_no_other_origin() {
    let server = Running::start(prior(&[1.0, 1.0])).await;
    let form = |path: &str, body: &'static str| {
        server.post(path).header("content-type", "application/x-www-form-urlencoded").body(body)
    };
    let signed_in = form("/admin/session", "token=a+token").send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let pause = || form("/admin", "id=n0&status=paused").header("cookie", cookie);
    assert_eq!(answer(pause().header("sec-fetch-site", "same-site")).await.0, 403);
    assert_eq!(answer(pause().header("origin", SITE)).await.0, 403);
    assert_eq!(answer(pause().header("origin", &server.address)).await.0, 303);
    assert_eq!(
        answer(server.get("/admin").header("cookie", cookie.replace('=', "=9"))).await.0,
        401
    );
    server.wait(DAY).await;
    assert_eq!(answer(pause()).await.0, 401);
}

#[tokio::test]
async fn a_cache_can_keep_the_bundle_until_the_snapshot_changes() {
    let server = Running::start(prior(&[1.0, 1.0])).await;
    assert_eq!(server.snapshot().await, prior(&[1.0, 1.0]));
    let first = server
        .get("/hedgerow.js")
        .header("accept-encoding", "br, gzip;q=0.5")
        .send()
        .await
        .unwrap();
    assert!(first.headers()["cache-control"].to_str().unwrap().starts_with("public, max-age="));
    assert_eq!(first.headers()["content-encoding"], "gzip");
    let again =
        || answer(server.get("/hedgerow.js").header("if-none-match", &first.headers()["etag"]));
    assert_eq!(again().await.0, 304);
    server.change("id=new&text=Non%2C+arr%C3%AAtez.").await;
    let (status, script) = again().await;
    assert!(status == 200 && script.is_ascii() && script.contains(r"Non, arr\u00eatez."));
}

#[tokio::test]
async fn sites_learn_and_count_apart() {
    let other = "https://other.example";
    let server = Running::start(prior(&[1.0, 1.0]))
        .await
        .restart(prior(&[1.0, 1.0]), json!({"sites": [SITE, other]}))
        .await;
    server.send(1, &beacon("a", json!({"clicks": 1}))).await;
    server.wait(GAP).await;
    assert_ne!(server.snapshot().await.id().as_str(), "s1");
    assert!(server.admin(&format!("/v1/snapshot?site={other}")).await.contains("\"s1\""));
    assert!(server.admin(&format!("/v1/stats?site={other}")).await.contains("\"visits\":0"));
    assert_eq!(answer(server.get("/hedgerow.js?site=https://third.example")).await.0, 404);
}

#[tokio::test]
async fn no_address_is_stored_the_salt_is_destroyed_and_old_visits_expire() {
    let server = Running::start(prior(&[1.0])).await;
    answer(server.report(7, &beacon("a", json!({}))).header("user-agent", "Telltale/1.0")).await;
    let on_disk = || {
        let files = std::fs::read_dir(server.folder.path())
            .unwrap()
            .map(|file| std::fs::read(file.unwrap().path()).unwrap());
        String::from_utf8_lossy(&files.collect::<Vec<_>>().concat()).into_owned()
    };
    let database = server.database().await;
    let mut backup = database.begin().await.unwrap();
    let salt: String =
        sqlx::query_scalar("SELECT salt FROM salts").fetch_one(&mut *backup).await.unwrap();
    assert!(
        on_disk().contains(&salt)
            && !on_disk().contains("198.18.0.7")
            && !on_disk().contains("Telltale")
    );

    server.wait(DAY).await;
    backup.rollback().await.unwrap();
    database.close().await;
    server.wait(1).await;
    assert!(!on_disk().contains(&salt));
    server.send(7, &beacon("b", json!({}))).await;
    for (days, visits) in [(89, 2), (1, 1), (1, 0)] {
        server.wait(days * DAY).await;
        server.collector.tidy().await.unwrap();
        let stats = server.stats().await;
        assert_eq!(
            [
                stats["visits"].as_u64().unwrap() as usize,
                stats["recent"].as_array().unwrap().len(),
                server.visits().await.len()
            ],
            [visits; 3]
        );
    }
}

#[tokio::test]
async fn a_beacon_whose_sender_hung_up_is_stored_before_closing() {
    let server = Running::start(prior(&[1.0])).await;
    server.send(1, &beacon("a", json!({}))).await;
    // The second waits behind the first one's commit.
    for view in ["b", "c"] {
        let request = axum::http::Request::post("/v1/beacon")
            .header("origin", SITE)
            .header("user-agent", view)
            .extension(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 1))))
            .body(beacon(view, json!({})).to_string());
        tokio::task::yield_now().await;
        assert!(server.collector.router().call(request.unwrap()).now_or_never().is_none());
    }
    server.collector.close().await;
    let server = server.restart(prior(&[1.0]), json!({})).await;
    server.wait(DAY).await;
    assert_eq!(server.visits().await.len(), 3);
}
