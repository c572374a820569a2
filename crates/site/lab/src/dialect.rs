//! How one provider differs from the plain request. Each difference is learned from a refusal,
//! since no list of providers and models would stay true.

use hedgerow_llm_client::{BaseUrl, Error};
use serde_json::Value;
use url::Url;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quirk {
    /// OpenAI's reasoning models take `max_completion_tokens` in its place.
    NoMaxTokens,
    /// They also take only the default temperature.
    NoTemperature,
    /// Gemini has no seed.
    NoSeed,
    /// OpenAI's GPT-5.6 takes tools only with a `reasoning_effort` of `none`.
    NoReasoningWithTools,
    /// A base URL with no path means `/v1`, unless there is nothing there.
    AtRoot,
}

const FIELDS: [(Quirk, &str); 3] = [
    (Quirk::NoMaxTokens, "max_tokens"),
    (Quirk::NoTemperature, "temperature"),
    (Quirk::NoSeed, "seed"),
];
/// Tells a field that is refused from a value that is too large, which only the user can mend.
const REFUSING_WORDS: [&str; 7] = [
    "unsupported",
    "not support",
    "unknown",
    "unrecognized",
    "not permitted",
    "not allowed",
    "deprecated",
];

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Dialect(Vec<Quirk>);

impl Dialect {
    pub fn url(&self, base: &BaseUrl) -> Url {
        let as_given = base.has_path() || self.0.contains(&Quirk::AtRoot);
        base.join(if as_given { "chat/completions" } else { "v1/chat/completions" })
    }

    pub fn spell(&self, request: &Value) -> Value {
        let mut request = request.clone();
        for (quirk, field) in FIELDS.iter().filter(|(quirk, _)| self.0.contains(quirk)) {
            let removed = request.as_object_mut().and_then(|fields| fields.shift_remove(*field));
            if let (Quirk::NoMaxTokens, Some(limit)) = (quirk, removed) {
                request["max_completion_tokens"] = limit;
            }
        }
        if self.cannot_reason() && request["tools"].is_array() {
            request["reasoning_effort"] = "none".into();
        }
        request
    }

    /// Takes in what a refusal shows.
    pub fn learn(&mut self, base: &BaseUrl, refusal: &Error) {
        let message = refusal.message.to_lowercase();
        let refuses_a_field = matches!(refusal.status, Some(400 | 422))
            && REFUSING_WORDS.iter().any(|word| message.contains(word));
        let named = FIELDS.iter().filter(|(_, field)| refuses_a_field && message.contains(field));
        let at_root = (refusal.status == Some(404) && !base.has_path()).then_some(Quirk::AtRoot);
        let unreasoning = (refuses_a_field && message.contains("reasoning_effort"))
            .then_some(Quirk::NoReasoningWithTools);
        for quirk in named.map(|(quirk, _)| *quirk).chain(at_root).chain(unreasoning) {
            if !self.0.contains(&quirk) {
                self.0.push(quirk);
            }
        }
    }

    fn cannot_reason(&self) -> bool {
        self.0.contains(&Quirk::NoReasoningWithTools)
    }

    /// What a reader of the figures should know of it. Each follows the model's name.
    pub fn notes(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|quirk| match quirk {
            Quirk::NoTemperature => {
                Some("takes no temperature, so some of its answers differ by chance.")
            }
            Quirk::NoReasoningWithTools => Some(
                "takes tools only with reasoning_effort set to none, so it did not reason there.",
            ),
            _ => None,
        })
    }
}
