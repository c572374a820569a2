//! Reads the files, and adds up their crawlers' lines a batch at a time.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use hedgerow_collector::{Import, Line};
use hedgerow_crawlers::robots::Rules;
use hedgerow_crawlers::{Catalogue, Counts, Crawler, Policy, Standing, Visitor};
use hedgerow_lookups::Verifier;
use serde::de::IgnoredAny;

use crate::Error;
use crate::entry::Entry;
use crate::lines::Lines;
use crate::options::Arguments;
use crate::repeats::Repeats;
use crate::report::Report;

type Config = hedgerow_config::Config<String, IgnoredAny, IgnoredAny>;
type Claim = (Arc<Crawler>, IpAddr);

const BATCH: usize = 2048;
const MAX_TARGET_BYTES: usize = 1024;
const FORBIDDEN: u16 = 403;

/// A crawler's line that waits for its batch. Its counts are not yet known.
struct Waiting {
    line: Line,
    address: Option<IpAddr>,
    refused: bool,
}

struct Tally {
    catalogue: Catalogue,
    verifier: Option<Verifier>,
    robots: Option<Rules>,
    import: Option<Import>,
    batch: Vec<Waiting>,
    sums: HashMap<Arc<Crawler>, Counts>,
    report: Report,
}

/// A file or a line that cannot be read is named in the report, and the rest go on.
pub async fn count(arguments: &Arguments) -> Result<Report, Error> {
    let mut tally = Tally::new(arguments).await?;
    for file in &arguments.files {
        tally.read(file).await?;
    }
    tally.flush().await?;
    let Tally { import, sums, mut report, .. } = tally;
    if let Some(import) = import {
        import.close().await;
    }
    report.crawlers.extend(sums.into_iter().map(|(crawler, counts)| {
        let (name, operator) = (crawler.name.clone(), crawler.operator.clone());
        Visitor { name, operator, kind: crawler.kind(), counts }
    }));
    Visitor::busiest_first(&mut report.crawlers);
    report.close();
    Ok(report)
}

impl Tally {
    async fn new(arguments: &Arguments) -> Result<Self, Error> {
        let read = |file: &Path| std::fs::read(file);
        let mut settings = Config::load(arguments.config.as_deref(), &read)?.crawlers;
        settings.lookups = Some(arguments.verify);
        let catalogue = Policy::new(&settings).map_err(Error::Usage)?.catalogue;
        let robots = arguments.robots.as_ref().map(|file| match read(file) {
            Ok(bytes) => Ok(Rules::new(hedgerow_config::text(&bytes).into_owned().into())),
            Err(error) => Err(hedgerow_config::Error::Read(file.clone(), error)),
        });
        let robots = robots.transpose()?;
        let import = match &arguments.db {
            Some(db) => {
                Some(Import::open(db, arguments.site.clone()).await.map_err(Error::Database)?)
            }
            None => None,
        };
        let report = Report {
            version: 1,
            added: import.as_ref().map(|_| 0),
            is_verified: arguments.verify,
            has_robots: robots.is_some(),
            ..Report::default()
        };
        let verifier = arguments.verify.then(|| Verifier::new(&catalogue, &settings));
        let (batch, sums) = Default::default();
        Ok(Self { catalogue, verifier, robots, import, batch, sums, report })
    }

    async fn read(&mut self, file: &Path) -> Result<(), Error> {
        let (name, mut repeats) = (file.display(), Repeats::default());
        let mut lines = match Lines::open(file) {
            Ok(lines) => lines,
            Err(error) => {
                self.report.problems.push(format!("{name}: {error}"));
                return Ok(());
            }
        };
        for number in 1u64.. {
            match lines.next() {
                Ok(None) => break,
                Ok(Some([])) => {}
                Ok(Some(line)) => match Entry::parse(line) {
                    Ok(entry) => self.take(entry, || repeats.hash(line)),
                    Err(problem) => self.report.pass_over(format_args!("{name}:{number}"), problem),
                },
                Err(error) => {
                    self.report
                        .problems
                        .push(format!("{name}:{number}: the rest is lost: {error}"));
                    break;
                }
            }
            if self.batch.len() >= BATCH {
                self.flush().await?;
            }
        }
        Ok(())
    }

    fn take(&mut self, entry: Entry, hash: impl FnOnce() -> i64) {
        self.report.requests += 1;
        let signer = entry.signer.as_deref().map(str::as_bytes);
        let Some(crawler) = self.catalogue.identify_signed(&entry.agent, signer) else { return };
        let line = Line {
            hash: if self.import.is_some() { hash() } else { 0 },
            crawler: crawler.clone(),
            time: entry.time,
            target: entry.target[..entry.target.floor_char_boundary(MAX_TARGET_BYTES)].into(),
            counts: Counts::default(),
        };
        self.batch.push(Waiting {
            line,
            address: entry.address,
            refused: entry.status == FORBIDDEN,
        });
    }

    async fn standings(&self) -> HashMap<Claim, Standing> {
        let Some(verifier) = &self.verifier else { return HashMap::new() };
        let claim = |waiting: &Waiting| Some((waiting.line.crawler.clone(), waiting.address?));
        let claims: HashSet<_> = self.batch.iter().filter_map(claim).collect();
        let checks = stream::iter(claims).map(|(crawler, address)| async move {
            let standing = verifier.settled(&crawler, address).await;
            ((crawler, address), standing)
        });
        checks.buffer_unordered(Verifier::WIDTH).collect().await
    }

    async fn flush(&mut self) -> Result<(), Error> {
        let (standings, mut lines) = (self.standings().await, Vec::new());
        for Waiting { mut line, address, refused } in self.batch.drain(..) {
            let standing =
                address.and_then(|address| standings.get(&(line.crawler.clone(), address)));
            let robots = self.robots.as_mut().filter(|_| !line.target.is_empty());
            let forbidden = robots.is_some_and(|rules| rules.forbids(&line.crawler, &line.target));
            line.counts = Counts::of(1, standing.copied().unwrap_or_default(), refused, forbidden);
            *self.sums.entry(line.crawler.clone()).or_default() += line.counts;
            lines.push(line);
        }
        if let Some((import, added)) = self.import.as_ref().zip(self.report.added.as_mut()) {
            *added += import.add(&lines).await.map_err(Error::Database)?;
        }
        Ok(())
    }
}
