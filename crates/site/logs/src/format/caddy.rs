//! Caddy's access log: JSON, alone or after the columns of its console format.
//!
//! <https://caddyserver.com/docs/logging>

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::Deserialize;
use serde_json::Value;

use super::combined;
use crate::entry::{Entry, Problem, address, path_and_query};

#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    ts: Value,
    request: Request,
    status: u16,
    /// Only a line of the access log has it. An error's line has the request too.
    #[serde(rename = "size")]
    _size: u64,
}

#[derive(Deserialize)]
struct Request {
    /// Behind a trusted proxy, this is the visitor's.
    client_ip: Option<String>,
    #[serde(default, alias = "remote_addr")]
    remote_ip: String,
    uri: String,
    headers: Headers,
}

#[derive(Deserialize)]
struct Headers {
    #[serde(default, rename = "User-Agent")]
    agent: Vec<String>,
    #[serde(default, rename = "Signature-Agent")]
    signer: Vec<String>,
}

pub fn has_written(line: &[u8]) -> bool {
    line.starts_with(b"{") || line.ends_with(b"}") && line.contains(&b'\t')
}

pub fn parse(line: &[u8]) -> Result<Entry<'static>, Problem> {
    let json = &line[memchr::memchr(b'{', line).unwrap_or(0)..];
    let Record { ts, request, status, .. } = serde_json::from_slice(json)
        .map_err(|_| "is JSON, but no whole line of Caddy's access log")?;
    let column = || str::from_utf8(line.split(|byte| *byte == b'\t').next()?).ok();
    let time = match &ts {
        // `time_format` may make it seconds, milliseconds or nanoseconds.
        Value::Number(number) => number.as_f64().map(|count| match count {
            ..1e11 => count * 1e3,
            ..1e14 => count,
            _ => count / 1e6,
        } as i64),
        Value::String(text) => time(text),
        _ => column().and_then(time),
    };
    let Headers { agent, signer } = request.headers;
    Ok(Entry {
        address: address(&request.client_ip.unwrap_or(request.remote_ip)),
        time: time.ok_or("has a time that cannot be read")?,
        target: path_and_query(&request.uri).to_owned().into(),
        status,
        agent: agent.into_iter().next().unwrap_or_default().into_bytes().into(),
        signer: signer.into_iter().next(),
    })
}

fn time(text: &str) -> Option<i64> {
    let wall = || Offset::UTC.to_timestamp(DateTime::strptime("%Y/%m/%d %H:%M:%S%.f", text)?);
    let time = text.parse::<Timestamp>().or_else(|_| wall()).ok();
    time.map(Timestamp::as_millisecond).or_else(|| combined::time(text.as_bytes().try_into().ok()?))
}
