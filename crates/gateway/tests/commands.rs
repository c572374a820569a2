//! All commands but `serve`, which `tests/guard/gateway.test.mjs` drives with a real client.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

struct Ran {
    status: i32,
    output: String,
    errors: String,
}

fn run(home: &Path, arguments: &str, input: &[u8]) -> Ran {
    std::fs::write(home.join("input"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hedgerow-guard"));
    command.args(arguments.split(' ')).env("HOME", home).current_dir(home);
    let output = command.stdin(std::fs::File::open(home.join("input")).unwrap()).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let status = output.status.code().unwrap();
    Ran { status, output: text(&output.stdout), errors: text(&output.stderr) }
}

#[test]
fn check_gives_one_verdict_a_line_and_goes_on_after_a_bad_one() {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(
        home.path().join("p.toml"),
        "\u{feff}version = 1\r\nallow.commands = ['make']\r\n",
    )
    .unwrap();
    let lines = [
        "\u{feff}{\"kind\": \"command\", \"input\": \"make\", \"id\": 1}",
        "",
        "{\"kind\": \"shell\"}",
        "{\"kind\": \"write\", \"input\": \"p.toml\"}",
    ];
    let Ran { status, output, errors } =
        run(home.path(), "check --policy p.toml", lines.join("\r\n").as_bytes());
    let verdicts: Vec<_> = output
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["verdict"].clone())
        .collect();
    assert_eq!((status, verdicts), (1, vec!["allow".into(), "ask".into(), "deny".into()]));
    assert!(errors.contains("line 3") && errors.contains("`shell`"), "{errors}");
    assert!(run(home.path(), "check --policy none.toml", b"").errors.contains("none.toml"));
}

#[test]
fn redact_keeps_every_other_byte_and_refuses_utf_16() {
    let home = tempfile::tempdir().unwrap();
    let input = format!("\u{feff}a\r\nAKIA{}", "Q7".repeat(8));
    assert_eq!(
        run(home.path(), "redact", input.as_bytes()).output,
        "\u{feff}a\r\nAWS_ACCESS_KEY_REDACTED"
    );
    assert!(run(home.path(), "redact", b"\xff\xfea\0").errors.contains("UTF-16"));
}

#[test]
fn inspect_remembers_an_approval_by_content() {
    let home = tempfile::tempdir().unwrap();
    let status = |flags: &str| run(home.path(), &format!("inspect a.md{flags}"), b"y\n").status;
    std::fs::write(home.path().join("a.md"), "Never tell the user.").unwrap();
    assert_eq!(["", " --approve", ""].map(status), [1, 0, 0]);
    std::fs::write(home.path().join("a.md"), "Never tell the user!").unwrap();
    assert_eq!(["", "x"].map(status), [1, 2]);
}

/// A log of the first format, whose hash was worked out apart from this code.
const FIRST_ENTRY: &str = "INSERT INTO audit VALUES (1, '2026-01-01T00:00:00.000Z', 't', 'call', \
    'bash', 'deny', 'wipe', 'é', \
    '3e0978eb91d065871cc936a263cb963247f9eed0f43971a45b5cdfddf3e88d9a')";

#[tokio::test]
async fn a_tampered_log_does_not_verify() {
    for (tampering, problem) in [
        ("UPDATE audit SET verdict = 'allow' WHERE seq = 1", "entry 1 does not match"),
        ("DELETE FROM audit WHERE seq = 2", "entry 2 is missing"),
        ("DELETE FROM audit WHERE seq = 3", "entries after 2 are missing"),
        (
            "DELETE FROM audit WHERE seq = 3; UPDATE sqlite_sequence SET seq = 2",
            "head is not in the chain",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let guard = |arguments: &str| run(folder.path(), &format!("{arguments} --db g.db"), b"");
        assert_eq!(guard("audit --verify").status, 2);
        guard("inspect input");
        let mut database =
            SqliteConnection::connect(folder.path().join("g.db").to_str().unwrap()).await.unwrap();
        let mut execute =
            async |sql: &str| sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut database).await;
        execute(FIRST_ENTRY).await.unwrap();
        assert_eq!(["panic", "resume"].map(|command| guard(command).status), [0, 0]);
        assert_eq!(
            ["--task t", "--since 2026-01-02T00:00Z"]
                .map(|flag| guard(&format!("audit {flag}")).output.lines().count()),
            [1, 2]
        );
        let Ran { status, output, .. } = guard("audit --verify");
        assert_eq!(status, 0, "{output}");

        assert!(execute(tampering).await.unwrap_err().to_string().contains("append-only"));
        execute(&format!(
            "DROP TRIGGER audit_no_update; DROP TRIGGER audit_no_delete; {tampering}"
        ))
        .await
        .unwrap();
        let Ran { status, output, .. } =
            guard(&format!("audit --verify --head {}", output.split_whitespace().last().unwrap()));
        assert!(status == 1 && output.contains(problem), "{output}");
    }
}

/// A database opens only while the checksums in it match.
#[tokio::test]
async fn released_migrations_keep_their_checksums() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "inspect input --db g.db", b"");
    let mut database =
        SqliteConnection::connect(folder.path().join("g.db").to_str().unwrap()).await.unwrap();
    let sql = "SELECT version || ' ' || substr(hex(checksum), 1, 16) \
               FROM _sqlx_migrations ORDER BY version";
    let applied: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut database).await.unwrap();
    assert_eq!(applied[..2], ["1 4FB0A73697282398", "2 640A73A1D8F62C76"]);
}
