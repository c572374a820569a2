//! The generators and frameworks of `data/tools.toml`.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    packages: Vec<String>,
    #[serde(default)]
    runs: Vec<String>,
    generator: Option<String>,
    pub makes: Makes,
    pub exports: Option<String>,
    #[serde(default)]
    pub published: bool,
    #[serde(default)]
    pub repeats: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Makes {
    Folder(Vec<String>),
    Server(u16),
    Middleware(u16),
    Hosted,
}

#[derive(Deserialize)]
struct File {
    tools: Vec<Tool>,
}

static FILE: LazyLock<File> =
    LazyLock::new(|| toml::from_str(include_str!("../data/tools.toml")).expect("tests read it"));

/// `package` is the project's package.json, or null.
pub fn of_project(has_file: impl Fn(&str) -> bool, package: &Value) -> Option<&'static Tool> {
    let runs = |name: &String| package["dependencies"].get(name).is_some();
    let uses = |name: &String| runs(name) || package["devDependencies"].get(name).is_some();
    FILE.tools.iter().find(|tool| {
        tool.files.iter().any(|file| has_file(file))
            || tool.packages.iter().any(uses)
            || tool.runs.iter().any(runs)
    })
}

pub fn of_page(html: &[u8]) -> Option<&'static Tool> {
    let named = hedgerow_html::generators_of(html);
    let is_named = |start: &String| named.iter().any(|it| it.to_lowercase().starts_with(start));
    FILE.tools.iter().find(|tool| tool.generator.as_ref().is_some_and(is_named))
}
