//! Reads the files, and adds up their crawlers' lines a batch at a time.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use hedgerow_config::Config;
use hedgerow_crawlers::robots::Rules;
use hedgerow_crawlers::{
    Catalogue, Counts, Crawler, Fate, Line, Pace, Policy, Request, Standing, Visitor, is_asset,
    is_free,
};
use hedgerow_lookups::Verifier;
use serde::de::IgnoredAny;

use crate::entry::{Entry, NO_REQUEST, Problem};
use crate::format::{Columns, Template};
use crate::lines::{Lines, MAX_LINE_BYTES};
use crate::options::Arguments;
use crate::repeats::Repeats;
use crate::report::Report;
use crate::{Error, format};

type Claim = (Arc<Crawler>, IpAddr);

const BATCH: usize = 2048;
const MAX_TARGET_BYTES: usize = 1024;

/// A crawler's line that waits for its batch.
struct Waiting {
    hashes: [i64; 2],
    is_ended: bool,
    crawler: Arc<Crawler>,
    /// Unix milliseconds.
    time: i64,
    target: String,
    address: Option<IpAddr>,
    fate: Fate,
}

pub struct Tally {
    catalogue: Catalogue,
    verifier: Option<Verifier>,
    robots: Option<Rules>,
    format: Option<Template>,
    /// Of the file that is being read.
    columns: Columns,
    batch: Vec<Waiting>,
    sums: HashMap<Arc<Crawler>, (Counts, Pace)>,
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
        let mut report = Report::default();
        (report.version, report.is_verified, report.has_robots) =
            (1, arguments.verify, robots.is_some());
        let verifier = arguments.verify.then(|| Verifier::new(&settings));
        let (columns, batch, sums) = Default::default();
        Ok(Self {
            catalogue,
            verifier,
            robots,
            format: arguments.format.clone(),
            columns,
            batch,
            sums,
            report,
        })
    }

    /// A file or a line that cannot be read is named in the report, and the rest go on.
    ///
    /// `keep` takes each batch of crawlers' lines, and says how many were new to it. A line comes
    /// with hashes that are the same whenever it is read, and in whichever file.
    pub async fn count<E>(
        mut self,
        files: &[PathBuf],
        keep: Option<impl AsyncFn(&[Line]) -> Result<usize, E>>,
    ) -> Result<Report, E> {
        for file in files {
            self.read(file, keep.as_ref()).await?;
            self.flush(keep.as_ref()).await?;
            self.sums.values_mut().for_each(|(_, pace)| *pace = Pace::default());
        }
        let Self { sums, mut report, .. } = self;
        report.crawlers.extend(sums.into_iter().map(|(crawler, (counts, _))| {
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
        keep: Option<&impl AsyncFn(&[Line]) -> Result<usize, E>>,
    ) -> Result<(), E> {
        let (name, mut repeats) = (file.display(), Repeats::default());
        self.columns = Columns::default();
        let preview = |start: &[u8]| {
            for line in start
                .split(|byte| matches!(byte, b'\n' | b'\r'))
                .rev()
                .filter(|_| self.format.is_none())
            {
                format::parse(&format::unwrapped(line), None, &mut self.columns).ok();
            }
        };
        let mut lines = match Lines::open(file, preview) {
            Ok(lines) => lines,
            Err(error) => {
                self.report.fail(format!("{name}: {error}"));
                return Ok(());
            }
        };
        let (before, mut has_agent) = (self.report.requests, false);
        for number in 1u64.. {
            match lines.next() {
                Ok(None) => break,
                Ok(Some(([], _))) => {}
                Ok(Some((line, is_ended))) => {
                    match self.read_line(line, is_ended, keep.map(|_| &mut repeats)) {
                        Ok(has_one) => has_agent |= has_one,
                        Err(NO_REQUEST) => {
                            self.report.pass_over_message(format_args!("{name}:{number}"))
                        }
                        Err(problem) => {
                            self.report.pass_over(format_args!("{name}:{number}"), problem);
                            // The server may be writing it just now.
                            self.report.is_short |= is_ended;
                        }
                    }
                }
                Err(error) => {
                    self.report.fail(format!("{name}:{number}: the rest is lost: {error}"));
                    break;
                }
            }
            if self.batch.len() >= BATCH {
                self.flush(keep).await?;
            }
        }
        if self.report.requests > before && !has_agent {
            self.report.fail(format!(
                "{name}: no line has a user agent. Have the server log it, or name it with --format"
            ));
        }
        Ok(())
    }

    /// Says whether it has what is sure to be a user agent.
    fn read_line(
        &mut self,
        line: &[u8],
        is_ended: bool,
        repeats: Option<&mut Repeats>,
    ) -> Result<bool, Problem> {
        if line.len() > MAX_LINE_BYTES {
            return Err("is over the limit of 256 KiB");
        }
        let own = format::unwrapped(line);
        let entry =
            format::parse(&own, self.format.as_ref(), &mut self.columns).map_err(|problem| {
                let is_named =
                    self.catalogue.identify(&own).is_some_and(|crawler| crawler.is_named());
                if is_named || format::seems_request(&own) { problem } else { NO_REQUEST }
            })?;
        let tail = if line.ends_with(&own) { entry.tail } else { 0 };
        let hashes = || repeats.map(|it| it.hashes(line, tail)).unwrap_or_default();
        Ok(self.take(&entry, is_ended, hashes) || format::seems_agent(&entry.agent))
    }

    /// Says whether it is a crawler's.
    fn take(&mut self, entry: &Entry, is_ended: bool, hashes: impl FnOnce() -> [i64; 2]) -> bool {
        self.report.requests += 1;
        let signer = entry.signer.as_deref().map(str::as_bytes);
        let Some(crawler) = self.catalogue.identify_signed(&entry.agent, signer) else {
            return false;
        };
        self.batch.push(Waiting {
            hashes: hashes(),
            is_ended,
            crawler: crawler.clone(),
            time: entry.time,
            target: entry.target[..entry.target.floor_char_boundary(MAX_TARGET_BYTES)].into(),
            address: entry.address,
            fate: match entry.status {
                403 => Fate::Refused,
                429 => Fate::Slowed,
                _ => Fate::Served,
            },
        });
        true
    }

    async fn standings(&self) -> HashMap<Claim, Standing> {
        let Some(verifier) = &self.verifier else { return HashMap::new() };
        let claim = |line: &Waiting| Some((line.crawler.clone(), line.address?));
        let claims: HashSet<_> = self.batch.iter().filter_map(claim).collect();
        let checks = stream::iter(claims).map(|(crawler, address)| async move {
            let standing = verifier.settled(&crawler, address).await;
            ((crawler, address), standing)
        });
        checks.buffer_unordered(Verifier::WIDTH).collect().await
    }

    async fn flush<E>(
        &mut self,
        keep: Option<&impl AsyncFn(&[Line]) -> Result<usize, E>>,
    ) -> Result<(), E> {
        let (standings, mut requests) = (self.standings().await, Vec::new());
        for Waiting { hashes: [hash, stem], is_ended, crawler, time, target, address, fate } in
            &self.batch
        {
            let standing = address.and_then(|address| standings.get(&(crawler.clone(), address)));
            let standing = standing.copied().unwrap_or_default();
            let robots = self.robots.as_mut().filter(|_| !target.is_empty());
            let forbidden = robots.is_some_and(|rules| rules.forbids(crawler, target));
            let (sum, pace) = self.sums.entry(crawler.clone()).or_default();
            let path = target.split('?').next().unwrap_or_default();
            let is_its_page = !is_asset(path) && !is_free(path) && standing != Standing::Forged;
            let peak = pace.add(*time, is_its_page.into());
            let counts = Counts { peak, ..Counts::of(1, standing, *fate, forbidden) };
            *sum += counts;
            let request =
                Request { name: &crawler.name, kind: crawler.kind(), time: *time, target, counts };
            requests.push(Line { hash: *hash, stem: *stem, is_ended: *is_ended, request });
        }
        if let Some(keep) = keep {
            *self.report.added.get_or_insert(0) += keep(&requests).await?;
        }
        self.batch.clear();
        Ok(())
    }
}
