//! What a robots.txt forbids each crawler.

use std::collections::HashMap;

use robotxt::Robots;

use crate::crawler::Crawler;

pub struct Rules {
    file: Vec<u8>,
    by_name: HashMap<String, Robots>,
}

impl Rules {
    pub fn new(file: Vec<u8>) -> Self {
        Self { file, by_name: HashMap::new() }
    }

    /// `target` is a path with its query, as a request has it.
    pub fn forbids(&mut self, crawler: &Crawler, target: &str) -> bool {
        if !self.by_name.contains_key(&crawler.name) {
            self.by_name.insert(crawler.name.clone(), obeyed_by(&self.file, crawler));
        }
        !self.by_name[&crawler.name].is_allowed(target)
    }
}

/// The groups that name a crawler, or else those that it follows, or else everyone's.
pub(super) fn obeyed_by(file: &[u8], crawler: &Crawler) -> Robots {
    let file = &without_versions(file);
    let own = Robots::parse(file, &crawler.name);
    match &crawler.follows {
        Some(other) if own.user_agent() == robotxt::ANY_AGENT => {
            Robots::parse(if *other == crawler.name { b"" } else { &file[..] }, other)
        }
        _ => own,
    }
}

/// Google reads `Googlebot/2.1` and `Googlebot*` as `Googlebot`, and a name can hold neither sign.
fn without_versions(file: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(file.len());
    for line in file.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
        let value = line.iter().position(|byte| *byte == b':').filter(|colon| {
            let key = line[..*colon].trim_ascii_end();
            key.last_chunk::<10>().is_some_and(|key| key.eq_ignore_ascii_case(b"user-agent"))
        });
        let ends_name =
            |at: &usize| matches!(line[*at], b'/' | b'*') && line[at - 1].is_ascii_alphanumeric();
        match value.and_then(|colon| (colon + 1..line.len()).find(ends_name)) {
            Some(end) => plain.extend(line[..end].iter().chain(b"\n")),
            None => plain.extend(line),
        }
    }
    plain
}
