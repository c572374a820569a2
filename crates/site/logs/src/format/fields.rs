//! A line's values by what they are, whether a format string or a JSON key has named them.

use std::borrow::Cow;

use super::time;
use crate::entry::{Entry, NO_REQUEST, NO_TIME, Problem, address, is_blank, target};

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Address,
    /// An address that a server in front has passed on.
    Forwarded,
    Time,
    /// The method, the target and the version.
    Request,
    Target,
    /// A target with no query.
    Path,
    Query,
    Status,
    Agent,
    Signer,
}

/// nginx's variables, Traefik's keys, and what owners commonly call them in JSON. They are in lower
/// case, with only their letters and digits.
const NAMES: [(Field, &str); 10] = [
    (Field::Address, "remoteaddr clienthost clientip remoteip clientaddr remoteaddress client ip"),
    (Field::Forwarded, "httpxforwardedfor httpxrealip httpcfconnectingip xforwardedfor"),
    (Field::Time, "timelocal timeiso8601 msec startutc timestamp time ts datetime starttime"),
    (Field::Request, "request requestline"),
    (Field::Target, "requesturi requestpath requesturl url"),
    (Field::Path, "uri documenturi path"),
    (Field::Query, "args querystring query"),
    (Field::Status, "status downstreamstatus statuscode httpstatus responsestatus responsecode"),
    (Field::Agent, "httpuseragent requestuseragent useragent agent ua"),
    (Field::Signer, "httpsignatureagent requestsignatureagent signatureagent"),
];

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        let letters =
            name.bytes().filter(u8::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase());
        let name = String::from_iter(letters.map(char::from));
        NAMES
            .iter()
            .find(|(_, names)| names.split(' ').any(|it| it == name))
            .map(|(field, _)| *field)
    }
}

#[derive(Default)]
pub struct Fields<'a>([Option<Cow<'a, [u8]>>; NAMES.len()]);

impl<'a> Fields<'a> {
    /// The first value that says something stands.
    pub fn offer(&mut self, field: Field, value: Cow<'a, [u8]>) {
        // "status" may be a message's level, and "ua" the upstream's address.
        let is_other = match field {
            Field::Status => !value.iter().all(u8::is_ascii_digit),
            Field::Agent => {
                value.starts_with(b"unix:")
                    || str::from_utf8(&value).ok().and_then(address).is_some()
            }
            _ => false,
        };
        let own = &mut self.0[field as usize];
        if !is_other && own.as_deref().is_none_or(is_blank) {
            *own = Some(value);
        }
    }

    fn text(&self, field: Field) -> Option<&str> {
        str::from_utf8(self.0[field as usize].as_deref()?)
            .ok()
            .filter(|it| !is_blank(it.as_bytes()))
    }

    fn target(&self) -> Option<Vec<u8>> {
        let get = |field: Field| self.0[field as usize].as_deref();
        let in_request = || {
            let mut words = get(Field::Request)?.split(|byte| *byte == b' ');
            Some(words.find(|word| word.contains(&b'/')).unwrap_or_default())
        };
        let with_query = || match (get(Field::Path)?, self.text(Field::Query)) {
            (path, Some(query)) => {
                Some([path, b"?", query.trim_start_matches('?').as_bytes()].concat())
            }
            (path, None) => Some(path.into()),
        };
        get(Field::Target).or_else(in_request).map(Vec::from).or_else(with_query)
    }

    /// `time` is there if it took a format of its own to read.
    pub fn entry(mut self, time: Option<i64>, tail: usize) -> Result<Entry<'a>, Problem> {
        let agent = self.0[Field::Agent as usize].take();
        let logged = self.target().or(agent.as_ref().map(|_| Vec::new())).ok_or(NO_REQUEST)?;
        let status = self.text(Field::Status).and_then(|status| status.parse().ok());
        if status.is_none() && agent.is_none() {
            return Err(NO_REQUEST);
        }
        // What stands before the last is the client's own claim.
        let forwarded = || self.text(Field::Forwarded)?.rsplit(',').next().map(str::trim);
        Ok(Entry {
            address: self.text(Field::Address).or_else(forwarded).and_then(address),
            time: time.or_else(|| time::any(self.text(Field::Time)?)).ok_or(NO_TIME)?,
            target: target(&logged).into_owned().into(),
            status: status.unwrap_or_default(),
            agent: agent.filter(|agent| !is_blank(agent)).unwrap_or_default(),
            signer: self
                .text(Field::Signer)
                .map(|it| it.replace("\\x22", "\"").replace("\\\"", "\"")),
            tail,
        })
    }
}
