//! The flags of `hedgerow logs`.

use std::path::PathBuf;

use crate::format::Template;

#[derive(clap::Args)]
pub struct Arguments {
    /// Access logs of nginx, Apache, Caddy or Traefik, plain or compressed. - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The server's log_format or LogFormat string [default: told from each line]
    #[arg(long, value_name = "STRING", alias = "log-format")]
    pub(crate) format: Option<Template>,
    /// Print JSON in place of the table
    #[arg(long)]
    pub json: bool,
    /// Check names against their operators' address lists and DNS. Nothing is looked up otherwise
    #[arg(long)]
    pub(crate) verify: bool,
    /// The site's robots.txt, to count who asked for what it forbids them
    #[arg(long, value_name = "FILE")]
    pub(crate) robots: Option<PathBuf>,
    /// The settings file, for [crawlers] [default: hedgerow.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
}
