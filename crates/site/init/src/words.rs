//! What `init` tells the owner: what it saw, what fits and why, and the one next command.

use crate::choice::{Choice, Seen, Settings, Way};
use crate::folder::MAX_PAGES;

const BUILD: &str = "\
A build fits, because the site is a folder of files. It writes a copy whose pages
state your terms and withhold your contacts, even from readers with no JavaScript.";
const REPEATS: &str = "\
This generator repeats each page's text in other files. The build fails if a contact
remains in a script, and names it. The proxy can protect such a site.";
const PROXY: &str = "\
The proxy fits, because a server writes the pages. It stands in front of that server,
adds your terms to each page and withholds your contacts, with no change to the site.";
const FILES_TOO: &str = "If the site is only a folder of files, run init on that folder instead.";
const MIDDLEWARE: &str = "\
The middleware fits, because a JavaScript server writes the pages. Import it from
\"hedgerow/server\", and pass it { veil: { contacts: true } }. It reads no settings
file. The proxy does the same work, so you can try that before you change any code.";
const TAG: &str = "\
The script tag fits, because you cannot run a program on a hosted site builder. It
reaches only agents that use a browser, and your contacts stay in the raw HTML. Upload
hedgerow.js from the npm package, and add this to the site's <head>, with its address:

    <script defer src=\"/hedgerow.js\" data-veil-contacts></script>

The tag reads no settings file. The file is for `hedgerow serve`, if you want reports.
`doctor` will still report those contacts, which only removing them can mend.";
const WRITTEN: &str = "Wrote hedgerow.toml. Read it, since the terms speak in your name.";
const PUBLISHED: &str = "\
No file was written, because your web server publishes this folder. For the same
reason, the command below keeps the proxy's database in your home folder.";
const NATIVE: &str =
    "The next command needs the native `hedgerow` program, which npm does not install.";

pub fn advice(choice: &Choice, settings: Settings, builder: &str) -> String {
    let words = command(choice, settings != Settings::Written);
    let command = shlex::try_join(words).expect("no place has a control character");
    let (settings, db) = match settings {
        Settings::Written => (WRITTEN, ""),
        Settings::LeftAsItIs => ("hedgerow.toml is here already, and was left as it is.", ""),
        Settings::Needless => ("No file was written.", ""),
        Settings::WouldBePublished => (PUBLISHED, " --db ~/hedgerow.db"),
    };
    let (seen, mut reason, lead) = (seen(choice), reason(choice), lead(choice));
    let program = if matches!(choice.way, Way::Build { .. }) { builder } else { "hedgerow" };
    if program != builder {
        reason = format!("{reason}\n\n{NATIVE}");
    }
    format!("{seen}\n\n{reason}\n\n{settings}\n{lead}\n\n    {program} {command}{db}\n")
}

fn seen(Choice { place, tool, seen: Seen { pages, contacts }, .. }: &Choice) -> String {
    let is_address = crate::is_address(place);
    let place = match place.as_str() {
        "." => "This folder".into(),
        _ if is_address => place.clone(),
        _ => format!("The folder `{place}`"),
    };
    let kind = match tool {
        Some(tool) => format!("{place} is a site made with {}.", tool.name),
        None if is_address => format!("{place} is a running site."),
        None => format!("{place} holds HTML pages."),
    };
    let pages = match *pages {
        0 => return kind,
        1 => if is_address { "That page shows" } else { "Its one page shows" }.into(),
        MAX_PAGES => format!("Its first {MAX_PAGES} pages show"),
        _ => format!("Its {pages} pages show"),
    };
    let contacts = match contacts {
        0 => "no email address or phone number".into(),
        1 => "1 email address or phone number".into(),
        _ => format!("{contacts} email addresses or phone numbers"),
    };
    format!("{kind}\n{pages} {contacts} to a scraper.")
}

fn reason(Choice { tool, way, .. }: &Choice) -> String {
    match way {
        Way::Build { .. } if tool.is_some_and(|it| it.repeats) => format!("{BUILD}\n{REPEATS}"),
        Way::Build { .. } => BUILD.into(),
        Way::Proxy { .. } if tool.is_none() => format!("{PROXY}\n{FILES_TOO}"),
        Way::Proxy { .. } => PROXY.into(),
        Way::Middleware { .. } => MIDDLEWARE.into(),
        Way::Tag { .. } => TAG.into(),
        Way::Protected => "This page has Hedgerow already. `doctor` says what is missing.".into(),
    }
}

fn lead(choice: &Choice) -> String {
    match &choice.way {
        Way::Build { dir, out, is_built: false, .. } => format!(
            "`{dir}` has no pages yet. Build your site, or set `dir` to where its pages are.\n\
             Then write the protected copy to `{out}`:"
        ),
        Way::Build { dir, out, .. } => {
            format!("Next, write a protected copy of `{dir}` to `{out}`:")
        }
        Way::Proxy { is_running: true, .. } => {
            "Next, serve the protected site at http://127.0.0.1:8788:".into()
        }
        Way::Proxy { upstream, .. } | Way::Middleware { upstream } => {
            format!("Start your site at {upstream}, or change that upstream. Then run:")
        }
        Way::Tag { .. } => "Once the tag is live, see what an agent reads:".into(),
        Way::Protected => "Next, see what an agent reads:".into(),
    }
}

/// A file that `init` did not write may say anything, so then the flags say it all.
fn command(choice: &Choice, needs_flags: bool) -> Vec<&str> {
    let mut words = match &choice.way {
        Way::Build { dir, out, .. } => vec!["build", dir, "--out", out, "--veil-contacts"],
        Way::Proxy { upstream, .. } | Way::Middleware { upstream } => {
            vec!["proxy", "--upstream", upstream, "--veil-contacts"]
        }
        Way::Tag { .. } | Way::Protected => return vec!["doctor", &choice.place],
    };
    words.truncate(if needs_flags { words.len() } else { 1 });
    words
}
