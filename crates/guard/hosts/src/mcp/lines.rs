//! MCP's stdio transport: one message a line.

use anyhow::{Result, ensure};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use super::peer::{Inbox, MAX_MESSAGE, Outbox};

/// A line that is not JSON arrives as null.
pub async fn read(input: impl AsyncRead + Unpin, inbox: Inbox) -> Result<()> {
    let (mut input, mut line) = (BufReader::new(input), Vec::new());
    while (&mut input).take(MAX_MESSAGE as u64).read_until(b'\n', &mut line).await? > 0 {
        ensure!(line.len() < MAX_MESSAGE, "a message is over 64 MiB");
        let text = String::from_utf8_lossy(&line);
        let text = text.trim_start_matches('\u{feff}').trim();
        if !text.is_empty() {
            deliver(serde_json::from_str(text).unwrap_or_default(), &inbox).await;
        }
        line.clear();
    }
    Ok(())
}

/// A batch is taken apart, so that each of its messages is checked.
pub async fn deliver(message: Value, inbox: &Inbox) {
    let all = if let Value::Array(all) = message { all } else { vec![message] };
    for message in all {
        inbox.send(message).await.ok();
    }
}

pub async fn write(mut output: impl AsyncWrite + Unpin, mut outbox: Outbox) -> Result<()> {
    while let Some(message) = outbox.recv().await {
        output.write_all(format!("{message}\n").as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}
