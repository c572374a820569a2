//! Which copies of the notice a page gets, whole or as a stream.

use hedgerow_config::Config;
use hedgerow_html::{Context, Delivery, Outcome, Rewriter, Setup};
use scraper::Html;
use serde::de::IgnoredAny;

const PROSE: &str = "<p>Hawthorn takes laying best, and hazel and blackthorn come back well.</p>";

fn rewriter(settings: &str) -> Rewriter {
    let (config, IgnoredAny) = Config::load(None, &|_| Ok(settings.into())).unwrap();
    let setup = Setup {
        seed: 1,
        base: None,
        fallback: None,
        assets_root: None,
        delivery: Delivery::Files,
        pkg: &|name| name.into(),
    };
    Rewriter::new(config.plan(&Default::default(), &|_| unreachable!()).unwrap(), setup).unwrap()
}

/// The parent of each copy as a browser has it, and `lift` if that script is linked.
fn copies(bytes: &[u8]) -> String {
    let page = Html::parse_document(&String::from_utf8_lossy(bytes));
    let ours = scraper::Selector::parse("[popover],[type='text/plain'],[src$='lift.js']").unwrap();
    let name = |element: scraper::ElementRef| match element.attr("src") {
        Some(_) => "lift".to_owned(),
        None => element.parent().unwrap().value().as_element().unwrap().name().to_owned(),
    };
    page.select(&ours).map(name).collect::<Vec<_>>().join(" ")
}

fn page(head: &str, ahead: &str) -> String {
    format!("<!doctype html><head>{head}</head><body>{ahead}<main>{}</main>", PROSE.repeat(3))
}

#[test]
fn a_copy_goes_ahead_of_whatever_would_fill_a_readers_cut() {
    let filler = "word ".repeat(500);
    let links = "<a href=https://mill.example/a/long/way/down/the/site>A</a>".repeat(60);
    for (html, expected) in [
        (page("", "<nav>Home</nav>"), "lift p body"),
        (page("", &"<div></div>".repeat(500)), "lift p body"),
        (page("", &format!("<nav>{filler}</nav>")), "lift body p body"),
        (page("", &links), "lift body p body"),
        (page("", &format!("<img src='data:,{filler}'>")), "lift body p body"),
        (page("", &format!("<script>{filler}</script>")), "lift body p body"),
        (page(&format!("<style>{filler}</style>"), ""), "head lift p body"),
        (page(&"<script>a = 1234567890</script>".repeat(200), ""), "head lift p body"),
        (format!("<!doctype html><pre>{filler}</pre>"), "lift body body"),
        (format!("<!doctype html><h1>{filler}</h1><body>{}", PROSE.repeat(3)), "lift body p body"),
    ] {
        let built = rewriter("").rewrite(html.as_bytes(), &Context::at("a.html")).unwrap().bytes;
        assert_eq!(copies(&built), expected, "{html:.120}");
        assert_eq!(
            hedgerow_html::restore(&built, &Context::at("")).unwrap().bytes,
            html.as_bytes()
        );
    }
}

#[test]
fn where_nothing_can_lift_them_only_a_page_that_nothing_hydrates_gets_early_copies() {
    let style = format!("<style>{}</style>", "a {}".repeat(600));
    let [still, scripted, next] = ["", "<script>0</script>", "<script>__next_f = []</script>"]
        .map(|script| page(&format!("{style}{script}"), ""));
    for (settings, policy, html, expected, outcome) in [
        ("", "script-src 'self'", &next, "head lift p body", Outcome::InText),
        ("", "script-src 'nonce-a' 'strict-dynamic'", &next, "head lift p body", Outcome::InText),
        ("", "script-src 'unsafe-inline'", &scripted, "body", Outcome::Unsettled),
        ("", "script-src 'self' 'strict-dynamic'", &next, "body", Outcome::Hydrates),
        ("", "script-src 'none'", &still, "head p body", Outcome::InText),
        ("static = true", "script-src 'unsafe-inline'", &scripted, "head p body", Outcome::InText),
        ("static = true", "script-src 'unsafe-inline'", &next, "body", Outcome::Hydrates),
        ("script = false", "", &scripted, "body", Outcome::Unsettled),
    ] {
        let context = Context { policies: &[policy], ..Context::at("a.html") };
        let built = rewriter(settings).rewrite(html.as_bytes(), &context).unwrap();
        assert_eq!((&*copies(&built.bytes), built.report.outcome), (expected, outcome), "{policy}");
    }
}

#[test]
fn a_stream_gets_one_copy_in_its_text_and_loses_no_byte_however_it_is_cut() {
    let (rewriter, mut rng) = (rewriter(""), fastrand::Rng::with_seed(1));
    let menu = format!("<nav><p>{}</p></nav>", "日本語 ".repeat(300));
    let html = format!("\u{feff}{}{}", page("<title>é</title>", &menu), PROSE.repeat(12));
    let html = html.as_bytes();
    let tags: Vec<_> = (0..html.len()).filter(|at| html[*at] == b'>').collect();
    let mut opened = 0;
    for _ in 0..200 {
        let (start, mut rest) = html.split_at(tags[rng.usize(..16)] + 1);
        let Some(mut opening) = rewriter.open(start, &Context::at("a.html")) else { continue };
        opened += 1;
        let mut sent = opening.page.bytes;
        while !rest.is_empty() {
            let chunk = rest.split_off(..rng.usize(1..200).min(rest.len())).unwrap();
            match opening.sequel.as_mut().filter(|sequel| !sequel.is_over()) {
                Some(sequel) => sent.extend(rewriter.resume(sequel, chunk)),
                None => sent.extend(chunk),
            }
        }
        sent.extend(opening.closing);
        let text = String::from_utf8_lossy(&sent);
        assert_eq!(copies(&sent), "lift body p body", "{text}");
        assert!(text.contains("</head><body><span"), "{text}");
        assert_eq!(hedgerow_html::restore(&sent, &Context::at("")).unwrap().bytes, html);
    }
    assert!(opened > 100, "{opened}");
}
