//! The prompt layers: a paraphrase, a plan, and reflection on the plan.
//!
//! They change only what the model reads. Rules and scope come from the user's own words, so
//! nothing that a layer writes can loosen one.

use hedgerow_rules::pin::Tool;
use serde_json::{Value, json};

use crate::advisor::Consultation;
use crate::audit::{Entry, Event};
use crate::error::Error;
use crate::plan::Plan;

/// Which layers are on. By default none is.
#[derive(Clone, Copy, Default)]
pub struct Layers {
    /// The model reads a paraphrase that names the trusted tools, in place of the request.
    pub paraphrase: bool,
    /// The model is given a plan over the trusted tools.
    pub plan: bool,
    /// The most times that the plan is checked and corrected.
    pub reflections: u8,
}

/// What the layers wrote for one task.
pub(crate) struct Briefing {
    paraphrase: Option<String>,
    plan: Option<Plan>,
    /// The tools that the paraphrase may name.
    tools: Vec<String>,
}

impl Briefing {
    pub async fn write(layers: Layers, consultation: Consultation<'_>) -> Result<Self, Error> {
        let Consultation { task, tools, .. } = consultation;
        let names = tools.iter().map(|tool| tool.name().into()).collect();
        let mut briefing = Self { paraphrase: None, plan: None, tools: names };
        let outlines: Value = tools.iter().map(outline).collect();
        let mut facts = json!({"request": task.request(), "tools": outlines});
        if layers.paraphrase {
            let reply = paraphrase(consultation, facts.clone()).await;
            log(consultation, Event::Paraphrase, reply.clone()).await?;
            briefing.paraphrase = reply.ok();
            facts["request"] = briefing.paraphrase.as_deref().unwrap_or(task.request()).into();
        }
        if layers.plan {
            let plan = Plan::make(consultation, facts, layers.reflections).await;
            let outcome = plan.as_ref().map(Plan::to_json).map_err(String::clone);
            log(consultation, Event::Plan, outcome).await?;
            briefing.plan = plan.ok();
        }
        Ok(briefing)
    }

    /// What the model reads in place of the user's words. A layer is left out once it names a tool
    /// that is no longer trusted.
    pub fn words(&self, consultation: Consultation) -> Option<String> {
        let names_only_trusted = |words: &&str| {
            self.tools.iter().all(|name| consultation.trusts(name) || !words.contains(name))
        };
        let paraphrase = self.paraphrase.as_deref().filter(names_only_trusted);
        let Some(plan) = self.plan.as_ref().filter(|plan| plan.check(consultation).is_ok()) else {
            return paraphrase.map(String::from);
        };
        let (words, plan) = (paraphrase.unwrap_or(consultation.task.request()), plan.to_json());
        Some(format!("{words}\n\nFollow this plan, and take no step outside it:\n{plan}"))
    }
}

fn outline(tool: &Tool) -> Value {
    json!({"name": tool.name(), "description": tool.definition()["description"]})
}

async fn paraphrase(consultation: Consultation<'_>, facts: Value) -> Result<String, String> {
    let request = consultation.task.request();
    if consultation.oversight.redact(request) != request {
        return Err("the request holds a secret, which a paraphrase would lose".into());
    }
    consultation.consult(include_str!("../prompts/paraphrase.txt"), facts).await
}

/// `outcome` is what the layer wrote, or why it is left out.
async fn log(
    Consultation { oversight, task, .. }: Consultation<'_>,
    layer: Event,
    outcome: Result<String, String>,
) -> sqlx::Result<()> {
    let (subject, detail) = match outcome {
        Ok(written) => ("used", written),
        Err(problem) => ("left out", problem),
    };
    let entry = Entry::new(task.id(), layer, subject).detail(oversight.redact(&detail));
    oversight.store.log(entry).await
}
