use hedgerow_core::builtin;
use hedgerow_core::snapshot::Snapshot;
use serde_json::json;

use crate::{DAY, GAP, Running, SITE, TOKEN, answer, beacon, prior};

#[tokio::test]
async fn a_repeated_change_is_harmless_and_a_stale_one_is_refused() {
    let server = Running::start(prior(&[1.0, 1.0])).await;
    for (form, status) in [
        ("id=own&text=Stop.", 303),
        ("id=own&text=Stop.", 303),
        ("id=own&text=Other+words.", 400),
        ("id=n0&seen=active&status=paused", 303),
        ("id=n0&seen=active&status=paused", 303),
        ("id=n0&seen=paused&status=active", 303),
        ("id=n0&seen=paused&status=retired", 400),
    ] {
        assert_eq!(server.change(form).await.0, status, "{form}");
    }
    assert_eq!(server.snapshot().await.notices().len(), 3);
}

#[tokio::test]
async fn a_long_notice_comes_back_with_the_reason() {
    let server = Running::start(prior(&[1.0])).await;
    let (status, page) = server.change(&format!("id=ja&text={}", "%E7%94%9F".repeat(1960))).await;
    assert!(status == 400 && page.contains(&"生".repeat(1960)) && page.contains("4000"), "{page}");
}

#[tokio::test]
async fn a_reworded_notice_starts_afresh_and_a_retired_one_stays_retired() {
    let server = Running::start(prior(&[1.0, 1.0])).await;
    server.send(1, &beacon("a", json!({}))).await;
    server.wait(GAP).await;
    server.change("id=n1&status=retired").await;
    let reworded = prior(&[1.0, 1.0]).to_json().replace("Notice", "Words").replace("s1", "s2");
    let server = server.restart(Snapshot::from_json(&reworded).unwrap(), json!({})).await;
    assert_eq!(server.snapshot().await.notices().len(), 1);
    let page = server.admin("/admin/notices").await;
    let (own, others) = page.split_once("All others").unwrap();
    assert!(!own.contains(r#""Left">1<"#) && others.contains(r#""Left">1<"#));
}

#[tokio::test]
async fn a_built_in_notice_is_shown_as_pages_word_it() {
    let mut given = hedgerow_settings::Settings::default();
    given.read_attribute("data-purposes", "bulk-copying").unwrap();
    let plan = hedgerow_settings::Plan::new(given, &|_| unreachable!()).unwrap();
    let folder = tempfile::tempdir().unwrap().into();
    let server = Running::start_as(folder, builtin::snapshot(), json!({}), |settings| {
        (settings.plan, settings.admin_token) = (plan, Some(TOKEN.into()));
    });
    let shown = server.await.admin("/admin/notices").await;
    assert!(shown.contains("AI training") && !shown.contains("phone numbers"));
}

#[tokio::test]
async fn a_plain_tag_gets_the_notices_of_its_pages_site() {
    let other = "https://other.example";
    let first = Running::start(prior(&[1.0])).await;
    let server = first.restart(prior(&[1.0]), json!({"sites": [SITE, other]})).await;
    server.change("id=own&text=Only+the+first.").await;
    for (page, is_first) in [("https://other.example/a", false), ("https://www.example.com/", true)]
    {
        let response = server.get("/hedgerow.js").header("referer", page).send().await.unwrap();
        assert!(response.headers()["cache-control"].to_str().unwrap().starts_with("private"));
        assert_eq!(response.text().await.unwrap().contains("Only the first."), is_first);
    }
    let download = server.get(&format!("/admin/visits.csv?site={other}")).bearer_auth(TOKEN);
    let headers = download.send().await.unwrap().headers().clone();
    assert_eq!(headers["content-disposition"], "attachment; filename=other.example-visits.csv");
}

#[tokio::test]
async fn today_starts_anew_at_midnight() {
    let server = Running::start(prior(&[1.0])).await;
    server.send(1, &beacon("a", json!({"path": "/caf%C3%A9"}))).await;
    assert!(server.admin("/admin?days=1").await.contains("/café"));
    server.wait(DAY).await;
    assert!(server.admin("/admin?days=1").await.contains(r#"id="requests">0<"#));
    assert!(server.admin("/admin?days=2").await.contains(r#"id="requests">1<"#));
    assert!(server.admin("/v1/stats?days=1").await.contains(r#""recent":[]"#));
    assert_eq!(answer(server.get("/admin/visitor?name=%00").bearer_auth(TOKEN)).await.0, 200);
}
