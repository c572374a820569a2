use reqwest::RequestBuilder;
use serde_json::json;

use crate::{HOUR, Running, SITE, answer, prior};

fn form(server: &Running, path: &str, body: &str) -> RequestBuilder {
    let request = server.post(path).header("content-type", "application/x-www-form-urlencoded");
    request.body(body.to_owned())
}

async fn sign_in(server: &Running) -> String {
    let response = form(server, "/admin/session", "token=a+token").send().await.unwrap();
    response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
}

async fn status(server: &Running, cookie: &str) -> u16 {
    answer(server.get("/admin").header("cookie", cookie)).await.0.as_u16()
}

#[tokio::test]
async fn signing_out_ends_that_session_everywhere_and_no_other() {
    let server = Running::start(prior(&[1.0, 1.0])).await;
    let (ended, other) = (sign_in(&server).await, sign_in(&server).await);
    assert_eq!(status(&server, &ended).await, 200);
    assert_eq!(answer(form(&server, "/admin/session", "").header("cookie", &ended)).await.0, 303);
    for server in [&server, &server.restart(prior(&[1.0, 1.0]), json!({})).await] {
        server.collector.tidy().await.unwrap();
        let pause = form(server, "/admin", "id=n0&status=paused").header("cookie", &ended);
        assert_eq!(answer(pause).await.0, 401);
        assert_eq!(status(server, &other).await, 200);
    }
}

#[tokio::test]
async fn a_session_lasts_twelve_hours_whatever_its_neighbours_guess() {
    let server = Running::start(prior(&[1.0])).await;
    server.wait(6 * HOUR).await;
    let cookie = sign_in(&server).await;
    server.wait(12 * HOUR - 1).await;
    while answer(server.get("/metrics").bearer_auth("guess")).await.0 != 429 {}
    assert_eq!(status(&server, &cookie).await, 200);
    server.wait(1).await;
    assert_eq!(status(&server, &cookie).await, 401);
}

#[tokio::test]
async fn behind_a_proxy_the_cookie_is_secure_and_basic_leaves_sign_out() {
    let server = Running::start(prior(&[1.0])).await;
    for (scheme, is_secure) in [("https", true), ("http", false)] {
        let request = form(&server, "/admin/session", "token=a+token");
        let response = request.header("x-forwarded-proto", scheme).send().await.unwrap();
        let cookie = response.headers()["set-cookie"].to_str().unwrap();
        assert_eq!(cookie.ends_with("; Secure"), is_secure);
    }
    let request = server.get("/admin").header("cookie", sign_in(&server).await);
    assert!(answer(request.basic_auth("ada", Some("word"))).await.1.contains("Sign out"));
}

#[tokio::test]
async fn every_address_that_a_person_may_open_leads_on() {
    let server = Running::start(prior(&[1.0])).await;
    let query = format!("?site={SITE}&days=30");
    let signing_in =
        form(&server, &format!("/admin/session{query}"), "token=a+token&page=/notices");
    let astray = form(&server, "/admin/session", "token=a+token&page=/../../elsewhere");
    for (request, location) in [
        (server.get("/"), "admin".into()),
        (server.get("/admin/session?days=1"), "../admin?days=1".into()),
        (signing_in, format!("../admin/notices{query}")),
        (astray, "../admin".into()),
    ] {
        assert_eq!(request.send().await.unwrap().headers()["location"], location);
    }
}
