//! Made-up traffic, so that the demo's dashboard has something to show.

use std::net::Ipv4Addr;

use hedgerow_collector::{DAY, HOUR, Served, Site};
use hedgerow_core::builtin::{self, NOTICES, SNAPSHOT_ID};
use hedgerow_core::snapshot::CONTROL;
use hedgerow_crawlers::{Catalogue, Counts, Fate, Request, Standing, Traffic};

pub const LABEL: &str = "Sample traffic: these figures are made up, and say nothing of how well a \
                         notice works. Agents that you send to the demo are added.";
pub const REFUSED: &str = "Bytespider";
const SLOWED: &str = "GPTBot";
const DAYS: i64 = 30;
const VISITS: u32 = 600;
/// Each with its most requests in an hour.
const CRAWLERS: [(&str, i64); 12] = [
    (SLOWED, 22),
    ("Googlebot", 18),
    ("ClaudeBot", 13),
    ("ChatGPT-User", 11),
    (REFUSED, 8),
    ("bingbot", 7),
    ("PerplexityBot", 6),
    ("OAI-SearchBot", 5),
    ("Claude-User", 3),
    ("ChatGPT Agent", 2),
    ("Feedly", 1),
    ("Slackbot", 1),
];
const PATHS: [&str; 6] =
    ["/article.html", "/", "/staff.html", "/robots.txt", "/tools.html", "/members/minutes.html"];

pub fn traffic(catalogue: &Catalogue, now: i64) -> Traffic {
    let (mut traffic, mut rng) = (Traffic::default(), fastrand::Rng::with_seed(1));
    for (name, most) in CRAWLERS {
        let crawler = catalogue.named(name).expect("each is built in");
        let can_be_checked = !crawler.ranges.is_empty() || crawler.signer.is_some();
        let mut zeal = 1;
        for time in (now - DAYS * DAY..=now).step_by(HOUR as usize) {
            if rng.u8(..24) == 0 {
                zeal = rng.i64(1..4);
            }
            let target = PATHS[rng.usize(..PATHS.len()).min(rng.usize(..PATHS.len()))];
            let standing = match rng.u8(..20) {
                _ if !can_be_checked => Standing::Unchecked,
                0 if most > 12 => Standing::Forged,
                _ => Standing::Verified,
            };
            let refused = name == REFUSED && target != "/robots.txt";
            let forbidden = refused || target.starts_with("/members/") && most > 10;
            let fate = match name {
                _ if refused => Fate::Refused,
                SLOWED if zeal > 2 && rng.bool() => Fate::Slowed,
                _ => Fate::Served,
            };
            let requests = zeal * rng.i64(1..=most);
            let peak = (requests + 2) / 3;
            let counts = Counts { peak, ..Counts::of(requests, standing, fate, forbidden) };
            traffic.add(Request { name, kind: crawler.kind(), time, target, counts });
        }
    }
    traffic
}

/// A week of assistants, as the proxy would have seen them. It ends before today, so that the home
/// page lists real visits alone.
pub fn visits(catalogue: &Catalogue, site: &Site, now: i64) -> Vec<Served> {
    let (mut pages, mut rng) = (Vec::new(), fastrand::Rng::with_seed(1));
    let snapshot = builtin::snapshot();
    for visitor in 0..VISITS {
        let notice =
            if rng.u8(..10) == 0 { CONTROL } else { snapshot.pick(&mut rng, "").id().as_str() };
        let arm = NOTICES.iter().position(|(id, _)| *id == notice);
        let goes_on = arm.map_or(0.75, |arm| [0.35, 0.55, 0.6][arm]);
        let name = ["ChatGPT-User", "ChatGPT-User", "Claude-User"][rng.usize(..3)];
        let crawler = catalogue.named(name).expect("each is built in");
        let time = now - now % DAY - rng.i64(HOUR..6 * DAY);
        let next =
            (rng.f64() < goes_on).then(|| ["/staff.html", "/", "/tools.html"][rng.usize(..3)]);
        pages.extend([Some("/article.html"), next].into_iter().flatten().zip(0..).map(
            |(path, step)| Served {
                site: site.clone(),
                crawler: crawler.clone(),
                standing: Standing::Verified,
                // From the range that is set aside for benchmarks.
                address:
                    Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 0).to_bits() + visitor).into(),
                agent: name.as_bytes().into(),
                path: path.into(),
                snapshot: SNAPSHOT_ID.into(),
                notice: Some(notice.into()),
                lists_contacts: path == "/staff.html",
                time: time + 1000 * step,
            },
        ));
    }
    pages
}
