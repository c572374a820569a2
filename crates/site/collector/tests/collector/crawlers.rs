use hedgerow_crawlers::{Counts, Kind, Request, Standing, Traffic};
use serde_json::{Value, json};

use crate::{DAY, GAP, NOON, Running, SITE, answer, beacon, prior};

async fn requests(server: &Running) -> Value {
    let crawlers = server.stats().await["crawlers"].as_array().unwrap().clone();
    let pair = |row: &Value| (row["name"].as_str().unwrap().to_owned(), row["requests"].clone());
    crawlers.iter().map(pair).collect()
}

#[tokio::test]
async fn beacons_are_named_and_only_assistants_and_agents_teach() {
    let server = Running::start(prior(&[1.0, 1.0])).await;
    for (source, (agent, sign)) in (0..).zip([
        ("Mozilla/5.0 (compatible; Googlebot/2.1)", "declared-bot"),
        ("GPTBot/1.0", "headless"),
        ("MadeUpBot/1.0", "declared-bot"),
        ("ChatGPT-User/1.0", "declared-bot"),
        ("Mozilla/5.0 HeadlessChrome/140.0", "playwright"),
        ("Mozilla/5.0 Chrome/140.0", "webdriver"),
    ]) {
        let changes = json!({"path": format!("/{source}"), "signs": [sign], "signsAtLoad": [sign]});
        for _repeat in 0..2 {
            let report = server.report(source, &beacon(&format!("v{source}"), changes.clone()));
            assert_eq!(answer(report.header("user-agent", agent)).await.0, 204);
        }
    }
    let expected = json!({
        "Googlebot": 1, "GPTBot": 1, "unnamed": 1, "ChatGPT-User": 1, "Playwright": 1,
        "Automated browser": 1,
    });
    assert_eq!(requests(&server).await, expected);
    server.wait(GAP).await;
    assert_eq!(requests(&server).await, expected);
    let counted: Vec<_> = server.visits().await.iter().map(|row| row.contains(",yes,")).collect();
    assert_eq!(counted, [false, false, false, true, true, true]);
}

#[tokio::test]
async fn made_up_paths_pile_up_only_so_far_and_then_expire() {
    let server = Running::start(prior(&[1.0])).await;
    let request = |name, target: &str, traffic: &mut Traffic| {
        let counts = Counts::of(1, Standing::Unchecked, Default::default(), false);
        traffic.add(Request { name, kind: Kind::Other, time: NOON, target, counts });
    };
    for round in 0..12 {
        let mut traffic = Traffic::default();
        (0..1000).for_each(|at| request("unnamed", &format!("/{round}/{at}"), &mut traffic));
        request(if round == 0 { "curl" } else { "unnamed" }, "/rare?secret", &mut traffic);
        server.collector.add_traffic(&SITE.parse().unwrap(), &traffic).await.unwrap();
    }
    let database = server.database().await;
    let rows =
        || sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM traffic_pages").fetch_one(&database);
    assert!((4000..=5000).contains(&rows().await.unwrap()));
    assert_eq!(requests(&server).await, json!({"unnamed": 12_011, "curl": 1}));
    assert!(server.admin("/admin/visitor?name=curl").await.contains(">/rare<"));
    server.wait(91 * DAY).await;
    server.collector.tidy().await.unwrap();
    assert_eq!((rows().await.unwrap(), requests(&server).await), (0, json!({})));
}
