//! What is kept of the conversations that hosts name, and of MCP servers' tools.

use std::collections::BTreeSet;

use hedgerow_rules::Finding;
use hedgerow_rules::pin::Tool;
use sqlx::{query, query_scalar};

use super::{Step, Store, decode, decode_tools};
use crate::audit::{Entry, Event};

const KEPT_SECONDS: i64 = 30 * 86_400;
/// Of the user's messages, the last so many count.
const MAX_MESSAGES: i64 = 200;

impl Store {
    pub(crate) async fn add_words(&self, task: &str, words: &str) -> sqlx::Result<()> {
        let mut transaction = self.pool.begin_with("BEGIN IMMEDIATE").await?;
        for sql in [
            "DELETE FROM words WHERE at < unixepoch() - ?",
            "DELETE FROM approvals WHERE at < unixepoch() - ?",
        ] {
            query(sql).bind(KEPT_SECONDS).execute(&mut *transaction).await?;
        }
        let insert = query("INSERT INTO words VALUES (?, ?, unixepoch())").bind(task).bind(words);
        insert.execute(&mut *transaction).await?;
        transaction.commit().await
    }

    /// Newest first.
    pub(crate) async fn words(&self, task: &str) -> sqlx::Result<Vec<String>> {
        query_scalar("SELECT words FROM words WHERE task = ? ORDER BY rowid DESC LIMIT ?")
            .bind(task)
            .bind(MAX_MESSAGES)
            .fetch_all(&self.pool)
            .await
    }

    pub(crate) async fn approvals(&self, task: &str) -> sqlx::Result<BTreeSet<Finding>> {
        let sql = "SELECT finding FROM approvals WHERE task = ?";
        let findings: Vec<String> = query_scalar(sql).bind(task).fetch_all(&self.pool).await?;
        findings.iter().map(|json| decode(json)).collect()
    }

    pub(crate) async fn server_pins(&self, server: &str) -> sqlx::Result<Vec<Tool>> {
        let sql = "SELECT definition FROM server_pins WHERE server = ?";
        decode_tools(&query_scalar(sql).bind(server).fetch_all(&self.pool).await?)
    }

    pub(crate) async fn pin_for_server(
        &self,
        task: &str,
        server: &str,
        tools: &[Tool],
    ) -> sqlx::Result<()> {
        let step = |tool: &Tool| {
            let insert = query("INSERT OR IGNORE INTO server_pins VALUES (?, ?, ?)")
                .bind(server)
                .bind(tool.hash())
                .bind(tool.definition().to_string());
            let entry = Entry::new(task, Event::ServerPin, tool.name());
            Step { change: Some(insert), entry: entry.detail(format!("{server}\n{}", tool.hash())) }
        };
        self.commit(tools.iter().map(step).collect()).await
    }
}
