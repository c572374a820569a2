use hedgerow_crawlers::{Policy, Standing};

use crate::{PATHS, policy, try_policy};

fn refuses(policy: &Policy, agent: &str, standing: Standing, path: &str) -> bool {
    policy.refuses(policy.catalogue.identify(agent.as_bytes()).unwrap(), standing, path)
}

#[test]
fn the_longest_path_decides_and_there_a_name_outranks_its_kind() {
    let policy = policy(PATHS);
    for (agent, path, is_refused) in [
        ("GPTBot", "/", true),
        ("GPTBot", "/robots.txt", false),
        ("GPTBot", "/news/today", false),
        ("GPTBot", "/news/../staff", true),
        ("CCBot", "/", false),
        ("CCBot", "/members/a", true),
        ("ChatGPT-User", "/members", false),
        ("ChatGPT-User", "/members/a", true),
        ("ChatGPT-User", "/%6dembers/a", true),
        ("ChatGPT-User", "//members/", true),
        ("ChatGPT-User", "/members/open/%2e%2e/a", true),
        ("ChatGPT-User", "/members/open/a", false),
        ("Claude-User", "/members/a", false),
        ("Googlebot", "/caf%C3%A9/menu", true),
        ("Googlebot", "/members/a", false),
    ] {
        assert_eq!(
            refuses(&policy, agent, Standing::Unchecked, path),
            is_refused,
            "{agent} {path}"
        );
    }
}

#[test]
fn nothing_is_refused_unasked() {
    assert!(!refuses(&policy(""), "GPTBot", Standing::Forged, "/"));
    let strict = policy("refuse_forgers = true\nallow = ['GPTBot']");
    let answers = Standing::ALL.map(|standing| refuses(&strict, "GPTBot", standing, "/"));
    assert_eq!(answers, [false, false, true]);
}

#[test]
fn an_editor_that_people_browse_with_is_refused_only_by_name() {
    let agent = "Mozilla/5.0 Code/1.115.0 Chrome/142.0 Electron/39.8.5";
    assert!(!refuses(&policy("refuse = ['agent']"), agent, Standing::Unchecked, "/"));
    assert!(refuses(&policy("refuse = ['Code']"), agent, Standing::Unchecked, "/"));
}

#[test]
fn a_new_name_is_looked_for_and_a_slip_is_explained() {
    let own = policy("refuse = ['Gobbler']");
    assert!(refuses(&own, "gobbler/3", Standing::Unchecked, "/"));
    assert!(own.doubts().collect::<String>().starts_with("\"Gobbler\" is no known crawler"));
    for (settings, message) in [
        ("refuse = ['Android']", "people's browsers"),
        ("refuse = ['']", "people's browsers"),
        ("refuse = ['search']", "ai-search, search-engine"),
        ("refuse = ['claude']", "ClaudeBot"),
        ("refuse = [\"a\\nDisallow: /\"]", "cannot be a name"),
        ("paths = [{ path = 'members' }]", "such as /members/"),
        ("paths = [{ path = '/*.pdf' }]", "such as /members/"),
        ("known.Ours.ranges = ['10.0.0.0/8']", "must be an http(s) URL"),
    ] {
        let error = try_policy(settings).err().unwrap();
        assert!(error.contains(message), "{settings}: {error}");
    }
}

#[test]
fn a_name_in_both_lists_is_refused_with_a_warning() {
    let both = policy("refuse = ['training', 'CCBot']\nallow = ['ccbot']");
    assert!(refuses(&both, "CCBot", Standing::Unchecked, "/"));
    assert!(both.doubts().collect::<String>().contains("both allowed and refused"));
}
