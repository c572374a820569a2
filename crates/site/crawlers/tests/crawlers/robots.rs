use std::sync::LazyLock;

use hedgerow_crawlers::robots::{Additions, Merged, Rules, restore};
use hedgerow_crawlers::{Policy, Standing};
use proptest::prelude::*;

use crate::{PATHS, policy};

fn merge(file: Option<&[u8]>, policy: &Policy) -> Merged {
    let additions = Additions {
        policy: Some(policy),
        signals: policy.signals(Default::default()),
        ..Default::default()
    };
    hedgerow_crawlers::robots::merge(file, &additions)
}

fn written(file: Option<&str>, settings: &str) -> String {
    let bytes = merge(file.map(str::as_bytes), &policy(settings)).bytes;
    let text = String::from_utf8(bytes).unwrap().replace(" # hedgerow", "!");
    text.replace("Content-Signal: ai-train=no!\nContent-Usage: train-ai=n!", "SIGNALS")
        .replace("Content-Signal: ai-train=no!\r\nContent-Usage: train-ai=n!", "SIGNALS")
}

fn merged(file: Option<&str>) -> String {
    written(file, r#"signals = "AI-Train = No""#)
}

#[test]
fn every_group_gets_the_signals_once() {
    assert_eq!(
        merged(Some(
            "\u{feff}USER-AGENT: a\r\nuser-agent: *\r\nDisallow: /x\r\n\r\nUser-agent: b\r\n\
                 Allow: /"
        )),
        "\u{feff}USER-AGENT: a\r\nuser-agent: *\r\nSIGNALS\r\nDisallow: /x\r\n\r\nUser-agent: b\r\n\
         SIGNALS\r\nAllow: /"
    );
}

#[test]
fn a_groups_own_signals_stand_and_get_their_twin() {
    for (own, added) in [
        ("Content-Signal: search=no", "Content-Usage: train-ai=n, search=n!\n"),
        ("content-usage: train-ai=y", "Content-Signal: ai-train=yes!\n"),
        ("Content-Usage: train-ai=n\nContent-Signal: search=yes", ""),
        ("Content-Usage: /open/ train-ai=y", ""),
    ] {
        let file = merged(Some(&format!("User-agent: *\n{own}\n")));
        assert_eq!(file, format!("User-agent: *\n{added}{own}\n"));
    }
}

#[test]
fn nothing_is_granted_that_the_owner_has_refused() {
    let file = "User-agent: GPTBot\nDisallow: /\nUser-agent: b\nDisallow: /\nAllow: /news\n\
                    User-agent: *\nContent-Signal: AI-Input = no\nAllow: /\n";
    let bytes =
        merge(Some(file.as_bytes()), &policy(r#"signals = "search=yes,ai-input=yes""#)).bytes;
    let merged = String::from_utf8(bytes).unwrap();
    assert!(merged.contains("GPTBot\nContent-Signal: search=no, ai-input=no #"), "{merged}");
    assert!(merged.contains("b\nContent-Signal: search=yes, ai-input=no #"), "{merged}");
}

#[test]
fn a_group_for_everyone_is_added_if_missing() {
    let group = "User-agent: *!\nSIGNALS\nAllow: /!\n";
    assert_eq!(merged(None), group);
    assert_eq!(merged(Some("Sitemap: /map.xml\n")), format!("Sitemap: /map.xml\n{group}"));
    assert_eq!(restore(&merge(None, &policy("signals = 'search=yes'")).bytes), None);
}

#[test]
fn a_rule_that_is_added_to_a_group_of_ours_stays_in_that_group() {
    for own in [None, Some("User-agent: a\nDisallow: /a\n")] {
        let mut file = merge(own.map(str::as_bytes), &policy("signals = 'search=yes'")).bytes;
        file.extend(b"Disallow: /cart\n");
        let expected = format!("{}User-agent: *\nDisallow: /cart\n", own.unwrap_or_default());
        assert_eq!(String::from_utf8(restore(&file).unwrap()).unwrap(), expected);
    }
}

#[test]
fn a_refused_kind_gets_a_group_and_a_signal() {
    let own = "User-agent: *\nDisallow: /cart\n";
    let file = written(Some(own), "refuse = ['training']\nallow = ['CCBot']");
    assert!(file.starts_with("User-agent: *\nSIGNALS\nDisallow: /cart\n"));
    assert!(file.ends_with("!\nContent-Signal: ai-train=no!\nDisallow: /!\n"), "{file}");
    assert!(file.contains("\nUser-agent: GPTBot!\n") && file.contains(": Google-Extended!"));
    assert!(!file.contains("CCBot") && !file.contains("Googlebot"));
}

#[test]
fn an_owners_group_that_lets_a_refused_crawler_in_is_named() {
    let own = b"User-agent: gptbot\nAllow: /\n";
    let merged = merge(Some(own), &policy("refuse = ['GPTBot', 'CCBot']"));
    assert_eq!(merged.contradicted, ["GPTBot"]);
    assert!(merged.bytes.starts_with(own));
}

#[test]
fn rules_are_read_as_the_rfc_says() {
    let file = "\u{feff}user-agent: *\r\nDisallow: /\r\n\r\nUser-Agent: gptbot\r\n\
                Disallow: /*.pdf$\r\n\
                Disallow: /a\r\nAllow: /a/b\r\nDisallow: /*?id=\r\nDisallow: /caf%C3%A9\r\n\
                User-agent: Googlebot\r\nDisallow: /g\r\nUser-agent: GPTBot\r\nDisallow: /z";
    let (mut rules, policy) = (Rules::new(file.into()), policy(""));
    for (name, target, is_forbidden) in [
        ("GPTBot", "/", false),
        ("GPTBot", "/x.pdf", true),
        ("GPTBot", "/x.pdf?page=2", false),
        ("GPTBot", "/a/c", true),
        ("GPTBot", "/a/b", false),
        ("GPTBot", "/p?id=1", true),
        ("GPTBot", "/caf%c3%a9", true),
        ("GPTBot", "/z", true),
        ("CCBot", "/news", true),
        ("CCBot", "/robots.txt", false),
        ("Applebot", "/news", false),
        ("Applebot", "/g", true),
    ] {
        let crawler = policy.catalogue.named(name).unwrap();
        assert_eq!(rules.forbids(crawler, target), is_forbidden, "{name} {target}");
    }
}

static POLICIES: LazyLock<[Policy; 3]> =
    LazyLock::new(|| [PATHS, "refuse = ['Googlebot']", "signals = 'search=yes'"].map(policy));

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 256,
        ..Default::default()
    })]
    #[test]
    fn restoring_undoes_merging(
        file in proptest::option::of(
            "\u{feff}?((User-agent: [*a]|Disallow: /|Content-Signal: x|# é| |)\
             (\n|\r\n|\r|)){0,8}",
        ),
        policy in 0..3usize,
        comments in 0..3usize,
        licence in proptest::option::of(Just("https://a.test/l".to_owned())),
    ) {
        let (policy, comments) = (&POLICIES[policy], vec!["Terms."; comments]);
        let signals = policy.signals(Default::default());
        let additions = Additions { policy: Some(policy), signals, comments, licence };
        let file = file.map(String::into_bytes);
        let bytes = hedgerow_crawlers::robots::merge(file.as_deref(), &additions).bytes;
        prop_assert_eq!(restore(&bytes), file);
    }

    #[test]
    fn the_file_forbids_what_either_the_owners_lines_or_the_policy_does(
        file in "(User-agent: (\\*|other)\n\
                 ((Disa|A)llow: /(|members/|members/open/|news/|x)\n){0,3}){0,3}",
        policy in 0..3usize,
    ) {
        let policy = &POLICIES[policy];
        let mut after = Rules::new(merge(Some(file.as_bytes()), policy).bytes);
        let mut before = Rules::new(file.into_bytes());
        for name in ["GPTBot", "CCBot", "ChatGPT-User", "Claude-User", "Googlebot", "Applebot"] {
            let crawler = policy.catalogue.named(name).unwrap();
            for path in ["/", "/x", "/members/a", "/members/open/a", "/news/a", "/caf%C3%A9/a"] {
                let is_refused = policy.refuses(crawler, Standing::Unchecked, path);
                let expected = is_refused || before.forbids(crawler, path);
                prop_assert_eq!(after.forbids(crawler, path), expected, "{} {}", name, path);
            }
        }
    }
}

#[test]
fn groups_are_read_as_google_reads_them() {
    let catalogue = policy("").catalogue;
    let file = "\u{feff}user-agent : Googlebot/2.1\r\nUser-agent: bingbot*\r\nDisallow: /drafts/\n\
                User-agent: *\nDisallow: /private/\n\
                User-agent: Mediapartners-Google\nDisallow: /ads";
    let mut rules = Rules::new(file.into());
    for (name, expected) in [
        ("Googlebot", [true, false, false]),
        ("bingbot", [true, false, false]),
        ("GPTBot", [false, true, false]),
        ("AdsBot-Google", [false, false, false]),
        ("Mediapartners-Google", [false, false, true]),
    ] {
        let forbids = |path| rules.forbids(catalogue.named(name).unwrap(), path);
        assert_eq!(["/drafts/a", "/private/a", "/ads"].map(forbids), expected, "{name}");
    }
}
