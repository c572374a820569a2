//! What every page has: the site, the period, and the links between them.

use crate::collector::Collector;
use crate::site::Site;
use crate::time::DAY;

const PERIODS: [(u16, &str); 4] = [(1, "Today"), (7, "7 days"), (30, "30 days"), (90, "90 days")];

#[derive(PartialEq)]
pub enum Place {
    Visitors,
    Visitor(String),
    Notices,
}

#[derive(Clone)]
pub struct Asked {
    pub site: Site,
    pub days: u16,
    /// The way from this page to `/admin`.
    pub admin: &'static str,
    /// The collector's, with a slash at its end.
    pub address: String,
    pub has_session: bool,
}

impl Asked {
    pub fn query(&self) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query
            .append_pair("site", &self.site.origin)
            .append_pair("days", &self.days.to_string())
            .finish()
    }

    pub fn link(&self, place: &Place) -> String {
        let (admin, query) = (self.admin, self.query());
        match place {
            Place::Visitors => format!("{admin}?{query}"),
            Place::Notices => format!("{admin}/notices?{query}"),
            Place::Visitor(name) => {
                let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
                format!("{admin}/visitor?{query}&name={name}")
            }
        }
    }

    /// The first day of the period.
    pub fn since(&self, collector: &Collector) -> i64 {
        collector.now() / DAY + 1 - i64::from(self.days)
    }
}

pub struct Link {
    pub label: String,
    pub address: String,
    pub is_current: bool,
}

pub struct Frame {
    pub asked: Asked,
    pub banner: Option<String>,
    pub tabs: Vec<Link>,
    pub sites: Vec<Link>,
    pub periods: Vec<Link>,
    /// The script tag for this site's pages.
    pub tag: String,
    /// The address of the proxy that holds this collector, and adds the tag itself.
    pub proxy: Option<String>,
}

impl Frame {
    pub fn new(collector: &Collector, asked: Asked, place: &Place) -> Self {
        let settings = &collector.settings;
        let link = |label: &str, to: Asked| Link {
            label: label.into(),
            address: to.link(place),
            is_current: to.site == asked.site && to.days == asked.days,
        };
        let tab = |label: &str, to: Place| Link {
            label: label.into(),
            address: asked.link(&to),
            is_current: (to == Place::Notices) == (*place == Place::Notices),
        };
        let site = |site: &Site| link(&site.origin, Asked { site: site.clone(), ..asked.clone() });
        let mut named = String::new();
        if settings.sites.len() > 1 {
            named.push_str("?site=");
            named.extend(url::form_urlencoded::byte_serialize(asked.site.origin.as_bytes()));
        }
        Self {
            banner: settings.banner.clone(),
            tabs: vec![tab("Visitors", Place::Visitors), tab("Notices", Place::Notices)],
            sites: settings.sites.iter().map(site).collect(),
            periods: PERIODS
                .map(|(days, label)| link(label, Asked { days, ..asked.clone() }))
                .into(),
            tag: format!(r#"<script async src="{}hedgerow.js{named}"></script>"#, asked.address),
            proxy: settings.proxy_address.clone(),
            asked,
        }
    }
}
