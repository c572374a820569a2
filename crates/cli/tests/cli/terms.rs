//! Where a build states the terms outside its pages.

use crate::{Folder, assert_says};

const PAGE: &str = "<!doctype html><html><head><title>T</title></head><body><p>Hazel.</p></html>";
const TERMS: &str = "Terms of use of this site";
const META: &str = r#"<meta name="tdm-reservation" content="1""#;
const RESERVATIONS: &str = "dist/.well-known/tdmrep.json";

fn site(more: &[(&str, &str)]) -> Folder {
    let files = [
        ("dist/index.html", PAGE),
        ("dist/index.md", "\u{feff}---\r\ntitle: T\r\n---\r\nHazel.\r\n"),
        ("dist/guide/index.html", PAGE),
        ("dist/guide.md", "# Guide\n"),
        ("dist/a.html", PAGE),
        ("dist/a.html.md", "Hazel."),
        ("dist/download.md", "# No page has this name\n"),
        ("dist/llms.txt", "# T\n\n> Hedges.\n\n## Docs\n"),
        ("dist/guide/llms-full.txt", "# T\n"),
    ];
    Folder::with(&[&files, more].concat())
}

#[test]
fn with_no_flags_every_channel_has_the_terms_and_remove_takes_them_all_out() {
    let folder = site(&[]);
    let before = folder.files("dist");
    let ran = folder.succeed("build dist --seed 1");
    let headers = ["Content-Usage: train-ai=n, search=y", "tdm-reservation: 1", "Link: </hedgerow"];
    assert_says(&ran.output, &headers);
    assert_eq!(ran.errors, "");
    for name in ["index.md", "guide.md", "a.html.md", "llms.txt", "guide/llms-full.txt"] {
        assert_says(&folder.read(&format!("dist/{name}")), &[TERMS]);
    }
    assert_eq!(folder.read("dist/download.md"), "# No page has this name\n");
    let link = r#"rel="license" type="application/rsl+xml" href="../hedgerow.license.xml""#;
    assert_says(&folder.read("dist/guide/index.html"), &[META, link]);
    assert_says(&folder.read("dist/robots.txt"), &[TERMS, "ai-train=no", "train-ai=n, search=y"]);
    assert_says(&folder.read("dist/hedgerow.terms.txt"), &[TERMS, "AI training"]);
    assert_says(
        &folder.read("dist/hedgerow.license.xml"),
        &[r#"type="usage">ai-train</prohibits"#],
    );
    let rules: serde_json::Value = serde_json::from_str(&folder.read(RESERVATIONS)).unwrap();
    assert_eq!(rules, serde_json::json!([{"location": "/", "tdm-reservation": 1}]));

    assert_says(&folder.succeed("build dist --seed 1").output, &["0 files changed"]);
    folder.succeed("build dist --remove");
    assert_eq!(folder.files("dist"), before);
    assert!(!folder.path("dist/.well-known").exists());
}

#[test]
fn robots_txt_names_the_licence_once_the_origin_is_known() {
    let home = PAGE.replace("</head>", r#"<link rel="canonical" href="https://a.test/"></head>"#);
    let folder = site(&[("dist/index.html", &home)]);
    for (flags, origin) in [("", "https://a.test"), ("--site HTTPS://B.test/", "https://b.test")] {
        folder.succeed(&format!("build dist {flags}"));
        let line = format!("\nLicense: {origin}/hedgerow.license.xml # hedgerow\nUser-agent");
        assert_says(&folder.read("dist/robots.txt"), &[&line]);
        assert!(!folder.read("dist/index.html").contains("rsl+xml"));
    }
    assert_says(&folder.run("build dist --site https://a.test/docs").errors, &["with no path"]);
}

#[test]
fn a_later_run_takes_back_what_its_settings_no_longer_state() {
    for (flags, settings, has_robots) in
        [("--no-signals", "", false), ("", "purposes = ['personal-data']", true)]
    {
        for out in ["dist", "out"] {
            let folder = site(&[]);
            folder.succeed(&format!("build dist --out {out}"));
            folder.write("hedgerow.toml", settings);
            let ran = folder.succeed(&format!("build dist --out {out} {flags}"));
            let all = String::from_utf8(folder.files(out).into_values().flatten().collect());
            let all = all.unwrap() + &ran.output;
            for word in ["tdm-reservation", "train-ai", "ai-train", "rsl"] {
                assert!(!all.contains(word), "{word} with {flags}{settings} in {out}");
            }
            assert_eq!(folder.path(&format!("{out}/robots.txt")).exists(), has_robots);
            assert_eq!(folder.read(&format!("{out}/llms.txt")).matches(TERMS).count(), 1);
        }
    }
}

#[test]
fn what_the_owner_states_wins_and_a_conflict_is_reported_once() {
    let rules = r#"[{"location": "/guide/", "tdm-reservation": 0}]"#;
    let own = PAGE.replace("</head>", r#"<META NAME="TDM-Reservation" content=0></head>"#);
    let folder = site(&[(RESERVATIONS, rules), ("dist/a.html", &own)]);
    let before = folder.files("dist");
    let ran = folder.succeed("build dist");
    assert_eq!(ran.errors.matches("tdmrep.json permits AI training").count(), 1);
    assert_says(&ran.errors, &["your own <meta> permits", "  a.html"]);
    assert_eq!(folder.read(RESERVATIONS), rules);
    let has_meta = |name| folder.read(&format!("dist/{name}.html")).contains(META);
    assert_eq!(["index", "guide/index", "a"].map(has_meta), [true, false, false]);
    assert!(!(ran.output + &folder.read("dist/robots.txt")).contains("train-ai=n"));
    folder.succeed("build dist --remove");
    assert_eq!(folder.files("dist"), before);
}

#[test]
fn the_licence_that_the_home_page_links_wins_too() {
    let link = r#"<link rel="license" type="application/rsl+xml" href="own.xml"></head>"#;
    let licence = r#"<rsl><permits type="usage">ai-train</permits></rsl>"#;
    let folder =
        site(&[("dist/index.html", &PAGE.replace("</head>", link)), ("dist/own.xml", licence)]);
    let ran = folder.succeed("build dist --site https://a.test");
    assert_says(&ran.errors, &["RSL licence permits AI training"]);
    let stated = ran.output + &folder.read("dist/robots.txt") + &folder.read("dist/a.html");
    assert!(!["License", "train-ai", "tdm-"].iter().any(|word| stated.contains(word)), "{stated}");
}

#[test]
fn the_owners_files_stay_even_if_they_say_the_same_or_are_only_in_the_output() {
    let (rules, robots) =
        (r#"[{"location": "/", "tdm-reservation": 1}]"#, "User-agent: a\nAllow: /");
    let folder = site(&[(RESERVATIONS, rules), ("out/robots.txt", robots)]);
    assert_eq!(folder.succeed("build dist --out out").errors, "");
    assert_says(&folder.read("out/robots.txt"), &["User-agent: a\nContent-Signal"]);
    folder.succeed("build out --remove");
    assert_eq!(folder.read("out/robots.txt"), robots);
    assert_eq!(folder.read("out/.well-known/tdmrep.json"), rules);
}

#[test]
fn what_is_excluded_or_cannot_be_added_to_stays_as_it_is() {
    let folder = site(&[("hedgerow.toml", "excludePaths = ['/guide']")]);
    folder.write("dist/robots.txt", b"\xff\xfeU\0s\0");
    let ran = folder.succeed("build dist --out out --exclude a.html");
    assert_says(&ran.errors, &["lack the terms", "robots.txt is not UTF-8"]);
    for name in ["robots.txt", "guide.md", "a.html.md", "guide/llms-full.txt"] {
        assert_eq!(folder.read(&format!("out/{name}")), folder.read(&format!("dist/{name}")));
    }
}

#[test]
fn below_a_hosts_root_the_pages_carry_what_its_root_files_would() {
    let folder = site(&[]);
    folder.succeed("build dist --base /docs/ --site https://a.test");
    assert!(!folder.path("dist/robots.txt").exists() && !folder.path(RESERVATIONS).exists());
    assert_says(&folder.read("dist/a.html"), &[META, r#"href="/docs/hedgerow.license.xml""#]);
    assert_says(&folder.read("dist/hedgerow.license.xml"), &[r#"url="/docs/""#]);
}
