//! States the terms outside the pages, as far as a folder can: in robots.txt, tdmrep.json, a
//! licence and a plain page. Headers are the host's job, so the summary lists them.

use std::io;
use std::path::Path;

use hedgerow_crawlers::{Policy, robots};
use hedgerow_html::Reservation;
use hedgerow_settings::Plan;
use hedgerow_terms::{
    ALL_RESERVED, LICENCE, PAGE, RESERVATIONS, ROBOTS, Stance, Statements, Terms,
};

use crate::disk::Kind;
use crate::options::{Build, Origin};
use crate::site::Site;
use crate::summary::Warning;

/// JSON has no comments, so a tab at its end tells a build's tdmrep.json from the owner's.
const MARK: &str = "\t\n";

pub struct Channels<'a> {
    /// With none, a build only takes out the work of earlier ones.
    terms: Option<Terms>,
    policy: Option<&'a Policy>,
    own: Statements,
    /// The path that the site is served under.
    base: &'a str,
    origin: Option<Origin>,
}

/// Whether the file is written here, and so is not simply copied.
pub fn is_channel(file: &Path) -> bool {
    [ROBOTS, RESERVATIONS, PAGE, LICENCE].iter().any(|name| file == Path::new(name))
}

/// As the source has it. One that is only in `--out` may be the owner's too.
fn read(site: &Site, name: &str) -> io::Result<Option<Vec<u8>>> {
    let file = Path::new(name);
    let is_blocked = |part: &Path| match site.files().get(part).or(site.target().get(part)) {
        Some(Kind::File(_)) => part != file,
        Some(Kind::Folder) => part == file,
        Some(Kind::Link) => true,
        None => false,
    };
    match (site.files().get(file), site.target().get(file)) {
        _ if file.ancestors().any(is_blocked) => Err(io::Error::other("is not a plain file")),
        (Some(_), _) => site.read(file).map(Some),
        (None, Some(_)) => site.read_output(file).map(Some),
        (None, None) => Ok(None),
    }
}

fn own_reservations(site: &Site) -> io::Result<Option<Vec<u8>>> {
    let ours = [ALL_RESERVED, MARK].concat();
    let is_own = |file: &Vec<u8>| String::from_utf8_lossy(file).replace('\r', "") != ours;
    Ok(read(site, RESERVATIONS)?.filter(is_own))
}

/// The origin in the home page's canonical link, if that is the root of a host.
fn canonical_origin(home: &[u8]) -> Option<Origin> {
    hedgerow_html::canonical_of(home)?.trim_end_matches("index.html").parse().ok()
}

fn statements(site: &Site, home: &[u8], base: &str) -> Statements {
    let mut own = Statements::default();
    let robots = read(site, ROBOTS).ok().flatten().and_then(|file| robots::restore(&file));
    own.read_robots(&robots.unwrap_or_default());
    own.read_reservations(&own_reservations(site).ok().flatten().unwrap_or_default());
    match hedgerow_html::stated_in(home).licence {
        Some(address) if address.ends_with(LICENCE) => {}
        Some(address) if address.contains("//") || address.starts_with('/') => {
            own.name_licence(&address);
        }
        Some(address) => own.name_licence(&format!("{base}{}", address.trim_start_matches("./"))),
        None => {}
    }
    let name = own.licence_path().and_then(|path| path.strip_prefix(base));
    own.read_licence(&name.and_then(|name| read(site, name).ok()?).unwrap_or_default());
    own
}

impl<'a> Channels<'a> {
    pub fn new(
        site: &Site,
        build: &'a Build,
        plan: Option<&Plan>,
        policy: Option<&'a Policy>,
    ) -> Self {
        let home = read(site, "index.html").ok().flatten().unwrap_or_default();
        let base = build.base.as_ref().map_or("/", |base| base.as_str());
        Self {
            terms: plan.map(|plan| Terms::new(plan, policy)),
            policy: policy.filter(|_| plan.is_some()),
            own: statements(site, &home, base),
            base,
            origin: build.site.clone().or_else(|| canonical_origin(&home)),
        }
    }

    pub fn terms(&self) -> Option<&Terms> {
        self.terms.as_ref()
    }

    fn stance(&self, path: Option<&str>) -> Stance {
        self.terms.as_ref().map(|terms| terms.stance(&self.own, path)).unwrap_or_default()
    }

    /// robots.txt can name the licence only by an absolute URL, and only from a host's root.
    fn licence_root(&self) -> Option<String> {
        self.origin.as_ref().filter(|_| self.base == "/").map(|origin| format!("{origin}/"))
    }

