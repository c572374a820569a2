//! A call's arguments as a flat list.

use serde_json::Value;

use crate::vocabulary::{Key, is_elevating};

const MAX_NESTING: usize = 64;

#[derive(Clone)]
pub struct Argument<'v> {
    /// The outermost key.
    pub root: &'v str,
    /// The innermost.
    pub name: &'v str,
    pub key: Option<Key>,
    pub value: &'v Value,
    pub text: String,
}

/// Every string and number. `None` if they nest too deep.
pub fn flatten(value: &Value) -> Option<Vec<Argument<'_>>> {
    let mut all = Vec::new();
    Argument { root: "", name: "", key: None, value, text: String::new() }
        .gather(MAX_NESTING, &mut all)?;
    Some(all)
}

impl Argument<'_> {
    fn gather(self, depth: usize, all: &mut Vec<Self>) -> Option<()> {
        let depth = depth.checked_sub(1)?;
        let text = match self.value {
            Value::Object(fields) => {
                // What lies under a recipient or a password is one too.
                let inherited = self.key.filter(|key| matches!(key, Key::Target | Key::Password));
                return fields.iter().try_for_each(|(name, value)| {
                    let root = if self.root.is_empty() { name } else { self.root };
                    let field = Self {
                        root,
                        name,
                        key: Key::of(name).or(inherited),
                        value,
                        text: String::new(),
                    };
                    // Some tools take a map from addresses to roles.
                    if name.contains(['@', '/']) {
                        all.push(Self {
                            key: inherited,
                            value: &Value::Null,
                            text: name.clone(),
                            ..field
                        });
                    }
                    field.gather(depth, all)
                });
            }
            Value::Array(items)
                if self.key == Some(Key::Command)
                    && !self.name.ends_with('s')
                    && items.iter().all(Value::is_string) =>
            {
                items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
            }
            Value::Array(items) => {
                return items
                    .iter()
                    .try_for_each(|value| Self { value, ..self.clone() }.gather(depth, all));
            }
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            // The one switch that widens a call's target.
            Value::Bool(true)
                if self.name.to_ascii_lowercase().split('_').any(|word| word == "all") =>
            {
                "all".into()
            }
            Value::Bool(true) if is_elevating(self.name) => "true".into(),
            Value::Bool(_) | Value::Null => return Some(()),
        };
        all.push(Self { text, ..self });
        Some(())
    }
}

/// Replaces each argument whose key or flag says that it is a password, whatever it looks like.
pub fn hide_passwords(arguments: &mut Value) {
    let hide = |name: &str, value: &mut Value| match Key::of(name) {
        Some(Key::Password) if !value.is_boolean() && !value.is_null() => {
            *value = "PASSWORD_REDACTED".into()
        }
        _ => hide_passwords(value),
    };
    match arguments {
        Value::Array(items) => {
            let mut flag = String::new();
            for item in items {
                hide(&flag, item);
                flag = item
                    .as_str()
                    .filter(|text| text.starts_with("--") && !text.contains('='))
                    .unwrap_or("")
                    .into();
            }
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| hide(name, value)),
        _ => {}
    }
}
