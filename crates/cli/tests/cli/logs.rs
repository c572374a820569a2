use std::io::Write;
use std::process::Command;

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::{Folder, assert_says};

const GPTBOT: &str = "Mozilla/5.0 (compatible; GPTBot/1.2; +https://openai.com/gptbot)";
const ADD: &str = "--json --db h.db --site https://www.example.com";

fn line(second: u32, path: &str, status: u16, agent: &str) -> String {
    let time = format!("10/Oct/2026:13:55:{second:02} +0200");
    format!("10.0.0.7 - - [{time}] \"GET {path} HTTP/1.1\" {status} 12 \"-\" \"{agent}\"\n")
}

fn log() -> String {
    let twin = line(1, "/members/a?key=secret", 200, GPTBOT);
    let person = line(2, "/private-to-a-person", 200, "Mozilla/5.0 Firefox/140.0");
    [&*twin, &twin, &person, &line(3, "/", 403, "ClaudeBot/1.0")].concat()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn report(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.succeed(&format!("logs {arguments}")).output).unwrap()
}

#[test]
fn a_log_counts_the_same_however_it_was_saved() {
    let folder =
        Folder::with(&[("plain", &log()), ("robots", "User-agent: *\nDisallow: /members")]);
    let expected = report(&folder, "plain --json --robots robots");
    let first = json!({
        "name": "GPTBot", "operator": "OpenAI", "kind": "training",
        "requests": 2, "verified": 0, "forged": 0, "refused": 0, "disobedient": 2,
        "slowed": 0, "peak": 2,
    });
    assert_eq!((&expected["crawlers"][0], &expected["requests"]), (&first, &json!(4)));
    assert_eq!(expected["crawlers"][1]["refused"], 1);
    let windows = format!("\u{feff}{}", log().replace('\n', "\r\n\r\n"));
    let halves = [gzip(&log()[..100]), gzip(&log()[100..])].concat();
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let [zstd, xz, bzip2] = ["zstd", "xz", "bzip2"].map(|program| {
        let packed = Command::new(std::env::var(program.to_uppercase()).unwrap_or(program.into()))
            .arg("-c")
            .arg(folder.path("plain"))
            .output();
        packed.unwrap().stdout
    });
    let (old_mac, unended) = (log().replace('\n', "\r").into(), log().trim_end().into());
    for bytes in [windows.into_bytes(), wide, halves, old_mac, unended, zstd, xz, bzip2] {
        folder.write("other", bytes);
        assert_eq!(report(&folder, "other --json --robots robots"), expected);
    }
    assert_says(&folder.succeed("logs plain").output, &["GPTBot", "OpenAI", "3 of 4 requests"]);
}

/// Each is one request for /a, by `AGENT`, which gets 403.
const LAYOUTS: &str = include_str!("layouts.log");

#[test]
fn each_known_layout_is_read_bare_and_in_each_wrapper() {
    let folder = Folder::with(&[("robots", "User-agent: *\nDisallow: /a")]);
    let wrappers: [fn(&str) -> String; 7] = [
        |line| line.into(),
        |line| format!("Dec  3 13:55:37 web nginx[812]: {line}"),
        |line| format!("2026-12-30T13:55:37+01:00 web caddy[812]: {line}"),
        |line| format!("2026-12-30T13:55:37.1Z stdout F {line}"),
        |line| format!("web-1  | {line}"),
        |line| json!({"log": format!("{line}\n"), "stream": "stdout"}).to_string(),
        |line| json!({"__CURSOR": "s=1", "MESSAGE": line}).to_string(),
    ];
    for layout in LAYOUTS.lines() {
        let lines = ["search.marginalia.nu", GPTBOT, "AcmeBot", "Mozilla/5.0 Firefox/140.0", "-"]
            .map(|agent| wrappers.map(|wrap| wrap(&layout.replace("AGENT", agent))));
        folder.write("log", lines.concat().join("\n"));
        let read = report(&folder, "log --json --robots robots");
        let figures = read["crawlers"].as_array().unwrap().iter();
        let figures = figures.map(|it| json!([it["name"], it["refused"], it["disobedient"]]));
        let expected = json!([["GPTBot", 7, 7], ["search.marginalia.nu", 7, 7], ["unnamed", 7, 7]]);
        assert_eq!((figures.collect(), &read["requests"]), (expected, &json!(35)), "{layout}");
    }
}

