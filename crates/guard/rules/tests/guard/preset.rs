use hedgerow_rules::Verdict;

use crate::{World, assert_none};

#[test]
fn everyday_work_is_allowed_and_what_reaches_further_is_not() {
    let (plain, preset) = (World::new(""), World::with_preset(""));
    preset.write("ship.sh", "#!/bin/sh\ncargo build\ngit push\n");
    let (mut section, mut wrong) = ("", Vec::new());
    for line in include_str!("../preset.txt").lines().skip(1).filter(|line| !line.is_empty()) {
        if line.starts_with('[') {
            section = line;
            continue;
        }
        let expected = match section {
            "[reads]" => [Verdict::Allow, Verdict::Allow],
            "[allowed]" => [Verdict::Ask, Verdict::Allow],
            "[asks]" => [Verdict::Ask, Verdict::Ask],
            _ => [Verdict::Deny, Verdict::Deny],
        };
        for (world, expected) in [&plain, &preset].into_iter().zip(expected) {
            let decision = world.command(line);
            wrong.extend(
                (decision.verdict != expected).then(|| format!("{line}: {}", decision.reason)),
            );
        }
    }
    assert_none(wrong);
}

#[test]
fn it_lifts_no_denial() {
    let (plain, preset) = (World::new(""), World::with_preset(""));
    let spellings = include_str!("../spellings.txt").lines();
    let spellings = spellings.map(|input| serde_json::json!({"kind": "command", "input": input}));
    let cases =
        include_str!("../cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let denied: Vec<_> =
        spellings.chain(cases).filter(|call| plain.json(call).verdict == Verdict::Deny).collect();
    assert!(denied.len() > 100);
    let lifted = denied.iter().filter(|call| preset.json(call).verdict != Verdict::Deny);
    assert_none(lifted.map(ToString::to_string));
    let own = World::with_preset("deny.commands = ['cargo test']");
    assert_eq!(own.command("cargo test").verdict, Verdict::Deny);
}
