//! A JSON object to a line, as Caddy and Traefik write, and as nginx can be told to.

use serde_json::{Map, Value};

use super::caddy;
use super::fields::{Field, Fields};
use crate::entry::{Entry, Problem};

pub fn parse(line: &[u8]) -> Result<Entry<'static>, Problem> {
    let (columns, json) = line.split_at(memchr::memchr(b'{', line).unwrap_or(0));
    caddy::parse(columns, json).unwrap_or_else(|| {
        // Without `escape=json`, nginx writes escapes that JSON lacks.
        let mended = |_| serde_json::from_str(&String::from_utf8_lossy(json).replace("\\x", "%"));
        let object =
            serde_json::from_slice(json).or_else(mended).map_err(|_| "is not whole JSON")?;
        let mut fields = Fields::default();
        gather(object, &mut fields);
        fields.entry(None, 0)
    })
}

/// An object's own values come before those of the objects in it.
fn gather(object: Map<String, Value>, fields: &mut Fields) {
    let mut inner = Vec::new();
    for (key, value) in object {
        let text = match value {
            Value::Object(object) => {
                inner.push(object);
                continue;
            }
            Value::String(text) => text,
            Value::Number(number) => number.to_string(),
            Value::Array(items) => items.first().and_then(Value::as_str).unwrap_or_default().into(),
            Value::Null | Value::Bool(_) => continue,
        };
        if let Some(field) = Field::named(&key) {
            fields.offer(field, text.into_bytes().into());
        }
    }
    inner.into_iter().for_each(|object| gather(object, fields));
}
