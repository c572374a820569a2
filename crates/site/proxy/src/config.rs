//! The flags laid over the settings files: all that a proxy starts with, or reloads.

use std::path::Path;
use std::time::Duration;

use hedgerow_collector::Serve;
use hedgerow_config::Read;
use hedgerow_crawlers::RateRule;
use hedgerow_exchange::Policy;
use hedgerow_settings::Plan;
use serde::Deserialize;

use crate::Error;
use crate::connect::Address;
use crate::options::{Arguments, Hosted, Section};

const USAGE: &str = "name the running site: hedgerow proxy --upstream http://127.0.0.1:3000";

pub struct Config {
    pub listen: Option<String>,
    pub admin_listen: Option<String>,
    /// In bytes.
    pub(crate) memory: usize,
    pub(crate) sites: Vec<SiteConfig>,
}

pub(crate) struct SiteConfig {
    /// As [`bare_host`] gives them. With none, it takes every host that no other site does.
    pub hosts: Vec<String>,
    /// The owner has given its public origin.
    pub is_named: bool,
    pub upstream: Vec<Address>,
    pub patience: Duration,
    pub plan: Plan,
    pub crawlers: hedgerow_crawlers::Settings,
    pub budgets: Vec<RateRule>,
    pub policy: Policy,
    /// For the collector. Its first site is this one's name.
    pub serve: Serve,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    serve: Serve,
    proxy: Section,
}

struct File {
    common: hedgerow_config::Config,
    sections: Sections,
}

impl File {
    fn load(path: Option<&Path>, read: Read) -> Result<Self, Error> {
        let (common, sections) = hedgerow_config::Config::load(path, read)?;
        Ok(Self { common, sections })
    }

    fn upstream(&self, given: &[Address]) -> Vec<Address> {
        given.iter().map(|address| address.within(&self.common.folder)).collect()
    }
}

/// In lower case, with no port and no dot at its end.
pub(crate) fn bare_host(host: &str) -> String {
    let name = host.rsplit_once(':').filter(|(_, port)| !port.contains(']'));
    name.map_or(host, |(name, _)| name).trim_end_matches('.').to_ascii_lowercase()
}

impl Arguments {
    pub fn load(&self, read: Read) -> Result<Config, Error> {
        let main = File::load(self.config.as_deref(), read)?;
        let (flags, section) = (&self.section, &main.sections.proxy);
        let mut usual = self.site(&main, &main, read)?;
        if !flags.upstream.is_empty() {
            usual.upstream = flags.upstream.clone();
        }
        let mut sites = Vec::new();
        if let Some(first) = usual.upstream.first() {
            usual.serve.sites.extend((!usual.is_named).then(|| first.origin()));
            sites.push(usual);
        } else if section.hosted.is_empty() {
            return Err(Error::Usage(USAGE.into()));
        }
        for hosted in &section.hosted {
            let site = self.hosted(hosted, &main, read)?;
            let mut hosts = sites.iter().flat_map(|other: &SiteConfig| {
                let origins = other.serve.sites.iter().filter(|_| other.is_named);
                other.hosts.iter().cloned().chain(origins.map(|it| bare_host(it.host())))
            });
            if let Some(host) = hosts.find(|host| site.hosts.contains(host)) {
                return Err(Error::Usage(format!("two sites have the host {host}")));
            }
            sites.push(site);
        }
        let memory = flags.memory.or(section.memory).unwrap_or(256);
        if memory < 64 {
            return Err(Error::Usage("memory is in megabytes, and must be 64 or more".into()));
        }
        Ok(Config {
            listen: flags.listen.clone().or(section.listen.clone()),
            admin_listen: flags.admin_listen.clone().or(section.admin_listen.clone()),
            memory: (memory as usize).saturating_mul(1 << 20),
            sites,
        })
    }

    fn hosted(&self, hosted: &Hosted, main: &File, read: Read) -> Result<SiteConfig, Error> {
        let Hosted { origin, aliases, upstream, config } = hosted;
        let own =
            config.as_ref().map(|path| File::load(Some(&main.common.folder.join(path)), read));
        let own = own.transpose()?;
        let mut site = self.site(own.as_ref().unwrap_or(main), main, read)?;
        if !upstream.is_empty() || own.is_none() {
            site.upstream = main.upstream(upstream);
        }
        if site.upstream.is_empty() {
            return Err(Error::Usage(format!("the site {} needs an upstream", origin.origin())));
        }
        let is_host = |alias: &&String| {
            alias.parse::<http::uri::Authority>().is_ok() && !alias.contains(['*', '@'])
        };
        if let Some(alias) = aliases.iter().find(|alias| !is_host(alias)) {
            return Err(Error::Usage(format!(
                "the alias {alias:?} must be a host, such as www.example.com"
            )));
        }
        site.hosts =
            aliases.iter().map(String::as_str).chain([origin.host()]).map(bare_host).collect();
        (site.serve.sites, site.is_named) = (vec![origin.clone()], true);
        Ok(site)
    }

    /// What belongs to the process, such as its database, comes from `main`.
    fn site(&self, file: &File, main: &File, read: Read) -> Result<SiteConfig, Error> {
        let (flags, section) = (self.section.clone(), file.sections.proxy.clone());
        let mut crawlers = file.common.crawlers.clone();
        crawlers.refuse.extend([section.refuse, flags.refuse].concat());
        crawlers.refuse_forgers |= self.refuse_forgers;
        let usual = &main.common.crawlers;
        crawlers.lookups = self.no_lookups.then_some(false).or(crawlers.lookups).or(usual.lookups);
        crawlers.resolver = crawlers.resolver.or(usual.resolver);
        if crawlers.refuse_forgers && crawlers.lookups == Some(false) {
            return Err(Error::Usage("forgers cannot be refused with lookups off".into()));
        }
        let for_all = |crawler_rate, visitor_rate| RateRule {
            crawler_rate,
            visitor_rate,
            ..RateRule::default()
        };
        let mut budgets = vec![for_all(flags.crawler_rate, flags.visitor_rate)];
        budgets.extend(section.budgets);
        budgets.push(for_all(section.crawler_rate, section.visitor_rate));
        let serve = Serve {
            db: self.db.clone(),
            sites: self.sites.clone(),
            trusted_proxies: self.trusted_proxies.clone(),
            control: self.control.or(file.sections.serve.control),
            ..Serve::default()
        };
        let serve = serve.over(main.sections.serve.clone(), &main.common.folder);
        let timeout = flags.timeout.or(section.timeout);
        Ok(SiteConfig {
            hosts: Vec::new(),
            is_named: !serve.sites.is_empty(),
            upstream: file.upstream(&section.upstream),
            patience: Duration::from_secs(timeout.map_or(60, |seconds| seconds.get().into())),
            plan: file.common.plan(&self.page, read)?,
            policy: Policy {
                skip: [section.skip, flags.skip].concat(),
                strict: flags.strict || section.strict,
                fallback: flags.fallback.or(section.fallback),
                prefix: flags.prefix.or(section.prefix),
            },
            crawlers,
            budgets,
            serve,
        })
    }
}
