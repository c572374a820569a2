//! Caddy's access log: JSON, alone or after the columns of its console format.
//!
//! <https://caddyserver.com/docs/logging>

use serde::Deserialize;
use serde_json::Value;

use super::time;
use crate::entry::{Entry, NO_REQUEST, NO_TIME, Problem, address, path_and_query};

#[derive(Deserialize)]
struct Record {
    #[serde(default)]
    ts: Value,
    request: Request,
    #[serde(default)]
    status: u16,
    /// Only a line of the access log has it. An error's line has the request too.
    size: Option<u64>,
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

/// `None` if the JSON is not Caddy's. `columns` is what comes ahead of it.
pub fn parse(columns: &[u8], json: &[u8]) -> Option<Result<Entry<'static>, Problem>> {
    let record: Record = serde_json::from_slice(json).ok()?;
    Some(if record.size.is_some() { entry(columns, record) } else { Err(NO_REQUEST) })
}

fn entry(
    columns: &[u8],
    Record { ts, request, status, .. }: Record,
) -> Result<Entry<'static>, Problem> {
    let column = || str::from_utf8(columns.split(|byte| *byte == b'\t').next()?).ok();
    let time = match &ts {
        Value::Number(number) => number.as_f64().and_then(time::count),
        Value::String(text) => time::any(text),
        _ => column().and_then(time::any),
    };
    let Headers { agent, signer } = request.headers;
    Ok(Entry {
        address: address(&request.client_ip.unwrap_or(request.remote_ip)),
        time: time.ok_or(NO_TIME)?,
        target: path_and_query(&request.uri).to_owned().into(),
        status,
        agent: agent.into_iter().next().unwrap_or_default().into_bytes().into(),
        signer: signer.into_iter().next(),
        tail: 0,
    })
}
