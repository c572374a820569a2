//! The flags of `hedgerow logs`.

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Access logs of nginx, Apache or Caddy, plain or gzipped. - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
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
