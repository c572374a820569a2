//! What a build does about veiled text elsewhere in the site, and about its own leftovers.

use std::process::Stdio;

use hedgerow_core::veil::WITHHELD;

use crate::build::page;
use crate::{Folder, assert_says};

const ADDRESS: &str = "quillon.thrupp@larkspur-joinery.test";

#[test]
fn scrub_takes_veiled_contacts_out_and_leaves_each_file_valid() {
    let linked = format!(r#"{{"email": "mailto:{ADDRESS}", "telephone": "+44 20 7946 0123"}}"#);
    let body = format!(
        "<p class=staff>{ADDRESS}, +44 20 7946 0123</p><p>press@larkspur-joinery.test</p>\
         <script type=application/ld+json>{linked}</script>"
    );
    let escaped = ADDRESS.replace('@', r"\u0040");
    let index =
        format!(r#"[{{"text": "Ask \"{escaped}\"\nor press@larkspur-joinery.test", "n": 1.0}}]"#);
    let feed = format!(
        "\u{feff}<rss>\r\n<webMaster>{ADDRESS} (Q)</webMaster><description><![CDATA[Ask {}]]>\
         </description></rss>",
        ADDRESS.replace('@', "&#64;")
    );
    let site = Folder::with(&[
        ("s/index.html", &page(&body)),
        ("s/search/index.json", &index),
        ("s/feed.xml", &feed),
        ("s/app.js", ADDRESS),
    ]);
    assert_says(&site.fail("build s --veil .staff"), &["--scrub does that"]);
    assert_eq!(site.read("s/feed.xml"), feed);

    let errors = site.fail("build s --veil .staff --scrub");
    assert_says(&errors, &[&format!("in the clear in:\n  app.js: {ADDRESS:?}\nTo publish")]);
    let short = |name| site.read(name).replace(WITHHELD, "~");
    assert_eq!(
        short("s/search/index.json"),
        r#"[{"text": "Ask \"~\"\nor press@larkspur-joinery.test", "n": 1.0}]"#
    );
    assert_eq!(
        short("s/feed.xml"),
        "\u{feff}<rss>\r\n<!-- webMaster: ~ --><description><![CDATA[Ask ~]]></description></rss>"
    );
    assert_says(&short("s/index.html"), &[r#""mailto:withheld-open"#, r#""telephone": "~"}"#]);
    assert_says(&site.run("build s --scrub").errors, &["--scrub needs"]);
}

fn site_with_data() -> Folder {
    let described = format!("<meta name=description content='Ask {ADDRESS}.'><title>");
    let site = Folder::with(&[
        ("s/index.html", &page(ADDRESS).replace("<title>", &described)),
        ("s/staff.html", &page(ADDRESS)),
        ("s/staff.md", &format!("# Staff\n\nAsk {ADDRESS}.\n")),
        ("s/data/unlisted.json", r#"[{"email": "ben@larkspur-joinery.test"}]"#),
        ("s/rows.html", &format!("<tr><td title='{ADDRESS}'>{ADDRESS}</td></tr>")),
        ("s/amp.html", &format!("<!doctype html><html amp><a href='mailto:{ADDRESS}'>Q</a>")),
        (
            "s/a.xhtml",
            &format!("<html xmlns='x'><head><title/></head><body>{ADDRESS}</body></html>"),
        ),
    ]);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut packed, page(ADDRESS).as_bytes()).unwrap();
    site.write("s/staff.html.gz", packed.finish().unwrap());
    site
}

#[test]
fn no_contact_is_left_in_a_copy_and_a_build_in_place_fails_on_each() {
    let site = site_with_data();
    let (before, flags) = (site.files("s"), "build s --out o --veil-contacts --seed 1");
    assert_says(&site.succeed(flags).output, &["withheld from 3 files", "data/unlisted.json"]);
    for (file, bytes) in site.files("o") {
        assert!(!String::from_utf8_lossy(&bytes).contains("@larkspur"), "{file:?}");
    }
    assert!(!site.path("o/staff.html.gz").exists());
    assert_says(&site.succeed(flags).output, &["0 files changed"]);

    let named = ["amp.html: ", "data/unlisted.json: \"ben@", "staff.html.gz: ", "staff.md: "];
    assert_says(&site.fail("build s --veil-contacts --dry-run"), &named);
    assert_says(&site.fail("build s --veil-contacts"), &named);
    site.succeed("build s --remove");
    assert_eq!(site.files("s"), before);
}

#[test]
fn a_copy_loses_what_the_source_has_lost_and_keeps_the_owners_files() {
    let site = site_with_data();
    site.write("o/CNAME", "larkspur.test");
    site.succeed("build s --out o --veil-contacts");
    std::fs::remove_dir_all(site.path("s/data")).unwrap();
    std::fs::remove_file(site.path("s/staff.md")).unwrap();
    site.succeed("build s --out o --veil-contacts");
    let exists = |files: [&str; 3]| files.map(|file| site.path(file).exists());
    assert_eq!(exists(["o/data", "o/staff.md", "o/CNAME"]), [false, false, true]);

    // As an earlier release left it.
    for file in ["s/staff.html", "s/staff.html.gz", "o/.hedgerow-manifest"] {
        std::fs::remove_file(site.path(file)).unwrap();
    }
    site.write("o/old.csv", ADDRESS);
    assert_says(&site.fail("build s --out o --veil-contacts"), &["old.csv: "]);
    assert_eq!(exists(["o/staff.html", "o/old.csv", "o/CNAME"]), [false, true, true]);
}

#[test]
fn no_veil_is_lifted_from_a_copy_in_silence() {
    let site = Folder::with(&[("s/index.html", &page(&format!("<p class=a>Ada</p>{ADDRESS}")))]);
    for flags in ["", "--veil .a", "--veil-contacts --exclude index.html"] {
        site.succeed("build s --out o --veil-contacts");
        let errors = site.succeed(&format!("build s --out o {flags}")).errors;
        assert_says(&errors, &["no longer veiled:\n  index.html"]);
    }
}

#[test]
fn a_contact_between_japanese_words_is_known_elsewhere() {
    let body = "<p class=staff>メールはtaro@yamada.testまで</p><p class=staff>電話は０３－５４１８－７２９６です";
    let site = Folder::with(&[
        ("s/index.html", &page(body)),
        ("s/mail.json", r#"["taro@yamada.test"]"#),
        ("s/phone.json", r#"["03-5418-7296"]"#),
    ]);
    assert_says(&site.fail("build s --veil .staff"), &["mail.json", "phone.json"]);
}

#[test]
fn an_index_made_afterwards_is_told_to_pass_over_the_veil() {
    let site = Folder::with(&[("s/index.html", &page(ADDRESS))]);
    let element = regex::Regex::new("<[a-z]{3}-[a-z]{4}[^>]* data-pagefind-ignore>").unwrap();
    for mode in ["sealed", "spans"] {
        site.succeed(&format!("build s --veil-contacts --veil-mode {mode}"));
        assert!(element.is_match(&site.read("s/index.html")), "{mode}");
    }
}

#[test]
fn data_that_holds_a_page_is_no_page_and_the_lead_takes_no_notice() {
    let inner = "<!doctype html><html><body><p>Hello</p></body></html>";
    let lead =
        "<p>The garden club plants its hedges each spring, and cuts them back in autumn.</p>";
    let site = Folder::with(&[
        ("s/rss.html", &format!("<!-- <p> --><RSS><item><![CDATA[{inner}]]></item></RSS>")),
        ("s/json.html", &format!("\u{feff}\r\n{{\"items\": [\"{inner}\"]}}")),
        ("s/short.html", &format!("<!doctype html><title>T</title>{lead}")),
    ]);
    assert_says(
        &site.succeed("build s").output,
        &["2 pages left alone", "1 page protected under <body> alone"],
    );
    assert_says(&site.read("s/short.html"), &[lead]);
}

#[test]
fn a_framework_is_found_though_it_holds_no_paragraph() {
    let app =
        "<!doctype html><script src=a.js></script><div id=__next><div>An app's text</div></div>";
    let site = Folder::with(&[("s/index.html", app)]);
    site.succeed("build s --no-script --static --seed 1");
    assert_says(&site.read("s/index.html"), &["An app's text</div>"]);
    assert_says(
        &site.succeed("build s --no-script --static --seed 1").output,
        &["0 files changed"],
    );
}

#[test]
fn files_stay_for_the_pages_that_a_run_does_not_write() {
    let site = Folder::with(&[("s/a.html", &page("")), ("s/b.html", &page(""))]);
    let has_its_files = |name: &str| {
        let (built, link) =
            (site.read(name), regex::Regex::new(r"hedgerow\.\w+\.(js|css)").unwrap());
        let folder = &name[..2];
        link.find_iter(&built)
            .filter(|file| site.path(&format!("{folder}{}", file.as_str())).exists())
            .count()
            == 3
    };
    site.succeed("build s --out o --seed 1");
    site.succeed("build s --seed 1");
    site.succeed("build s --remove --exclude b.html");
    assert!(site.read("s/a.html") == page("") && has_its_files("s/b.html"));

    site.write("o/own.html", site.read("o/b.html"));
    site.succeed("build s --out o --seed 2 --endpoint /c");
    assert!(has_its_files("o/a.html") && has_its_files("o/own.html"));
}

#[test]
fn a_killed_builds_scraps_go_and_a_closed_pipe_is_no_error() {
    let site = Folder::with(&[
        ("s/a.html", &page("")),
        ("s/b/.hedgerow-Ab12Cd", ""),
        ("s/.hedgerow-notes", ""),
    ]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = site.command("build s").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(ran.status.success() && ran.stderr.is_empty(), "{ran:?}");
    assert!(!site.path("s/b/.hedgerow-Ab12Cd").exists() && site.path("s/.hedgerow-notes").exists());
}
