//! A server's own format string: nginx's `log_format`, or Apache's `LogFormat`.
//!
//! <https://nginx.org/en/docs/http/ngx_http_log_module.html#log_format>
//! <https://httpd.apache.org/docs/2.4/mod/mod_log_config.html#formats>
//!
//! It becomes one regular expression for the whole line. No value outside quotes may hold a quote,
//! so a line with a field more or less does not match, and is never read askew.

use std::str::FromStr;

use regex::bytes::Regex;

use super::fields::{Field, Fields};
use super::time;
use crate::entry::{Entry, NO_TIME, Problem};

const NGINX: &str = r"\$(?<name>\{\w+\}|\w+)";
const APACHE: &str = r"%[<>!\d,]*(?:\{(?<detail>[^}]*)\})?[<>]?(?<name>\^t[io]|[a-zA-Z%])";
const QUOTED: &str = r#"(?:[^"\\]|\\.)*?"#;
const COMMON_TIME: &str = r"\[?\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4}\]?";

#[derive(Clone)]
enum Value {
    Known(Field),
    /// All or part of the time, in this format of strftime's.
    Strftime(String),
}

#[derive(Clone)]
pub struct Template {
    pattern: Regex,
    /// One for each group of the pattern.
    values: Vec<Value>,
}

/// The string itself, whether it is given alone or as the settings file has it.
fn unquoted(given: &str) -> Option<String> {
    let given = given.trim().trim_end_matches(';');
    let is_nginx = given.starts_with("log_format");
    let format = if given.starts_with("LogFormat") {
        shlex::split(given)?.into_iter().nth(1)?
    } else if is_nginx
        || given.starts_with('\'')
        || given.starts_with('"') && given.contains("\\\"")
    {
        let words = shlex::split(given)?.into_iter().skip(if is_nginx { 2 } else { 0 });
        words.filter(|word| !word.starts_with("escape=")).collect()
    } else {
        given.into()
    };
    Some(format.replace("\\\"", "\"").replace("\\t", "\t").replace("\\n", ""))
}

/// The variable of nginx's that means the same.
fn translated(letter: &str, detail: &str) -> String {
    match (letter, detail.trim_start_matches("begin:").trim_start_matches("end:")) {
        ("a" | "h", _) => "remote_addr",
        ("t", "" | "begin" | "end") => "time_local",
        ("t", "sec" | "msec" | "usec") => "msec",
        ("r", _) => "request",
        ("U", _) => "uri",
        ("q", _) => "args",
        ("s", _) => "status",
        ("i", header) => return format!("http_{header}"),
        _ => "",
    }
    .into()
}

fn pattern_of(name: &str, field: Option<Field>, is_quoted: bool) -> &'static str {
    match field {
        Some(Field::Time) if name == "time_local" => COMMON_TIME,
        Some(Field::Time | Field::Address) => r#"[^\s"]+?"#,
        Some(Field::Status) => r"\d{3}|-",
        Some(Field::Path) => r#"[^\s"?]*(?:[^"?\\]|\\.)*?"#,
        _ if is_quoted => QUOTED,
        Some(Field::Agent) => r#"(?:[^"\\]|\\.)*"#,
        Some(Field::Request) => r"\S+ \S+ HTTP/[\d.]+|.*?",
        None if name == "is_args" => r"\??",
        _ => QUOTED,
    }
}