    /// For the page at this path from the site's root.
    pub fn reservation(&self, path: &str) -> Reservation<'static> {
        let Stance { reserves, licenses, .. } = self.stance(Some(&format!("{}{path}", self.base)));
        let is_linked = licenses && self.licence_root().is_none();
        Reservation { reserves, licence: is_linked.then_some(LICENCE) }
    }

    pub fn write(&self, site: &Site) {
        let stance = self.stance(None);
        let page = self.terms.as_ref().filter(|terms| terms.has_signals()).map(Terms::page);
        for (name, content) in [(PAGE, page), (LICENCE, stance.licence(self.base))] {
            let file = Path::new(name);
            site.attempt(file, || site.put(file, content.as_ref().map(String::as_bytes)));
        }
        site.attempt(Path::new(ROBOTS), || self.write_robots(site));
        site.attempt(Path::new(RESERVATIONS), || self.write_reservations(site, stance));

        let conflicts = self.terms.iter().flat_map(|terms| terms.conflicts(&self.own));
        for line in conflicts.chain(self.policy.into_iter().flat_map(Policy::doubts)) {
            site.note(|summary| summary.remarks.push(line));
        }
        site.note(|summary| summary.headers = stance.headers(self.base).collect());
    }

    /// Leaves a file that cannot be added to as it is. That fails the build only if `is_needed`.
    fn pass_over(site: &Site, name: &str, cause: io::Error, is_needed: bool) -> io::Result<()> {
        Self::carry_over(site, name)?;
        if is_needed {
            return Err(cause);
        }
        site.warn(Warning::NoTerms, format_args!("{name} {cause}"));
        Ok(())
    }

    fn write_robots(&self, site: &Site) -> io::Result<()> {
        // Below a host's root nothing reads the file, so it is written only if the owner asks.
        let is_asked = self.policy.is_some();
        let terms = self.terms.as_ref().filter(|terms| terms.has_say(self.policy));
        let terms = terms.filter(|_| is_asked || self.base == "/");
        let is_wide = |file: &Option<Vec<u8>>| file.as_ref().is_some_and(|file| file.contains(&0));
        let before = match read(site, ROBOTS) {
            Ok(file) if is_wide(&file) && terms.is_some() => {
                let cause = io::Error::other("is not UTF-8, which crawlers expect");
                return Self::pass_over(site, ROBOTS, cause, is_asked);
            }
            Ok(file) => file,
            Err(_) if terms.is_none() => return Self::carry_over(site, ROBOTS),
            Err(cause) => return Self::pass_over(site, ROBOTS, cause, is_asked),
        };
        let mut bytes = before.as_deref().and_then(robots::restore);
        if let Some(terms) = terms {
            let root = self.licence_root();
            let merged = terms.robots(bytes.as_deref(), &self.own, self.policy, root.as_deref());
            bytes = Some(merged.bytes);
            merged.contradicted.iter().for_each(|name| site.warn(Warning::LetIn, name));
            if self.base != "/" {
                site.warn(Warning::RobotsBelowRoot, ROBOTS);
            }
        }
        if bytes != before {
            site.warn_of_stale_copies(Path::new(ROBOTS));
        }
        site.put(Path::new(ROBOTS), bytes.as_deref())
    }

    fn write_reservations(&self, site: &Site, stance: Stance) -> io::Result<()> {
        let (file, is_wanted) = (Path::new(RESERVATIONS), stance.reserves && self.base == "/");
        let folder = file.parent().expect("it is in .well-known");
        match own_reservations(site) {
            Err(cause) if is_wanted => Self::pass_over(site, RESERVATIONS, cause, false),
            Err(_) | Ok(Some(_)) => Self::carry_over(site, RESERVATIONS),
            Ok(None) if is_wanted => {
                site.make_folder(folder)?;
                site.put(file, Some([ALL_RESERVED, MARK].concat().as_bytes()))
            }
            Ok(None) if site.files().contains_key(file) || site.target().contains_key(file) => {
                site.put(file, None)?;
                site.drop_folder_if_empty(folder);
                Ok(())
            }
            Ok(None) => Ok(()),
        }
    }

    fn carry_over(site: &Site, name: &str) -> io::Result<()> {
        let file = Path::new(name);
        let is_there = site.files().get(file).is_some_and(|kind| *kind != Kind::Folder);
        if is_there { site.keep(file) } else { Ok(()) }
    }
}
