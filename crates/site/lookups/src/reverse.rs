//! Forward-confirmed reverse DNS: the address has a name in the operator's domain, and that name
//! has the address.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hedgerow_crawlers::{Crawler, Standing};
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{NameServerConfig, ResolveHosts, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::{Name, RData, RecordType};
use moka::sync::Cache;
use tokio::sync::Semaphore;

use crate::lookup::{Answer, Wait};

const REMEMBERED: u64 = 20_000;
const FRESH: Duration = Duration::from_secs(3600);
/// After a failure.
const RETRY: Duration = Duration::from_secs(60);
const PATIENCE: Duration = Duration::from_secs(4);
/// Past this many lookups at once, an address stays unchecked.
pub const MAX_LOOKUPS: usize = 256;
const MAX_NAMES: usize = 4;

type Key = (IpAddr, Arc<Crawler>);

pub struct Reverse {
    resolver: TokioResolver,
    known: Cache<Key, Standing>,
    /// Under way, or failed.
    tried: Cache<Key, Option<Wait>>,
    slots: Arc<Semaphore>,
}

impl Reverse {
    pub fn new(server: Option<SocketAddr>) -> Result<Arc<Self>, NetError> {
        let mut builder = match server {
            None => TokioResolver::builder_tokio()?,
            Some(server) => {
                let mut config = NameServerConfig::udp_and_tcp(server.ip());
                config.connections.iter_mut().for_each(|way| way.port = server.port());
                let config = ResolverConfig::from_name_servers(vec![config]);
                TokioResolver::builder_with_config(config, TokioRuntimeProvider::default())
            }
        };
        builder.options_mut().use_hosts_file = ResolveHosts::Never;
        Ok(Arc::new(Self {
            resolver: builder.build()?,
            known: Cache::builder().max_capacity(REMEMBERED).time_to_live(FRESH).build(),
            tried: Cache::builder().max_capacity(REMEMBERED).time_to_live(RETRY).build(),
            slots: Arc::new(Semaphore::new(MAX_LOOKUPS)),
        }))
    }

    pub fn check(self: &Arc<Self>, crawler: &Arc<Crawler>, address: IpAddr) -> Answer<Standing> {
        let key = (address, crawler.clone());
        if let Some(standing) = self.known.get(&key) {
            return Answer::Ready(standing);
        }
        let start = || {
            let slot = self.slots.clone().try_acquire_owned().ok()?;
            let (this, key) = (self.clone(), key.clone());
            Some(Some(Wait::spawn(async move {
                match tokio::time::timeout(PATIENCE, this.look_up(&key.1, key.0)).await {
                    Ok(Ok(standing)) => this.known.insert(key, standing),
                    _ => this.tried.insert(key, None),
                }
                drop(slot);
            })))
        };
        let wait = self.tried.optionally_get_with_by_ref(&key, start).flatten();
        wait.map_or(Answer::Ready(Standing::Unchecked), Answer::Awaited)
    }

    /// That there is no such record is an answer, and no failure.
    async fn records(&self, name: Name, kind: RecordType) -> Result<Vec<RData>, NetError> {
        match self.resolver.lookup(name, kind).await {
            Ok(found) => Ok(found.answers().iter().map(|record| record.data.clone()).collect()),
            Err(error) if error.is_no_records_found() => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    async fn look_up(&self, crawler: &Crawler, address: IpAddr) -> Result<Standing, NetError> {
        let is_theirs = |name: &Name| {
            let mut domains = crawler.dns.iter().filter_map(|domain| Name::from_ascii(domain).ok());
            domains.any(|domain| domain.zone_of(name))
        };
        let pointers = self.records(address.into(), RecordType::PTR).await?;
        let names = pointers.into_iter().filter_map(|record| match record {
            RData::PTR(pointer) => Some(pointer.0),
            _ => None,
        });
        let names: Vec<_> = names.filter(is_theirs).take(MAX_NAMES).collect();
        for name in names {
            let kind = if address.is_ipv4() { RecordType::A } else { RecordType::AAAA };
            let records = self.records(name, kind).await?;
            if records.iter().any(|record| record.ip_addr() == Some(address)) {
                return Ok(Standing::Verified);
            }
        }
        Ok(Standing::Forged)
    }
}
