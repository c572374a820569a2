//! The generators and frameworks of `data/tools.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    packages: Vec<String>,
    generator: Option<String>,
    pub makes: Makes,
    #[serde(default)]
    pub published: bool,
    #[serde(default)]
    pub repeats: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Makes {
    Folder(String),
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

pub fn of_project(files: &[String], packages: &[String]) -> Option<&'static Tool> {
    let shares = |ours: &[String], theirs: &[String]| ours.iter().any(|it| theirs.contains(it));
    FILE.tools.iter().find(|tool| shares(&tool.files, files) || shares(&tool.packages, packages))
}

pub fn of_page(html: &[u8]) -> Option<&'static Tool> {
    let named = hedgerow_html::generators_of(html);
    let is_named = |start: &String| named.iter().any(|it| it.to_lowercase().starts_with(start));
    FILE.tools.iter().find(|tool| tool.generator.as_ref().is_some_and(is_named))
}
