//! Questions that wait in the database, because a hook cannot wait for their answers.

use hedgerow_rules::pin::Tool;
use hedgerow_rules::{Finding, Grant};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::{query, query_as, query_scalar};

use super::{Step, Store, decode};
use crate::question::{Answer, Extent, Question, random_id};

const HELD_SECONDS: i64 = 3600;
const MAX_HELD: i64 = 256;

/// What an approval does, besides letting the call through once. It is stored as JSON.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Remedy {
    pub findings: Vec<Finding>,
    pub skills: Vec<String>,
    pub project: String,
    pub grants: Vec<Grant>,
    pub server: String,
    pub tool: Value,
}

impl Store {
    /// Gives the question its id and its deadline. One that is asked again keeps them.
    pub(crate) async fn hold(
        &self,
        task: &str,
        about: &str,
        mut question: Question,
        remedy: &Remedy,
    ) -> sqlx::Result<Question> {
        question.id = random_id().ok_or(sqlx::Error::Protocol("no randomness".into()))?;
        question.deadline = jiff::Timestamp::now().as_millisecond() + HELD_SECONDS * 1000;
        question.is_held = true;
        let mut transaction = self.pool.begin_with("BEGIN IMMEDIATE").await?;
        let prune = "DELETE FROM held WHERE at < unixepoch() - ?
                     OR rowid NOT IN (SELECT rowid FROM held ORDER BY rowid DESC LIMIT ?)";
        query(prune).bind(HELD_SECONDS).bind(MAX_HELD).execute(&mut *transaction).await?;
        let insert = "INSERT INTO held VALUES (?, ?, ?, ?, ?, 0, unixepoch())
                      ON CONFLICT (task, about) DO UPDATE SET task = task RETURNING question";
        let stored: String = query_scalar(insert)
            .bind(&question.id)
            .bind(task)
            .bind(about)
            .bind(json!(question).to_string())
            .bind(json!(remedy).to_string())
            .fetch_one(&mut *transaction)
            .await?;
        transaction.commit().await?;
        decode(&stored)
    }

    /// Oldest first.
    pub async fn held(&self) -> sqlx::Result<Vec<Question>> {
        let sql = "SELECT question FROM held WHERE NOT is_approved AND at >= unixepoch() - ?
                   ORDER BY rowid";
        let all: Vec<String> = query_scalar(sql).bind(HELD_SECONDS).fetch_all(&self.pool).await?;
        all.iter().map(|json| decode(json)).collect()
    }

    /// The id of the question about a call, and whether it is approved.
    pub(crate) async fn held_about(
        &self,
        task: &str,
        about: &str,
    ) -> sqlx::Result<Option<(String, bool)>> {
        let sql = "SELECT id, is_approved FROM held
                   WHERE task = ? AND about = ? AND at >= unixepoch() - ?";
        query_as(sql).bind(task).bind(about).bind(HELD_SECONDS).fetch_optional(&self.pool).await
    }

    /// Of several that race for one approval, only one gets true.
    pub(crate) async fn use_up(&self, id: &str) -> sqlx::Result<bool> {
        let sql = "DELETE FROM held WHERE id = ? AND is_approved";
        Ok(query(sql).bind(id).execute(&self.pool).await?.rows_affected() == 1)
    }

    /// Approves a question so far or, with no extent, refuses it. False if it no longer waits.
    pub async fn answer_held(&self, id: &str, extent: Option<Extent>) -> sqlx::Result<bool> {
        let sql = "SELECT task, question, remedy FROM held
                   WHERE id = ? AND NOT is_approved AND at >= unixepoch() - ?";
        let row = query_as(sql).bind(id).bind(HELD_SECONDS).fetch_optional(&self.pool).await?;
        let Some((task, question, remedy)): Option<(String, String, String)> = row else {
            return Ok(false);
        };
        let (question, remedy): (Question, Remedy) = (decode(&question)?, decode(&remedy)?);
        let sql = match extent {
            Some(_) => "UPDATE held SET is_approved = 1, at = unixepoch() WHERE id = ?",
            None => "DELETE FROM held WHERE id = ?",
        };
        let entry = question.entry(extent.map_or(Answer::Refused, Answer::Approved));
        self.commit(vec![Step { change: Some(query(sql).bind(id)), entry }]).await?;
        let Some(extent) = extent else { return Ok(true) };
        if let Some(tool) = Tool::new(remedy.tool.clone()) {
            self.pin_for_server(&question.task, &remedy.server, &[tool]).await?;
        }
        for finding in remedy.findings.iter().filter(|_| extent != Extent::Call) {
            let insert = query("INSERT OR REPLACE INTO approvals VALUES (?, ?, unixepoch())");
            insert.bind(&task).bind(json!(finding).to_string()).execute(&self.pool).await?;
        }
        self.remember(&question.task, &remedy, extent).await.map(|()| true)
    }

    /// Stores the part of an approval that outlives its task.
    pub(crate) async fn remember(
        &self,
        task: &str,
        remedy: &Remedy,
        extent: Extent,
    ) -> sqlx::Result<()> {
        for hash in remedy.skills.iter().filter(|_| extent != Extent::Call) {
            self.approve_skill(hash, &format!("in task {task}")).await?;
        }
        if extent == Extent::Project {
            self.grant(task, &remedy.project, &remedy.grants).await?;
        }
        Ok(())
    }
}