impl FromStr for Template {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let format = unquoted(given).ok_or("its quotes do not pair up")?;
        let compiled = |pattern| regex::Regex::new(pattern).expect("it is a constant");
        let (is_nginx, directive) =
            (compiled(NGINX).is_match(&format), compiled("%[-_0^]?[a-zA-Z]"));
        let (mut pattern, mut values) = (String::from("(?s-u)^"), Vec::new());
        let (format, mut done, mut quotes) = (format.trim(), 0, 0);
        for found in compiled(if is_nginx { NGINX } else { APACHE }).captures_iter(format) {
            let (whole, name) = (found.get_match(), &found["name"]);
            let literal = &format[std::mem::replace(&mut done, whole.end())..whole.start()];
            quotes += literal.matches('"').count();
            // A line is trimmed, and so loses the tabs of empty fields at its ends.
            pattern += &regex::escape(literal).replace('\t', r"(?:\t|^|$)");
            let detail = found.name("detail").map_or("", |detail| detail.as_str());
            if !is_nginx && name == "t" && detail.contains('%') {
                let parts = detail.trim_start_matches("begin:").trim_start_matches("end:");
                let literals: Vec<_> = directive.split(parts).map(regex::escape).collect();
                pattern += &format!("({})", literals.join(r" ?[\w:/+-]+"));
                values.push(Value::Strftime(parts.into()));
                continue;
            }
            let name = if is_nginx {
                name.trim_matches(['{', '}']).into()
            } else {
                translated(name, detail)
            };
            // `%s` is the status from before any internal redirect.
            let is_early = name == "status" && format.contains("%>s") && whole.as_str() != "%>s";
            let field = Field::named(&name).filter(|_| !is_early);
            let value = pattern_of(&name, field, quotes % 2 == 1);
            pattern += &format!("({}{value})", if field.is_some() { "" } else { "?:" });
            values.extend(field.map(Value::Known));
        }
        let has =
            |field| values.iter().any(|value| matches!(value, Value::Known(it) if *it == field));
        if !has(Field::Agent) {
            return Err("it needs the user agent: $http_user_agent, or %{User-Agent}i".into());
        }
        if !has(Field::Time) && !values.iter().any(|value| matches!(value, Value::Strftime(_))) {
            return Err("it needs the time: $time_local, $time_iso8601, $msec or %t".into());
        }
        let pattern = Regex::new(&format!("{pattern}{}$", regex::escape(&format[done..])));
        Ok(Self { pattern: pattern.map_err(|_| "it is too long")?, values })
    }
}

impl Template {
    pub fn parse<'a>(&self, line: &'a [u8]) -> Result<Entry<'a>, Problem> {
        let groups = self.pattern.captures(line).ok_or("does not match the format")?;
        let (mut fields, mut format, mut stamp, mut end) =
            (Fields::default(), String::new(), Vec::new(), 0);
        for (value, group) in self.values.iter().zip(groups.iter().skip(1).flatten()) {
            end = group.end();
            match value {
                Value::Known(field) => fields.offer(*field, group.as_bytes().into()),
                Value::Strftime(part) => {
                    format.extend([part, " "]);
                    stamp.extend(group.as_bytes().iter().chain(b" "));
                }
            }
        }
        let time = str::from_utf8(&stamp).map_err(|_| NO_TIME)?;
        let time =
            (!time.is_empty()).then(|| time::formatted(format.trim(), time.trim())).flatten();
        // The tail starts where it would if the line were read with no format.
        fields.entry(time, line.len() - end - usize::from(line.get(end) == Some(&b'"')))
    }
}

#[cfg(test)]
use proptest::strategy::{Just, Strategy};

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 48,
        ..Default::default()
    })]
    #[test]
    fn fields_are_found_in_any_order_and_in_both_dialects(
        order in Just(Vec::from_iter(0..7)).prop_shuffle(),
        agent in r#"Ada(a| |\[|\||\\"|\\\\|200){0,8}"#,
        referrer in r#"(a| |\[|\||\\"|GPTBot|200){0,8}"#,
        gap in "[ |\t]",
        is_nginx: bool,
    ) {
        let (quoted_agent, referrer) = (format!("\"{agent}\""), format!("\"{referrer}\""));
        let columns = [
            ("$remote_addr", "%a", "2001:db8::1"),
            ("[$time_local]", "%t", "[10/Oct/2026:13:55:36 +0200]"),
            ("\"$uri$is_args$args\"", "\"%U%q\"", "\"/a?b\""),
            ("$status", "%>s", "403"),
            ("\"$http_referer\"", "\"%{Referer}i\"", &referrer),
            ("\"${http_user_agent}\"", "\"%{User-agent}i\"", &quoted_agent),
            ("rt=$request_time", "rt=%{ms}T", "rt=200"),
        ];
        let columns = order.iter().map(|at: &usize| columns[*at]);
        let pick = |(nginx, apache, value)| (if is_nginx { nginx } else { apache }, value);
        let (format, line): (Vec<_>, Vec<_>) = columns.map(pick).unzip();
        let (template, line) = (format.join(&gap).parse::<Template>().unwrap(), line.join(&gap));
        let entry = template.parse(line.as_bytes()).unwrap();
        proptest::prop_assert_eq!(
            (entry.address, entry.time, &*entry.target, entry.status, &*entry.agent),
            ("2001:db8::1".parse().ok(), 1_791_633_336_000, "/a?b", 403, agent.as_bytes())
        );
        let longer = format!("{line}{gap}\"more\"");
        proptest::prop_assert!(template.parse(longer.as_bytes()).is_err());
    }
}
