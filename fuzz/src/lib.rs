//! What must hold for any input. `cargo xtask fuzz` searches for one where it does not.
//!
//! An input that once broke a target goes into `seeds/`, which `cargo test` runs.

mod site;
mod stream;

use std::path::Path;

use hedgerow_build::Sections;
use hedgerow_config::Config;
use hedgerow_core::beacon::Beacon;
use hedgerow_core::refusal::Refusal;
use hedgerow_core::snapshot::Snapshot;
use hedgerow_rules::{Call, Guard, Policy, Scope, TaskRules, Verdict, secret};
pub use site::rewriter;
pub use stream::{messages, responses, stream};

pub fn snapshot(input: &[u8]) {
    if let Ok(snapshot) = Snapshot::from_json(&String::from_utf8_lossy(input)) {
        assert_eq!(Snapshot::from_json(&snapshot.to_json()).as_ref(), Ok(&snapshot));
        assert!(snapshot.pick(&mut fastrand::Rng::with_seed(1), "").weight() > 0.0);
    }
}

pub fn beacon(input: &[u8]) {
    if let Ok(beacon) = Beacon::from_json(input) {
        assert_eq!(Beacon::from_json(&serde_json::to_vec(&beacon).unwrap()), Ok(beacon));
    }
    if let Ok(refusal) = Refusal::from_json(input) {
        assert!(refusal.tool.is_ascii() && refusal.rule.is_ascii());
    }
}

pub fn config(input: &[u8]) {
    let read = |_: &Path| Ok(input.to_vec());
    if let Ok((config, Sections { .. })) = Config::load(None, &read)
        && let Ok(plan) = config.plan(&Default::default(), &read)
    {
        assert!(plan.for_page().as_object().unwrap().values().all(|value| !value.is_null()));
        assert_eq!(Snapshot::from_json(&plan.snapshot().to_json()).as_ref(), Ok(plan.snapshot()));
    }
}

/// A policy, a line of `%`, and a text that is checked as every kind of call. Nothing is run.
pub fn policy(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (policy, input) = text.split_once("\n%\n").unwrap_or((&text, ""));
    let scope = Scope::new(input, policy.parse::<TaskRules>().unwrap_or_default());
    let guard = Guard::new("/home/a/work", "/home/a", policy.parse::<Policy>().unwrap_or_default());
    let verdict = |call| guard.check(&call, &scope, None).verdict;
    assert_eq!(verdict(Call::Command { input: "rm -rf /".into() }), Verdict::Deny);
    verdict(Call::Command { input: input.into() });
    verdict(Call::Write { input: input.into() });
    verdict(Call::Url { input: input.into() });
    guard.check_json(input, None).ok();
    secret::redact(input);
}

#[test]
fn every_seed_holds() {
    type Target = fn(&[u8]);
    let targets: [(&str, Target); 8] = [
        ("beacon", beacon),
        ("config", config),
        ("policy", policy),
        ("rewriter", rewriter),
        ("snapshot", snapshot),
        ("stream", stream),
        ("messages", messages),
        ("responses", responses),
    ];
    for (name, target) in targets {
        for seed in Path::new("seeds").join(name).read_dir().unwrap() {
            let file = seed.unwrap().path();
            println!("{}", file.display());
            target(&std::fs::read(file).unwrap());
        }
    }
}
