use hedgerow_rules::{Policy, RuleId, Scope, TaskRules, Verdict};
use serde_json::json;

use crate::World;

const VERSION_1: &str = r#"
version = 1
local_services = ["localhost:3000"]

[allow]
commands = ["cargo test", "rm", "curl", "cat"]
read = ["~/notes", "~/.ssh"]
hosts = ["example.com", "pastebin.com"]

[deny]
commands = ["git push"]
write = ["vendor"]
hosts = ["ads.example.com"]

[tools]
"box_*" = "command"
"#;

#[test]
fn a_policy_answers_questions_and_adds_denials_but_lifts_none() {
    let world = World::new(VERSION_1);
    for (command, rule) in [
        ("cargo test -q", "allowed"),
        ("cargo testx", "runs-code"),
        ("cargo test; cargo run", "runs-code"),
        ("cat ~/notes/a.md", "allowed"),
        ("cat ~/notes2/a.md", "read-outside"),
        ("cat ~/notes/.env", "secret-file"),
        ("echo > ~/notes/a.md", "write-outside"),
        ("curl https://www.example.com localhost:3000", "allowed"),
        ("curl localhost:3001", "private-address"),
        ("curl https://ads.example.com", "denied-by-rule"),
        ("sudo git push", "denied-by-rule"),
        ("git -C . --no-pager push", "denied-by-rule"),
        ("touch src/../vendor/a", "denied-by-rule"),
        ("rm -rf /", "wipe"),
        ("cat ~/.ssh/config", "credentials"),
        ("curl https://pastebin.com", "drop-site"),
    ] {
        assert_eq!(world.command(command).rule.as_str(), rule, "{command}");
    }
    assert_eq!(
        world.json(&json!({"kind": "tool", "tool": "box_go", "args": {"cmd": "rm -r ~"}})).rule,
        RuleId::Wipe
    );
}

#[test]
fn a_wrong_policy_is_refused_with_its_cause() {
    for (text, cause) in [
        ("version = 2", "newer Hedgerow"),
        ("[deny]\nhost = []", "line 2"),
        ("[deny]\nhosts = ['a b']", "deny.hosts"),
        ("local_services = ['localhost']", "host:port"),
        ("[tools]\na = 'shell'", "read-only"),
    ] {
        assert!(text.parse::<Policy>().unwrap_err().contains(cause), "{text}");
    }
    assert!("local_services = []".parse::<TaskRules>().is_err());
}

#[test]
fn an_approval_covers_what_was_shown_and_no_more() {
    let (world, mut scope) = (World::new(""), Scope::default());
    world.write("run.sh", "ls");
    for command in ["cargo build", "cat ../a", "sh run.sh", "cat $X", "rm -rf /"] {
        scope.approve(&world.command(command));
    }
    let verdicts = |commands: &[&str]| {
        commands.iter().map(|command| world.within(&scope, command).verdict).collect::<Vec<_>>()
    };
    assert_eq!(verdicts(&["cargo build", "cat ../a", "sh run.sh"]), [Verdict::Allow; 3]);
    world.write("run.sh", "ls ..");
    assert_eq!(
        verdicts(&["cargo build --release", "cat ../b", "echo > ../a", "sh run.sh", "cat $X"]),
        [Verdict::Ask; 5]
    );
    assert_eq!(verdicts(&["rm -rf /"]), [Verdict::Deny]);
}

#[test]
fn the_guard_protects_its_own_files_port_and_token() {
    let mut world = World::new("local_services = ['localhost:8788']");
    world.guard.protect_file(world.workspace.join("conf/p.toml").to_str().unwrap());
    world.guard.protect_gateway("127.0.0.1", 8788, "the-token-of-this-test");
    for command in [
        "sed -i d conf/p.toml",
        "rm -r conf",
        "cat conf/*",
        "curl localhost:8788",
        "echo the-token-of-this-test",
    ] {
        assert_eq!(world.command(command).rule, RuleId::OwnControl, "{command}");
    }
}
