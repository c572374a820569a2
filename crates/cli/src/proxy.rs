//! `hedgerow proxy`.

use std::path::Path;

use anyhow::Result;
use hedgerow_proxy::{Arguments, Proxy};

use crate::serve::{admin_token, listen, start_logging, stop_signal};

pub async fn run(arguments: Arguments) -> Result<()> {
    let read = |file: &Path| std::fs::read(file);
    let (config, token) = (arguments.load(&read)?, admin_token());
    let (address, admin_address) = (config.proxy.listen.clone(), config.proxy.admin_listen.clone());
    start_logging("info,sqlx=error");
    let listener = listen(address.as_deref().unwrap_or("127.0.0.1:8788"), "--listen").await?;
    let proxy = Proxy::open(config, listener.local_addr()?, token.clone()).await?;
    let admin = match (admin_address, token) {
        (Some(address), _) => Some(listen(&address, "--admin-listen").await?),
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
    println!("Proxy: http://{}", listener.local_addr()?);
    if let Some(admin) = &admin {
        println!("Dashboard: http://{}/admin", admin.local_addr()?);
    }
    proxy.serve(listener, admin, stop).await;
    Ok(())
}