#[test]
fn figures_that_lack_a_request_are_printed_but_fail() {
    let common = "10.0.0.7 - - [10/Oct/2026:13:55:36 +0200] \"GET / HTTP/1.1\" 200 12\n";
    let messages = "{\"level\":\"info\"}\nStarting\n\
                    2026/10/10 13:55:36 [error] 7#7: *1 failed, request: \"GET /curl HTTP/1.1\"\n";
    let folder = Folder::with(&[
        ("good", &format!("{messages}{}{}", log(), &log()[..70])),
        ("common", &common.repeat(30)),
        ("long", &format!("{}\n", "x".repeat(300_000))),
        (
            "no-agents",
            r#"{"StartUTC":"2026-12-30T13:55:36Z","DownstreamStatus":200,"RequestPath":"/"}"#,
        ),
        ("statuses", &common.replace('\n', " \"-\" \"HIT\"\n")),
        ("askew", &log().replace(" 200 12", " 4031 200")),
        ("empty", ""),
    ]);
    folder.write("torn.gz", &gzip(&log().repeat(9))[..60]);
    assert_says(
        &folder.succeed("logs good").errors,
        &["requests: 3, the first at good:1", "good:8"],
    );
    for (file, cause) in [
        ("missing", "missing: "),
        ("common", "common:1: the line has no user agent"),
        ("long", "long:1: the line is over"),
        ("no-agents", "no line has a user agent"),
        ("statuses", "no line has a user agent"),
        ("askew", "askew:1: the line is in no format"),
        ("torn.gz", "torn.gz:1: the rest is lost"),
    ] {
        let ran = folder.run(&format!("logs {file} good"));
        assert!(!ran.ok, "{file}");
        assert_says(&ran.errors, &[cause, "the figures lack"]);
        assert_says(&ran.output, &["Crawlers made"]);
    }
    assert_says(&folder.run("logs common").errors, &["10 more lines", "no line could be read"]);
    assert_says(&folder.run("logs good --format %h%t").errors, &["needs the user agent"]);
    assert_says(&folder.succeed("logs empty").output, &["None of 0 requests"]);
}

#[test]
fn a_line_that_was_read_half_written_is_added_once() {
    let whole = line(1, "/", 200, GPTBOT).replace('\n', " \"198.51.100.7\" 0.012\n").repeat(2);
    let (folder, mut added) = (Folder::with(&[]), 0);
    for end in (whole.len() - 40..=whole.len()).step_by(4) {
        folder.write("log", &whole[..end]);
        added += report(&folder, &format!("log {ADD}"))["added"].as_i64().unwrap();
    }
    assert_eq!(added, 2);
    // Two servers' lines may differ in nothing but their ends.
    for server in ["a", "b"] {
        folder.write(server, line(2, "/", 200, GPTBOT).replace('\n', &format!(" {server}\n")));
    }
    assert_eq!(report(&folder, &format!("a b {ADD}"))["added"], 2);
}

#[test]
fn no_line_is_added_twice_and_nothing_of_people_at_all() {
    let folder = Folder::with(&[("access.log", &log())]);
    assert_says(&folder.run("logs access.log --db h.db").errors, &["--site"]);
    assert_eq!(report(&folder, &format!("access.log {ADD}"))["added"], 3);
    assert_eq!(report(&folder, &format!("access.log access.log {ADD}"))["added"], 0);
    // It grows, and is then rotated.
    folder.write("access.log.1.gz", gzip(&(log() + &line(4, "/", 200, GPTBOT))));
    folder.write("access.log", line(5, "/", 200, GPTBOT));
    assert_eq!(report(&folder, &format!("access.log access.log.1.gz {ADD}"))["added"], 2);
    let stored = folder.read("h.db");
    assert!(stored.contains("/members/a"));
    for private in ["10.0.0.7", "secret", "private-to-a-person", "Firefox"] {
        assert!(!stored.contains(private), "{private}");
    }
}
