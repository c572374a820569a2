//! The flags of `hedgerow build`, and their place in `hedgerow.toml`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use hedgerow_config::Flags;
use hedgerow_crawlers::Signals;
use hedgerow_settings::from_text;
use serde::Deserialize;

/// What a build reads of `hedgerow.toml`, besides the settings.
#[derive(Deserialize)]
pub struct Sections {
    #[serde(default)]
    build: Build,
}

/// Protect a folder of HTML, also from readers that run no JavaScript
#[derive(clap::Args, Default)]
pub struct Arguments {
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    pub(crate) flags: Flags,
    /// Take out all that an earlier run put in
    #[arg(long, conflicts_with_all = ["snapshot", "static", "veil.selector", "veil.mode"])]
    #[arg(conflicts_with_all = ["veil.contacts", "endpoint", "robots", "scrub", "site"])]
    pub(crate) remove: bool,
    /// Say what would change, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// The settings file [default: hedgerow.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
}

/// The `[build]` section.
#[derive(clap::Args, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Build {
    /// The folder of the built site
    pub dir: Option<PathBuf>,
    /// Write a protected copy here, and leave DIR as it is
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Makes the output reproducible
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The path that the site is served under, such as /docs/ [default: as each page's own links
    /// have it]
    #[arg(long, value_name = "PATH")]
    pub base: Option<Base>,
    /// The site's public origin, for its licence's address [default: that of the home page's
    /// canonical link]
    #[arg(long, value_name = "ORIGIN")]
    pub site: Option<Origin>,
    /// Protect only pages that match, such as 'blog/**'. May be repeated
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<Glob>,
    /// Do not protect pages that match. May be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<Glob>,
    /// Content signals to state, in place of those that follow from the purposes
    /// [default: search=yes,ai-input=yes,ai-train=no]
    #[arg(long, value_name = "SIGNALS", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "search=yes,ai-input=yes,ai-train=no")]
    pub robots: Option<Signals>,
    /// The line that stands for sealed text while JavaScript is off
    #[arg(long, value_name = "TEXT")]
    pub fallback: Option<String>,
    /// Withhold contacts from the data files in DIR, as --out does in its copy. --remove cannot
    /// undo this
    #[arg(long)]
    pub scrub: bool,
    /// The URL of a CDN that serves the site's files, with a slash at its end.
    #[arg(skip)]
    #[serde(skip)]
    pub cdn: Option<String>,
}

impl Arguments {
    /// For a caller that has the folder from elsewhere than flags.
    pub fn for_folder(dir: PathBuf, base: &str, config: Option<PathBuf>) -> Self {
        // A base on another host, or a relative one, says nothing of the path.
        let cdn = base.contains("//").then(|| format!("{}/", base.trim_end_matches('/')));
        let base = base.parse().ok();
        Self {
            build: Build { dir: Some(dir), base, cdn, ..Build::default() },
            config,
            ..Self::default()
        }
    }

    /// Lays the flags over the section of a file that is in `folder`.
    pub(crate) fn over(self, Sections { build: file }: Sections, folder: &Path) -> Build {
        let flags = self.build;
        let either = |flags: Vec<Glob>, file| if flags.is_empty() { file } else { flags };
        Build {
            dir: flags.dir.or(file.dir.map(|dir| folder.join(dir))),
            out: flags.out.or(file.out.map(|dir| folder.join(dir))),
            seed: flags.seed.or(file.seed),
            base: flags.base.or(file.base),
            site: flags.site.or(file.site),
            include: either(flags.include, file.include),
            exclude: either(flags.exclude, file.exclude),
            robots: flags.robots.or(file.robots),
            fallback: flags.fallback.or(file.fallback),
            scrub: flags.scrub || file.scrub,
            cdn: flags.cdn,
        }
    }
}

/// A path that starts and ends with a slash.
#[derive(Clone)]
pub struct Base(String);

impl Base {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Base {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let segments: Vec<_> = text.split('/').filter(|segment| !segment.is_empty()).collect();
        if text.starts_with("//")
            || text.contains([':', '?', '#', '\\'])
            || segments.iter().any(|segment| matches!(*segment, "." | ".."))
        {
            return Err("must be a path such as /docs/");
        }
        Ok(Self(segments.iter().fold("/".into(), |base, segment| format!("{base}{segment}/"))))
    }
}

/// A scheme and a host, with no slash after them.
#[derive(Clone)]
pub struct Origin(String);

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let origin = text.trim_end_matches('/').to_ascii_lowercase();
        let is_valid = hedgerow_terms::is_origin(&origin);
        is_valid
            .then_some(Self(origin))
            .ok_or("must be such as https://www.example.com, with no path")
    }
}

/// As in `.gitignore`: with no slash it matches at any depth, and a folder covers all inside it.
#[derive(Clone)]
pub struct Glob([globset::Glob; 2]);

impl Glob {
    /// For the path itself, and for all below it.
    pub fn parts(&self) -> &[globset::Glob] {
        &self.0
    }
}

impl FromStr for Glob {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim_end_matches('/');
        let anywhere = if text.contains('/') { "" } else { "**/" };
        let text = text.trim_start_matches("./").trim_start_matches('/');
        let glob = |end| {
            globset::GlobBuilder::new(&format!("{anywhere}{text}{end}"))
                .literal_separator(true)
                .build()
        };
        Ok(Self([glob("")?, glob("/**")?]))
    }
}

from_text!(Base, Glob, Origin);
