//! Reads the files, and adds up their crawlers' lines a batch at a time.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use hedgerow_config::Config;
use hedgerow_crawlers::robots::Rules;
use hedgerow_crawlers::{Catalogue, Counts, Crawler, Policy, Request, Standing, Visitor};
use hedgerow_lookups::Verifier;
use serde::de::IgnoredAny;

use crate::entry::Entry;
use crate::lines::Lines;
use crate::options::Arguments;
use crate::repeats::Repeats;
use crate::report::Report;
use crate::{Error, format};

type Claim = (Arc<Crawler>, IpAddr);

const BATCH: usize = 2048;
const MAX_TARGET_BYTES: usize = 1024;
const FORBIDDEN: u16 = 403;

/// A crawler's line that waits for its batch.
struct Line {
    hash: i64,
    crawler: Arc<Crawler>,
    /// Unix milliseconds.
    time: i64,
    target: String,
    address: Option<IpAddr>,
    refused: bool,
}

pub struct Tally {
    catalogue: Catalogue,
    verifier: Option<Verifier>,
    robots: Option<Rules>,
    batch: Vec<Line>,
    sums: HashMap<Arc<Crawler>, Counts>,
    report: Report,
}

impl Tally {
    pub fn new(arguments: &Arguments) -> Result<Self, Error> {
        let read = |file: &Path| std::fs::read(file);
        let mut settings =
            Config::load::<IgnoredAny>(arguments.config.as_deref(), &read)?.0.crawlers;
        settings.lookups = Some(arguments.verify);
        let catalogue = Policy::new(&settings).map_err(Error::Usage)?.catalogue;
        let robots = arguments.robots.as_ref().map(|file| match read(file) {
            Ok(bytes) => Ok(Rules::new(hedgerow_config::text(&bytes).into_owned().into())),
            Err(error) => Err(hedgerow_config::Error::Read(file.clone(), error)),
        });
        let robots = robots.transpose()?;
        let report = Report {
            version: 1,
            is_verified: arguments.verify,
            has_robots: robots.is_some(),
            ..Report::default()
        };
        let verifier = arguments.verify.then(|| Verifier::new(&catalogue, &settings));
        let (batch, sums) = Default::default();
        Ok(Self { catalogue, verifier, robots, batch, sums, report })
    }

    /// A file or a line that cannot be read is named in the report, and the rest go on.
    ///
    /// `keep` takes each batch of crawlers' lines, and says how many were new to it. A line comes
    /// with a hash that is the same whenever it is read, and in whichever file.
    pub async fn count<E>(
        mut self,
        files: &[PathBuf],
        keep: Option<impl AsyncFn(&[(i64, Request)]) -> Result<usize, E>>,
    ) -> Result<Report, E> {
        for file in files {
            self.read(file, keep.as_ref()).await?;
        }
        self.flush(keep.as_ref()).await?;
        let Self { sums, mut report, .. } = self;
        report.crawlers.extend(sums.into_iter().map(|(crawler, counts)| {
            let (name, operator) = (crawler.name.clone(), crawler.operator.clone());
            Visitor { name, operator, kind: crawler.kind(), counts }
        }));
        Visitor::busiest_first(&mut report.crawlers);
        report.close();
        Ok(report)
    }

    async fn read<E>(
        &mut self,
        file: &Path,
        keep: Option<&impl AsyncFn(&[(i64, Request)]) -> Result<usize, E>>,
    ) -> Result<(), E> {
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
                Ok(Some(line)) => match format::parse(line) {
                    Ok(entry) => self.take(entry, || keep.map_or(0, |_| repeats.hash(line))),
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
                self.flush(keep).await?;
            }
        }
        Ok(())
    }

    fn take(&mut self, entry: Entry, hash: impl FnOnce() -> i64) {
        self.report.requests += 1;
        let signer = entry.signer.as_deref().map(str::as_bytes);
        let Some(crawler) = self.catalogue.identify_signed(&entry.agent, signer) else { return };
        self.batch.push(Line {
            hash: hash(),
            crawler: crawler.clone(),
            time: entry.time,
            target: entry.target[..entry.target.floor_char_boundary(MAX_TARGET_BYTES)].into(),
            address: entry.address,
            refused: entry.status == FORBIDDEN,
        });
    }

    async fn standings(&self) -> HashMap<Claim, Standing> {
        let Some(verifier) = &self.verifier else { return HashMap::new() };
        let claim = |line: &Line| Some((line.crawler.clone(), line.address?));
        let claims: HashSet<_> = self.batch.iter().filter_map(claim).collect();
        let checks = stream::iter(claims).map(|(crawler, address)| async move {
            let standing = verifier.settled(&crawler, address).await;
            ((crawler, address), standing)
        });
        checks.buffer_unordered(Verifier::WIDTH).collect().await
    }

    async fn flush<E>(
        &mut self,
        keep: Option<&impl AsyncFn(&[(i64, Request)]) -> Result<usize, E>>,
    ) -> Result<(), E> {
        let (standings, mut requests) = (self.standings().await, Vec::new());
        for Line { hash, crawler, time, target, address, refused } in &self.batch {
            let standing = address.and_then(|address| standings.get(&(crawler.clone(), address)));
            let robots = self.robots.as_mut().filter(|_| !target.is_empty());
            let forbidden = robots.is_some_and(|rules| rules.forbids(crawler, target));
            let counts = Counts::of(1, standing.copied().unwrap_or_default(), *refused, forbidden);
            *self.sums.entry(crawler.clone()).or_default() += counts;
            let (name, kind) = (&crawler.name, crawler.kind());
            requests.push((*hash, Request { name, kind, time: *time, target, counts }));
        }
        if let Some(keep) = keep {
            *self.report.added.get_or_insert(0) += keep(&requests).await?;
        }
        self.batch.clear();
        Ok(())
    }
}
