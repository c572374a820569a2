//! Web Bot Auth: an HTTP message signature, by a key in the signer's directory.
//!
//! <https://www.rfc-editor.org/rfc/rfc9421>,
//! <https://datatracker.ietf.org/doc/draft-meunier-web-bot-auth-architecture/>

use std::net::IpAddr;

use hedgerow_crawlers::Standing;
use http::request::Parts;
use http::uri::Authority;
use sfv::SerializeValue;
use web_bot_auth::components::{CoveredComponent, DerivedComponent, HTTPFieldParameters};
use web_bot_auth::keyring::KeyRing;
use web_bot_auth::message_signatures::SignedMessage;
use web_bot_auth::{ImplementationError, WebBotAuthVerifier};

pub const DIRECTORY: &str = "/.well-known/http-message-signatures-directory";
/// How far two clocks may differ, in seconds.
const SKEW: i64 = 300;

/// A request, with the scheme and host that its sender asked for.
pub struct Signed<'a> {
    pub head: &'a Parts,
    pub scheme: &'a str,
    pub authority: &'a str,
    /// Unix seconds.
    pub now: i64,
}

impl Signed<'_> {
    pub(crate) fn has_signature(&self) -> bool {
        self.head.headers.contains_key("signature")
    }

    /// Forged only if the signer's own key says so. An unknown key may be new, and an old signature
    /// may be a slow clock.
    pub(crate) fn check(&self, keys: &KeyRing) -> Standing {
        let Ok(verifier) = WebBotAuthVerifier::parse(self) else { return Standing::Unchecked };
        let details = &verifier.get_parsed_label().base.parameters.details;
        let is_current = details.created.is_some_and(|created| created <= self.now + SKEW)
            && details.expires.is_some_and(|expires| expires >= self.now - SKEW);
        match verifier.verify(keys, None) {
            Ok(_) if is_current => Standing::Verified,
            Err(
                ImplementationError::FailedToVerify(_)
                | ImplementationError::InvalidSignatureLength,
            ) if self.knows_host() => Standing::Forged,
            _ => Standing::Unchecked,
        }
    }

    /// A server in front may have put its own address in place of the host that was signed.
    fn knows_host(&self) -> bool {
        self.authority.parse::<Authority>().is_ok_and(|authority| {
            authority.host().contains('.') && authority.host().parse::<IpAddr>().is_err()
        })
    }

    fn authority(&self) -> String {
        let usual_port = if self.scheme == "https" { ":443" } else { ":80" };
        self.authority.strip_suffix(usual_port).unwrap_or(self.authority).to_ascii_lowercase()
    }

    fn derived(&self, component: &DerivedComponent) -> Option<String> {
        let uri = &self.head.uri;
        let target = uri.path_and_query().map_or("/", |target| target.as_str());
        Some(match component {
            DerivedComponent::Authority { req: false } => self.authority(),
            DerivedComponent::Method { req: false } => self.head.method.to_string(),
            DerivedComponent::Path { req: false } => uri.path().into(),
            DerivedComponent::Query { req: false } => format!("?{}", uri.query().unwrap_or("")),
            DerivedComponent::RequestTarget { req: false } => target.into(),
            DerivedComponent::Scheme { req: false } => self.scheme.into(),
            DerivedComponent::TargetUri { req: false } => {
                format!("{}://{}{target}", self.scheme, self.authority())
            }
            _ => return None,
        })
    }
}

/// One member of a header that holds a dictionary.
fn member(header: &str, key: &str) -> Option<String> {
    let members = sfv::Parser::new(header).parse_dictionary().ok()?;
    let (_, member) = members.into_iter().find(|(name, _)| name.as_str() == key)?;
    vec![member].serialize_value()
}

impl SignedMessage for Signed<'_> {
    /// Nothing for a component that is not supported, so that its request stays unchecked.
    fn lookup_component(&self, component: &CoveredComponent) -> Vec<String> {
        let field = match component {
            CoveredComponent::Derived(derived) => return Vec::from_iter(self.derived(derived)),
            CoveredComponent::HTTP(field) => field,
        };
        let lines = self.head.headers.get_all(&field.name).into_iter();
        let lines: Vec<_> = lines.filter_map(|line| Some(line.to_str().ok()?.to_owned())).collect();
        match &field.parameters.0[..] {
            [] => lines,
            [HTTPFieldParameters::Key(key)] => Vec::from_iter(member(&lines.join(", "), key)),
            _ => Vec::new(),
        }
    }
}
