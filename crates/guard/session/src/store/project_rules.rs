//! The allow rules that a person's answers have added, each for one workspace.

use hedgerow_rules::Grant;
use serde_json::json;
use sqlx::{query, query_as};

use super::{Step, Store, decode};
use crate::audit::{Entry, Event};

pub struct ProjectRule {
    pub id: i64,
    pub project: String,
    pub grant: Grant,
}

impl Store {
    /// Those of one project, or of all.
    pub async fn project_rules(&self, project: Option<&str>) -> sqlx::Result<Vec<ProjectRule>> {
        let sql = "SELECT id, project, rule FROM project_rules WHERE ?1 IS NULL OR project = ?1
                   ORDER BY project, id";
        let rows: Vec<(i64, String, String)> =
            query_as(sql).bind(project).fetch_all(&self.pool).await?;
        rows.into_iter()
            .map(|(id, project, rule)| Ok(ProjectRule { id, project, grant: decode(&rule)? }))
            .collect()
    }

    pub(crate) async fn grant(
        &self,
        task: &str,
        project: &str,
        grants: &[Grant],
    ) -> sqlx::Result<()> {
        let sql = "INSERT OR IGNORE INTO project_rules (project, rule) VALUES (?, ?)";
        let step = |grant: &Grant| Step {
            change: Some(query(sql).bind(project).bind(json!(grant).to_string())),
            entry: Entry::new(task, Event::Grant, &grant.to_string()).detail(project),
        };
        self.commit(grants.iter().map(step).collect()).await
    }

    pub async fn revoke(&self, rule: &ProjectRule) -> sqlx::Result<()> {
        let change = Some(query("DELETE FROM project_rules WHERE id = ?").bind(rule.id));
        let entry = Entry::new("", Event::Revoke, &rule.grant.to_string()).detail(&rule.project);
        self.commit(vec![Step { change, entry }]).await
    }
}
