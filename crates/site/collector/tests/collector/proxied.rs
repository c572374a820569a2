//! A collector that a proxy holds: what it makes of the pages that the proxy served.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use hedgerow_collector::Served;
use hedgerow_crawlers::{Policy, Standing};
use serde_json::json;

use crate::{GAP, NOON, Running, SITE, TOKEN, answer, beacon, prior, share};

async fn start() -> Running {
    let folder = tempfile::tempdir().unwrap().into();
    Running::start_as(folder, prior(&[1.0, 1.0]), json!({}), |settings| {
        settings.proxy_address = Some("http://localhost:8788/".into());
        settings.admin_token = Some(TOKEN.into());
    })
    .await
}

/// As [`Running::report`] numbers them.
fn address(source: u32) -> IpAddr {
    Ipv4Addr::from_bits(0xc612_0000 + source).into()
}

fn served(source: u32, path: &str, notice: &str, standing: Standing) -> Served {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::new(&Default::default()).unwrap());
    Served {
        site: SITE.parse().unwrap(),
        crawler: POLICY.catalogue.named("Manus-User").unwrap().clone(),
        standing,
        address: address(source),
        agent: b"Manus-User"[..].into(),
        path: path.into(),
        snapshot: "s1".into(),
        notice: Some(notice.into()),
        lists_contacts: false,
        time: NOON - 10,
    }
}

#[tokio::test]
async fn a_page_that_the_proxy_and_the_script_both_saw_is_one_page() {
    let server = start().await;
    let pages = vec![
        served(1, "/both", "n1", Standing::Unchecked),
        served(2, "/two", "n1", Standing::Verified),
        served(2, "/two", "n1", Standing::Verified),
        served(3, "/forged", "n1", Standing::Forged),
    ];
    server.collector.add_served(pages).await.unwrap();
    let report = server.report(1, &beacon("a", json!({"path": "/both"})));
    answer(report.header("user-agent", "Manus-User")).await;
    server.wait(GAP).await;
    let expected =
        ["/both,n1,s1,left,yes,1", "/forged,n1,s1,left,no,1", "/two,n1,s1,continued,yes,2"];
    assert_eq!(server.visits().await, expected);
    assert_eq!(server.stats().await["crawlers"], json!([]));
    assert_ne!(server.snapshot().await.id().as_str(), "s1");
}

#[tokio::test]
async fn a_visit_stays_open_while_its_next_page_may_be_waiting_in_the_proxy() {
    let server = start().await;
    let page = |time| vec![Served { time, ..served(1, "/", "n1", Standing::Unchecked) }];
    server.collector.add_served(page(NOON)).await.unwrap();
    server.collector.has_all_served_before(NOON + 1);
    server.wait(2 * GAP).await;
    server.collector.add_served(page(NOON + 2)).await.unwrap();
    server.collector.has_all_served_before(NOON + 2 * GAP);
    server.wait(0).await;
    assert_eq!(server.visits().await, ["/,n1,s1,continued,yes,2"]);
}

#[tokio::test]
async fn a_beacon_counts_only_for_the_notice_that_its_address_draws() {
    let server = start().await;
    let mut expected = Vec::new();
    for source in 10..30 {
        let (snapshot, lot) =
            server.collector.offer(&SITE.parse().unwrap(), address(source)).unwrap();
        let is_drawn = snapshot.draw(lot, "").unwrap().id().as_str() == "n0";
        let path = format!("/{source}");
        server.send(source, &beacon(&format!("v{source}"), json!({"path": path}))).await;
        expected.push(format!("{path},n0,s1,left,{},1", if is_drawn { "yes" } else { "no" }));
    }
    server.wait(GAP).await;
    assert_eq!(server.visits().await, expected);
    assert!([",yes,", ",no,"].iter().all(|word| expected.concat().contains(word)));
}

/// The share of `n0`, after 200 visits say that it does better and 600 unchecked ones the opposite.
async fn share_after_dispute(standing: Standing) -> f64 {
    let (server, mut pages) = (start().await, Vec::new());
    for source in 0..800 {
        let (is_honest, notice) = (source % 8 < 2, ["n0", "n1"][source as usize % 2]);
        let standing = if is_honest { standing } else { Standing::Unchecked };
        let count = if is_honest == (notice == "n1") { 2 } else { 1 };
        let time = NOON - 1000 + i64::from(source);
        pages.extend((0..count).map(|_| Served { time, ..served(source, "/", notice, standing) }));
    }
    server.collector.add_served(pages).await.unwrap();
    server.wait(GAP).await;
    let verdict =
        if standing == Standing::Verified { "“n0” does best" } else { "“n1” does best" };
    assert!(server.admin("/admin/notices").await.contains(verdict));
    share(&server.snapshot().await, "n0")
}

#[tokio::test]
async fn verified_visits_outweigh_three_times_as_many_that_anyone_could_forge() {
    let shares = [
        share_after_dispute(Standing::Verified).await,
        share_after_dispute(Standing::Unchecked).await,
    ];
    assert!(shares[0] > 0.7 && shares[1] < 0.1, "{shares:?}");
}

#[tokio::test]
async fn the_verdict_still_speaks_of_a_paused_notice() {
    let server = start().await;
    let pages = (0..31).map(|source| served(source, "/", "n0", Standing::Unchecked));
    server.collector.add_served(pages.collect()).await.unwrap();
    server.wait(GAP).await;
    assert_eq!(server.change("id=n0&status=paused").await.0, 303);
    assert!(server.admin("/admin/notices").await.contains("Only “n0” (paused) has enough"));
}

#[tokio::test]
async fn an_empty_dashboard_gives_the_proxys_steps() {
    let page = start().await.admin("/admin").await;
    assert!(page.contains("curl -A ChatGPT-User/1.0 http://localhost:8788/"), "{page}");
    assert!(!page.contains("script async") && !page.contains("hedgerow proxy"));
}
