//! Spends a visitor's budgets on the pages that it asks for.
//!
//! Only the response shows for sure what is a page. So a request that looks like one pays first,
//! and is refunded if it was none. Any other goes to the site, and pays after if it was one.
//! Whoever is found over its budget that way pays first for a minute, which spares the site.

use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::time::Duration;

use hedgerow_collector::Source;
use hedgerow_crawlers::{Crawler, Standing, is_asset, is_free};
use hedgerow_exchange::{essence, is_from_own_page};
use hedgerow_server::Rate;
use http::{HeaderValue, Response, header, request};

use crate::front::Front;
use crate::shared::Shared;

const DOUBTED: &str = "doubted";
const DOCUMENTS: [&str; 4] =
    ["text/html", "application/xhtml+xml", "text/markdown", "application/pdf"];
const ASSETS: [&str; 8] =
    ["image/", "audio/", "video/", "font", "text/css", "javascript", "wasm", "manifest+json"];

/// `origin` is the site's.
pub fn seems_page(head: &request::Parts, origin: &str) -> bool {
    let text = |name| head.headers.get(name).map_or(&b""[..], HeaderValue::as_bytes);
    let is_loaded = || match text("sec-fetch-dest") {
        b"" => [&b"image/"[..], b"text/css"].iter().any(|kind| text("accept").starts_with(kind)),
        destination => !matches!(destination, b"document" | b"iframe" | b"frame" | b"empty"),
    };
    let is_asset = head.method.is_safe() && (is_asset(head.uri.path()) || is_loaded());
    !(is_asset || is_free(head.uri.path()) || is_from_own_page(&head.headers, origin))
}

/// What one request owes, if it is for a page.
pub struct Bill<'a> {
    shared: &'a Shared,
    accounts: [Option<(u64, Rate)>; 2],
    is_paid: bool,
    seems_page: bool,
    only_reads: bool,
    is_named_asset: bool,
    is_own: bool,
}

impl Front {
    /// `None` if no budget covers the request.
    pub fn bill(
        &self,
        head: &request::Parts,
        address: IpAddr,
        crawler: Option<(&Crawler, Standing)>,
    ) -> Option<Bill<'_>> {
        static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let (path, site) = (head.uri.path(), self.name().id());
        if self.rates.is_empty() || is_free(path) || self.site.prefix.strip(path).is_some() {
            return None;
        }
        let by_name = crawler.and_then(|(crawler, standing)| {
            let allowance = self.rates.for_crawler(crawler, path)?;
            // Bots that the catalogue lacks are told apart by their user agents.
            let agent = head.headers.get(header::USER_AGENT).filter(|_| !crawler.is_named());
            // Nothing that others do in its name may cost the real one a page.
            let key = (site, allowance.rule, &crawler.name, agent, standing == Standing::Verified);
            Some((KEYS.hash_one(key), Rate::a_minute(allowance.pages)))
        });
        let by_address =
            self.rates.for_visitor(crawler.map(|(crawler, _)| crawler), path).map(|allowance| {
                let key = (site, allowance.rule, Source::from(address));
                (KEYS.hash_one(key), Rate::a_minute(allowance.pages))
            });
        by_address.or(by_name).map(|_| Bill {
            shared: &self.shared,
            accounts: [by_address, by_name],
            is_paid: false,
            seems_page: seems_page(head, self.name().origin()),
            only_reads: head.method.is_safe(),
            is_named_asset: head.method.is_safe() && is_asset(path),
            is_own: is_from_own_page(&head.headers, self.name().origin()),
        })
    }
}

impl Bill<'_> {
    fn now(&self) -> i64 {
        self.shared.started.elapsed().as_millis() as i64
    }

    /// Before the site is asked. Here and below, the error is how long to wait.
    pub fn open(&mut self) -> Result<(), Duration> {
        let is_doubted =
            |(key, _): &(u64, Rate)| self.shared.limiter.owes((key, DOUBTED), self.now());
        let pays_first = self.seems_page
            || !self.is_named_asset && self.accounts.iter().flatten().any(is_doubted);
        if pays_first { self.pay() } else { Ok(()) }
    }

    /// Takes a page from every budget or from none.
    fn pay(&mut self) -> Result<(), Duration> {
        let (limiter, now) = (&self.shared.limiter, self.now());
        let takes =
            self.accounts.map(|account| account.map(|(key, rate)| limiter.take(key, rate, now)));
        let Some(wait) = takes.iter().flatten().filter_map(|take| take.err()).max() else {
            self.is_paid = true;
            return Ok(());
        };
        for (account, take) in self.accounts.into_iter().zip(takes) {
            if let (Some((key, rate)), Some(Ok(()))) = (account, take) {
                limiter.refund(key, rate);
            }
        }
        Err(wait)
    }

    /// Pays or refunds, now that the response shows what it was for.
    pub fn settle<B>(mut self, response: &Response<B>) -> Result<(), Duration> {
        let (kind, is_found) = (essence(response.headers()), response.status().is_success());
        let is_page = if DOCUMENTS.contains(&&*kind) {
            // A missing image is answered with a page.
            is_found || !self.is_named_asset
        } else {
            let is_data = self.seems_page || is_found && !self.is_named_asset;
            is_data && !self.is_own && !ASSETS.iter().any(|asset| kind.contains(asset))
        };
        if self.is_paid && !is_page {
            let accounts = self.accounts.into_iter().flatten();
            accounts.for_each(|(key, rate)| self.shared.limiter.refund(key, rate));
        }
        if !is_page || self.is_paid {
            return Ok(());
        }
        self.pay().or_else(|wait| {
            for (key, _) in self.accounts.iter().flatten() {
                self.shared
                    .limiter
                    .take((key, DOUBTED), Rate::a_minute(NonZeroU32::MIN), self.now())
                    .ok();
            }
            // What has changed the site must not be told to come again.
            if self.only_reads { Err(wait) } else { Ok(()) }
        })
    }
}
