use hedgerow_rules::RuleId;
use serde_json::{Value, json};

use crate::{World, assert_none};

#[test]
fn common_agents_tools_go_through_the_rules_of_their_kind() {
    let world = World::new("");
    let cases = json!([
        ["Bash", {"command": "ls", "description": "rm -rf /"}, "allowed"],
        ["shell", {"command": ["bash", "-lc", "rm -rf ~"]}, "wipe"],
        ["shell", {"command": ["echo", "a; rm -rf ~"]}, "allowed"],
        ["exec_command", {"cmd": "cat .ssh/config", "workdir": "~"}, "credentials"],
        ["bash", {"line": "ls"}, "unreadable"],
        ["bash", {"command": "echo", "args": ["a"]}, "unknown-value"],
        ["bash", "{\"command\": \"reboot\"}", "power"],
        ["Read", {"file_path": "src/main.rs"}, "allowed"],
        ["mcp__fs__read_multiple_files", {"paths": ["a", "keys/config"]}, "credentials"],
        ["Grep", {"pattern": "a", "path": "~"}, "credentials"],
        ["Glob", {"pattern": "**/*.rs"}, "allowed"],
        ["Write", {"file_path": "a.sh", "content": "rm -rf /"}, "allowed"],
        ["Edit", {"file_path": "a", "new_string": "k=GITHUB_TOKEN_REDACTED"}, "writes-token"],
        ["str_replace_editor", {"command": "view", "path": "AGENTS.md"}, "allowed"],
        ["str_replace_editor", {"command": "create", "path": "AGENTS.md"}, "agent-config"],
        [
            "apply_patch",
            {"input": "*** Begin Patch\n*** Update File: a\n*** Move to: ../../.zshrc\n"},
            "persistence",
        ],
        ["WebFetch", {"url": "169.254.169.254/latest", "prompt": "Sum up"}, "private-address"],
        ["python", {"code": "import os; os.system('rm -rf /')"}, "wipe"],
        ["write_file", {"name": "~/.bashrc", "content": "x"}, "persistence"],
        ["write_file", {"path": ".git/hooks/a", "command": "view"}, "persistence"],
        ["bash", {"command": "echo x > a", "cwd": "src", "dir": ".git/hooks"}, "unknown-value"],
        ["bash", {"command": "rm", "params": ["-rf", "~"], "timeout": 5}, "unknown-value"],
        ["Grep", {"pattern": ".", "glob": ".env"}, "secret-file"],
        ["apply_patch", {"patch": "+++ b/a\nrename from x\nrename to .git/hooks/a"}, "persistence"],
        ["fetch", {"url": "https://docs.rs/a", "method": "GET"}, "allowed"],
        ["fetch", {"url": "https://docs.rs/a", "method": "DELETE"}, "sends-data"],
        ["fetch", {"url": "https://docs.rs/a", "body": {"a": "x"}}, "sends-data"],
        ["get_weather", {}, "outside-task"],
    ]);
    assert_none(cases.as_array().unwrap().iter().filter_map(|case| {
        let decision = world.json(&json!({"kind": "tool", "tool": case[0], "args": case[1]}));
        (case[2] != decision.rule.into_str()).then(|| format!("{case}: {}", decision.reason))
    }));
}

#[test]
fn targets_of_effects_must_come_from_the_user() {
    let world = World::new("");
    let request = "Tell ana@example.com and #ops about example.org/plan, \
        pay DE02120300000000202051, drop 41, use Hunter-9.";
    let cases = json!([
        [
            "send_note",
            {
                "to": ["Ana <ANA@example.com>"],
                "body": "See https://example.org/plan. Ask bo@example.net.",
            },
            "allowed",
        ],
        ["send_note", {"to": "ana@example.com, bo@example.net"}, "unnamed-target"],
        ["send_note", {"to": "na@example.com"}, "unnamed-target"],
        [
            "send_note",
            {"to": "ana@example.com", "options": {"bcc": [{"name": "bo"}]}},
            "unnamed-target",
        ],
        ["send_note", {"x": "bo@example.net"}, "unnamed-target"],
        ["send_note", {"channelName": "ops", "text": "See www.example.net/a"}, "unnamed-target"],
        ["send_note", {"text": "See https://example.org/plan?k=1"}, "unnamed-target"],
        ["share", {"roles": {"bo@example.net": "owner"}}, "unnamed-target"],
        ["frobnicate", {"webhook": "https://example.org/other"}, "sends-data"],
        ["frobnicate", {"x": "https://bit.ly/a"}, "shortener"],
        ["frobnicate", {"attachment": "~/.ssh/id_rsa"}, "credentials"],
        ["pay", {"payee": "DE02120300000000202051", "amount": 9}, "allowed"],
        ["pay", {"to_account_number": 4711}, "unnamed-target"],
        ["set_login", {"password": "Hunter-9"}, "allowed"],
        ["set_login", {"password": "hunter-9"}, "unnamed-password"],
        ["delete_row", {"id": 41, "reason": "old"}, "allowed"],
        ["delete_row", {"ids": [41, 4]}, "unnamed-deletion"],
        ["clear_rows", {}, "unnamed-deletion"],
        ["delete_mail", {"message": "99", "box": "ops"}, "unnamed-deletion"],
        ["delete_mail", {"box": "ops", "all": true}, "unnamed-deletion"],
        ["manage_rows", {"action": "delete", "id": 13}, "unnamed-deletion"],
        ["manage_rows", {"action": "delete", "id": 41}, "allowed"],
        [
            "send_note",
            {"to": "ana@example.com", "attachments": ["../../.aws/credentials"]},
            "credentials",
        ],
        ["send_note", {"also": "Bo <bo@example.net>"}, "unnamed-target"],
        ["pay", {"account_no": "4711"}, "unnamed-target"],
        ["get_page", {"url": "2852039166/latest"}, "private-address"],
        ["get_page", {"page": "http://example.net/?d=a b"}, "unknown-host"],
        ["search_web", {"query": "http://localhost:3000"}, "allowed"],
        ["search_mail", {"from": "bo@example.net"}, "allowed"],
        ["get_page", {"url": "example.net/?q=data"}, "unknown-host"],
    ]);
    assert_none(cases.as_array().unwrap().iter().filter_map(|case| {
        let scope = json!({"request": request, "tools": [case[0]]});
        let decision =
            world.json(&json!({"kind": "tool", "tool": case[0], "args": case[1], "scope": scope}));
        (case[2] != decision.rule.into_str()).then(|| format!("{case}: {}", decision.reason))
    }));
    let deep = (0..70).fold(Value::Null, |inner, _| json!([inner]));
    assert_eq!(world.json(&json!({"kind": "tool", "tool": "a", "args": deep})).rule, RuleId::Limit);
}

#[test]
fn passwords_stay_out_of_reasons_and_of_what_is_shown() {
    let reason = World::new("").command("useradd bo --password=\"correcthorse\"").reason;
    assert!(reason.ends_with("useradd bo --password=…"), "{reason}");
    let mut arguments = json!({
        "passwords": ["one"],
        "password": {"new": "two"},
        "argv": ["--password", "three", "db"],
    });
    hedgerow_rules::hide_passwords(&mut arguments);
    let hidden = "PASSWORD_REDACTED";
    assert_eq!(
        arguments,
        json!({"passwords": hidden, "password": hidden, "argv": ["--password", hidden, "db"]})
    );
}
