//! Made-up traffic, so that the demo's dashboard has something to show.

use hedgerow_collector::{DAY, HOUR};
use hedgerow_crawlers::{Catalogue, Counts, Request, Standing, Traffic};

pub const LABEL: &str =
    "Sample traffic: these figures are made up. Agents that you send to the demo are added.";
pub const REFUSED: &str = "Bytespider";
const DAYS: i64 = 30;
/// Each with its most requests in an hour.
const CRAWLERS: [(&str, i64); 12] = [
    ("GPTBot", 22),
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
            let counts = Counts::of(zeal * rng.i64(1..=most), standing, refused, forbidden);
            traffic.add(Request { name, kind: crawler.kind(), time, target, counts });
        }
    }
    traffic
}
