use hedgerow_crawlers::Kind;

use crate::policy;

const CHROME: &str = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) \
                      Chrome/140.0.0.0 Safari/537.36";

#[test]
fn every_entry_has_a_source_and_is_found_in_its_example() {
    let catalogue = policy("").catalogue;
    for crawler in catalogue.crawlers() {
        assert_eq!(catalogue.identify(crawler.example.as_bytes()), Some(crawler));
        assert_eq!(catalogue.named(&crawler.name).unwrap().example, crawler.example);
        assert!(crawler.source.starts_with("http"), "{}", crawler.name);
        assert!(crawler.ranges.iter().chain(&crawler.signer).all(|url| url.starts_with("https:")));
        assert_eq!(Kind::named(&crawler.name), None);
    }
}

#[test]
fn a_name_is_a_whole_word_and_the_first_wins() {
    let catalogue = policy("").catalogue;
    for (agent, name) in [
        ("gptbot/1.2", Some("GPTBot")),
        ("Googlebot-Image/1.0", Some("Googlebot-Image")),
        ("FreshRSS/1.2 (Linux) like Googlebot", Some("FreshRSS")),
        ("python-requests/2.3 (compatible; CCBot)", Some("CCBot")),
        ("Claude-User (claude-code/2.1; +https://support.anthropic.com/)", Some("Claude-Code")),
        ("Alexabot/1.0", Some("unnamed")),
        ("MadeUp123 (+https://example.com)", Some("unnamed")),
        ("Mozilla/5.0 (Linux; Android 9; CUBOT X19) Chrome/120.0 Mobile Safari/537.36", None),
        ("Mozilla/5.0 (Linux; Android 9; CUBOT_NOTE_S Build/LMY47I) Chrome/39.0", None),
        ("Mozilla/5.0 (Linux; Android 13; Spider 8) Chrome/120.0 Mobile Safari/537.36", None),
        ("Mozilla/5.0 (Linux; Android 11; X30) Instagram 300 (720x1600; CUBOT/CUBOT; X30)", None),
        ("Mozilla/5.0 (Windows NT 10.0) WhatsApp/2.2412.50 Chrome/120.0 Electron/28.0", None),
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/120.0 Safari/537.36 Abbott", None),
        ("WhatsApp/2.23.20.0 A", Some("WhatsApp")),
        ("AcmeBot", Some("unnamed")),
        ("Mozilla/5.0 (compatible; AcmeBot 1.0)", Some("unnamed")),
        ("Mozilla/5.0 (Linux; Android 7.0) Mobile (compatible; Acme Spider)", Some("unnamed")),
        ("Mozilla/5.0 (Linux; Android 7.0) Mobile AcmeBot/2", Some("unnamed")),
        (CHROME, None),
        ("", None),
    ] {
        let found = catalogue.identify(agent.as_bytes());
        assert_eq!(found.map(|crawler| &*crawler.name), name, "{agent}");
    }
}

#[test]
fn a_signer_is_named_whatever_its_user_agent() {
    let catalogue = policy("").catalogue;
    for (agent, header, name) in [
        (CHROME, r#""https://chatgpt.com""#, "ChatGPT Agent"),
        (CHROME, r#"agent1="https://chatgpt.com/""#, "ChatGPT Agent"),
        (CHROME, r#""https://chatgpt.com.example""#, "unnamed"),
        ("GPTBot/1.0", r#""https://chatgpt.com""#, "GPTBot"),
    ] {
        let found = catalogue.identify_signed(agent.as_bytes(), Some(header.as_bytes()));
        assert_eq!(found.unwrap().name, name);
    }
}

#[test]
fn the_owner_adds_and_amends_entries() {
    let settings = "known.Ours = { kind = 'monitor', tokens = ['our-probe'] }
                    known.gptbot = { ranges = ['http://127.0.0.1/list'] }";
    let catalogue = policy(settings).catalogue;
    assert_eq!(catalogue.identify(b"Our-Probe/2").unwrap().kind(), Kind::Monitor);
    let amended = catalogue.named("GPTBot").unwrap();
    assert_eq!((amended.kind(), &*amended.ranges[0]), (Kind::Training, "http://127.0.0.1/list"));
}
