use hedgerow_settings::Settings;
use hedgerow_terms::{Statements, Terms};

fn stated(robots: &str, reservations: &str) -> Statements {
    let mut statements = Statements::default();
    statements.read_robots(robots.as_bytes());
    statements.read_reservations(reservations.as_bytes());
    statements
}

fn reserves(statements: &Statements, path: &str) -> bool {
    Terms::new(&Settings::default(), None).stance(statements, Some(path)).reserves
}

#[test]
fn the_first_rule_of_tdmrep_that_matches_decides() {
    let own = stated(
        "",
        "\u{feff}[{\"location\": \"/open/kept/\", \"tdm-reservation\": 1},\r\n\
         {\"location\": \"/open/\", \"tdm-reservation\": 0},\
         {\"location\": \"/caf%C3%A9$\", \"tdm-reservation\": 0},\
         {\"location\": \"/*/img/*.jpg$\", \"tdm-reservation\": 0}]",
    );
    for (path, is_reserved) in [
        ("/", true),
        ("/open/a", false),
        ("/open/kept/a", true),
        ("/café", false),
        ("/café/menu", true),
        ("/a/img/b.jpg.jpg", false),
        ("/a/img/b.jpg.txt", true),
    ] {
        assert_eq!(reserves(&own, path), is_reserved, "{path}");
    }
}

#[test]
fn the_longest_path_of_a_group_decides() {
    let own = stated("User-agent: *\nContent-Usage: train-ai=y\nContent-Usage: /a/ train-ai=n", "");
    assert_eq!([reserves(&own, "/b"), reserves(&own, "/a/b")], [false, true]);
}

#[test]
fn a_yes_to_one_crawler_holds_back_the_headers_but_not_the_other_groups() {
    let file = "User-agent: Partner\nContent-Signal: ai-train=yes\nAllow: /\n";
    let (own, terms) = (stated(file, ""), Terms::new(&Settings::default(), None));
    assert!(!reserves(&own, "/"));
    assert_eq!(terms.conflicts(&own).len(), 1);
    let merged = terms.robots(Some(file.as_bytes()), &own, None, Some("https://a.test/")).bytes;
    let merged = String::from_utf8(merged).unwrap().replace(" # hedgerow", "");
    assert!(merged.contains("Partner\nContent-Usage: train-ai=y, search=y\n"), "{merged}");
    assert!(merged.contains("*\nContent-Signal: search=yes, ai-input=yes, ai-train=no\n"));
    assert!(!merged.contains("License"));
}

#[test]
fn the_owners_no_to_search_is_in_every_channel() {
    let own = stated("User-agent: *\nContent-Signal: search=no\n", "");
    let stance = Terms::new(&Settings::default(), None).stance(&own, None);
    assert_eq!(stance.headers("/").next().unwrap().1, "train-ai=n, search=n");
    assert!(stance.licence("/").unwrap().contains(r#"<prohibits type="usage">search ai-train<"#));
}

#[test]
fn a_licence_that_permits_training_wins_unless_it_asks_for_payment() {
    let mut own = stated("License: https://a.test/my%20licence.xml", "");
    assert_eq!(own.licence_path(), Some("/my licence.xml"));
    for (terms, is_reserved) in [
        (r#"<permits type="usage">search ai-train</permits>"#, false),
        (r#"<permits type="usage">all</permits><payment type="attribution"/>"#, false),
        (r#"<permits type="usage">ai-all</permits><payment type="crawl"/>"#, true),
        (
            r#"<permits type="usage">all</permits><prohibits type="usage">ai-train</prohibits>"#,
            true,
        ),
        (r#"<permits type="user">education</permits>"#, true),
    ] {
        own.read_licence(
            format!("<rsl><content><license>{terms}</license></content></rsl>").as_bytes(),
        );
        assert_eq!(reserves(&own, "/"), is_reserved, "{terms}");
    }
}
