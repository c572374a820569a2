mod names;
mod policies;
mod robots;

use hedgerow_crawlers::Policy;

const PATHS: &str = r#"
refuse = ["Training"]
allow = ["ccbot"]
paths = [
  { path = "/news/*", allow = ["GPTBot"] },
  { path = "/members/", refuse = ["assistants", "training"], allow = ["Claude-User"] },
  { path = "/members/open/", allow = ["assistant"] },
  { path = "/café/", refuse = ["search engine"] },
]"#;

fn try_policy(settings: &str) -> Result<Policy, String> {
    Policy::new(&toml::from_str(settings).map_err(|error| error.to_string())?)
}

fn policy(settings: &str) -> Policy {
    try_policy(settings).unwrap()
}
