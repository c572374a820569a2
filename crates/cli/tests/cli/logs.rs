use std::io::Write;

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
    });
    assert_eq!((&expected["crawlers"][0], &expected["requests"]), (&first, &json!(4)));
    assert_eq!(expected["crawlers"][1]["refused"], 1);
    let windows = format!("\u{feff}{}", log().replace('\n', "\r\n\r\n"));
    let halves = [gzip(&log()[..100]), gzip(&log()[100..])].concat();
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), wide, halves, log().trim_end().into()] {
        folder.write("other", bytes);
        assert_eq!(report(&folder, "other --json --robots robots"), expected);
    }
    assert_says(&folder.succeed("logs plain").output, &["GPTBot", "OpenAI", "3 of 4 requests"]);
}

#[test]
fn what_cannot_be_read_is_named_and_fails_only_if_that_is_all() {
    let common = "10.0.0.7 - - [10/Oct/2026:13:55:36 +0200] \"GET / HTTP/1.1\" 200 12\n";
    let mixed = [common, &"x".repeat(300_000), "\n", &log(), "{\"level\":\"info\"}\n"].concat();
    let folder = Folder::with(&[("mixed", &mixed), ("common", &common.repeat(30)), ("empty", "")]);
    folder.write("torn.gz", &gzip(&log().repeat(9))[..60]);
    let ran = folder.succeed("logs missing mixed torn.gz");
    let named = ["missing: ", "mixed:1: the line has no user agent", "mixed:2: the line is over"];
    assert_says(&ran.errors, &named);
    assert_says(&ran.errors, &["mixed:7: the line is JSON", "torn.gz:1: the rest is lost"]);
    assert_says(&ran.output, &["3 of 4 requests"]);
    let ran = folder.run("logs common");
    assert!(!ran.ok && !folder.run("logs missing").ok);
    assert_says(&ran.errors, &["10 more lines", "no line could be read"]);
    assert_says(&folder.succeed("logs empty").output, &["None of 0 requests"]);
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
