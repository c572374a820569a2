//! Holds the outline against html5ever, which builds the tree that a browser does.

use std::path::Path;

use hedgerow_core::{builtin, markup};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scraper::{ElementRef, Html, Selector};

use super::{Plan, rewrite};
use crate::{Config, Host, Native};

const PROSE: &str = "Hawthorn takes laying best, though hazel and blackthorn come back well too.";

fn with_plan<T>(settings: &str, work: impl FnOnce(&Plan) -> T) -> T {
    let host = Host { disk: &Native, bundle: "", unveil: "", random: 1, progress: &|_, _| {} };
    let config = Config::load(None, &|_| Ok(settings.into())).unwrap();
    work(&Plan::new(&host, &config, builtin::snapshot(), &Default::default()).unwrap())
}

fn run(html: &str, plan: Option<&Plan>) -> String {
    String::from_utf8(rewrite(html.as_bytes(), Path::new("a.html"), plan).unwrap().bytes).unwrap()
}

fn select<'a>(page: &'a Html, selector: &str) -> Vec<ElementRef<'a>> {
    page.select(&Selector::parse(selector).unwrap()).collect()
}

/// The page as a browser has it, less all that a build adds but the veil's wrappers.
fn without_ours(html: &str) -> Html {
    let mut page = Html::parse_document(html);
    for id in
        select(&page, "[popover],[data-hedgerow]").iter().map(|it| it.id()).collect::<Vec<_>>()
    {
        page.tree.get_mut(id).unwrap().detach();
    }
    page
}

/// Pages with end tags left out, stray, and in any letter case.
fn soup() -> impl Strategy<Value = String> {
    let tokens = "<p>|<P class=x>|</p>|<div>|</DIV>|<div class=x>|<ul><li>|<li>|</li>|</ul>|<span>|</span>|<br>|<h2>|</h2>|\
                  <table><tr><td>|<td>|<tr><td class=x>|</table>|<dl><dt>|<dd>|</dl>|<b>bold</b>|<!-- <p> -->|\r\n|\
                  <a href=mailto:ada@larkspur.example>Ada</a>|<textarea><p></textarea>|<svg><path/><title>t</title></svg>|\
                  R&amp;D &copy 1 < 2 &nGt; ada&#64;larkspur.example|日本語 é|<select><option>a<option>b</select>|<img src=a>|\
                  <script><!--<script></script></p>--></SCRIPT >";
    let token = prop::sample::select(tokens.split('|').chain([PROSE; 6]).collect::<Vec<_>>());
    let start = prop::sample::select(vec![
        "<!doctype html>",
        "<html><head></head>\n<body>",
        "<title>t</title>\n",
    ]);
    let end = prop::sample::select(vec![
        "",
        "</body></html>",
        "</body>late",
        "<!-- open",
        "<div title='a>b",
    ]);
    (start, prop::collection::vec(token, 0..25), end)
        .prop_map(|(start, all, end)| [start, &all.concat(), end].concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_browser_finds_the_notices_in_place_and_the_rest_unchanged(html in soup()) {
        let built = with_plan("", |plan| run(&html, Some(plan)));
        let page = Html::parse_document(&built);
        prop_assert_eq!(select(&page, &format!("body>{}", markup::RENDERED)).len(), 1, "{}", built);
        prop_assert_eq!(select(&page, "head>[data-hedgerow]").len(), 2);
        prop_assert!(select(&page, "a [popover],td [popover],h2 [popover]").is_empty(), "{}", built);
        let shape = |html: &str| without_ours(html).html().replace(char::is_whitespace, "").replace("<!--open-->", "");
        prop_assert_eq!(shape(&built), shape(&html));
    }

    #[test]
    fn spans_keep_the_text_and_cover_what_the_selector_does(html in soup()) {
        let built = with_plan("veil = {selector = 'body > .x, ul > li', mode = 'spans'}", |plan| run(&html, Some(plan)));
        let text = |html: &str| without_ours(html).root_element().text().collect::<String>();
        prop_assert_eq!(text(&built), text(&html));
        for region in select(&Html::parse_document(&built), "body > .x, ul > li") {
            prop_assert!(region.text().all(|text| !text.contains(PROSE) && !text.contains("ada@larkspur")), "{}", built);
        }
    }

    #[test]
    fn a_second_run_changes_nothing_and_removal_restores_every_byte(html in soup(), mode in "sealed|spans") {
        with_plan(&format!("veil = {{selector = '.x', mode = '{mode}'}}"), |plan| {
            let built = run(&html, Some(plan));
            assert_eq!(run(&built, Some(plan)), built);
            assert_eq!(run(&built, None), html);
        });
    }
}

#[test]
fn the_body_copy_gets_out_of_formatting_that_was_never_closed() {
    for body in [
        "<p><b>one</p>two",
        "<p><a href=x>one<p>two",
        "<font><div><i>one</div>",
        "<b><p>one</b>two",
    ] {
        let built = with_plan("", |plan| run(&format!("<!doctype html>{body}"), Some(plan)));
        assert_eq!(select(&Html::parse_document(&built), "body>[popover]").len(), 1, "{built}");
    }
}

#[test]
fn the_markup_of_version_1_is_still_undone() {
    let built = r#"<title>t</title><link rel="stylesheet" href="a.css" data-hedgerow="1"><script data-hedgerow="1" data-unveil="abc-defg"></script><p><a href="tel:"><abc-defg data-h="AHTCIs+t"></abc-defg><abc-defg data-t="AGHF">Turn on</abc-defg></a><abc-defg>c<hij-klmn popover>x</hij-klmn>d</abc-defg></p><span class="abc-defg" data-closes="1" popover="manual" data-nosnippet="" data-pagefind-ignore="" inert="">No.</span>"#;
    assert_eq!(run(built, None), r#"<title>t</title><p><a href="tel:1">ab</a>cd"#);
}
