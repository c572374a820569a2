//! What a service manager or a container runtime puts around a server's line.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;

/// Those of syslog and journalctl, of Kubernetes' runtimes, and of Docker Compose.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let iso = r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)";
    let syslog = format!(r"(?:\w{{3}} [ \d]\d [\d:.]+|{iso}) \S+ [\w./@-]+(?:\[\d+\])?: ");
    let pattern =
        format!(r"(?-u)^(?:{syslog}|{iso} std(?:out|err) F |[a-z][\w-]*(?:[-_]\d+| ) +\| )");
    Regex::new(&pattern).expect("it is a constant")
});

/// Docker's json-file driver, and `journalctl -o json`.
#[derive(Deserialize)]
struct Record {
    #[serde(alias = "MESSAGE")]
    log: String,
}

/// The server's own line. It is borrowed if it is the end of this one.
pub fn unwrapped(line: &[u8]) -> Cow<'_, [u8]> {
    let may_be_record =
        || line.starts_with(b"{\"log\":") || memchr::memmem::find(line, b"\"__CURSOR\"").is_some();
    if line.starts_with(b"{")
        && may_be_record()
        && let Ok(Record { log }) = serde_json::from_slice(line)
    {
        return log.trim().as_bytes().to_vec().into();
    }
    line[PREFIX.find(line).map_or(0, |prefix| prefix.end())..].into()
}
