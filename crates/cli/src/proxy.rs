//! `hedgerow proxy`.

use std::path::Path;

use anyhow::Result;
use hedgerow_proxy::{Arguments, Proxy};

use crate::service::{Hangups, admin_token, listen, start_logging, stop_signal, warn_if_moved};

pub async fn run(arguments: Arguments) -> Result<()> {
    let load = || arguments.load(&|file: &Path| std::fs::read(file));
    let (hangups, config, token) = (Hangups::catch()?, load()?, admin_token());
    let (address, admin_address) = (config.listen.clone(), config.admin_listen.clone());
    start_logging("info,sqlx=error");
    if arguments.check {
        Proxy::check(config)?;
        println!("The settings are valid.");
        return Ok(());
    }
    let listener = listen(address.as_deref().unwrap_or("127.0.0.1:8788"), "--listen").await?;
    let proxy = Proxy::open(config, &listener, token.clone(), || mimalloc::collect(true)).await?;
    let admin = match (&admin_address, token) {
        (Some(address), _) => Some(listen(address, "--admin-listen").await?),
        // A port that the owner did not ask for must not keep the site down.
        (None, Some(_)) => {
            let listener = listen("127.0.0.1:8787", "--admin-listen").await;
            listener.inspect_err(|error| tracing::warn!("no dashboard: {error:#}")).ok()
        }
        (None, None) => {
            tracing::info!("set HEDGEROW_ADMIN_TOKEN for the dashboard and the metrics");
            None
        }
    };
    let stop = stop_signal()?;
    println!("Proxy: {listener}");
    if let Some(admin) = &admin {
        println!("Dashboard: {admin}/admin");
    }
    let reload = async || {
        let config = load()?;
        warn_if_moved((&address, &admin_address), (&config.listen, &config.admin_listen));
        Ok(proxy.reload(config).await?)
    };
    hangups.reload_during(proxy.clone().serve(listener, admin, stop), reload).await
}
