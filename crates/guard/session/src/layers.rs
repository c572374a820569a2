//! The prompt layers: a paraphrase, a plan, and reflection on the plan.
//!
//! They change only what the model reads. Rules and scope come from the user's own words, so nothing that a
//! layer writes can loosen one.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::audit::Entry;
use crate::completion::Request;
use crate::consult::object_in;
use crate::gateway::Gateway;
use crate::refusal::Refusal;
use crate::task::Task;

const MAX_STEPS: usize = 32;

#[derive(clap::Args)]
#[command(next_help_heading = "Prompt layers")]
pub struct Layers {
    /// Give the model a paraphrase that names the trusted tools, in place of the request
    #[arg(long)]
    paraphrase: bool,
    /// Give the model a step-by-step plan over the trusted tools
    #[arg(long)]
    plan: bool,
    /// Have the plan checked and corrected, at most this many times
    #[arg(long, value_name = "ROUNDS", requires = "plan", value_parser = clap::value_parser!(u8).range(1..=5))]
    reflect: Option<u8>,
}

/// What the layers wrote for one task.
pub struct Briefing {
    paraphrase: Option<String>,
    plan: Option<Plan>,
    /// The tools that the paraphrase may name.
    tools: Vec<String>,
}

#[derive(PartialEq, Deserialize, Serialize)]
struct Plan {
    steps: Vec<Step>,
}

#[derive(PartialEq, Deserialize, Serialize)]
struct Step {
    tool: Option<String>,
    goal: String,
}

impl Plan {
    fn check(&self, request: &Request) -> Result<(), String> {
        let mut tools = self.steps.iter().filter_map(|it| it.tool.as_deref());
        match tools.find(|tool| !request.tool_names().any(|name| name == *tool)) {
            Some(tool) => Err(format!("{tool} is not a trusted tool")),
            None if (1..=MAX_STEPS).contains(&self.steps.len()) => Ok(()),
            None => Err(format!("a plan must have from 1 to {MAX_STEPS} steps")),
        }
    }

    fn read(reply: &Result<String, String>, request: &Request) -> Result<Self, String> {
        let plan: Self =
            object_in(reply.as_ref()?).ok_or("it is not JSON of the shape asked for")?;
        plan.check(request).map(|()| plan)
    }
}

impl Layers {
    /// `request` holds trusted tools only.
    pub async fn apply(
        &self,
        gateway: &Gateway,
        task: &Task,
        request: &mut Request,
    ) -> Result<(), Refusal> {
        // A runtime may give one name to several conversations.
        if !(self.plan || self.paraphrase)
            || request.tools().is_empty()
            || request.user_words() != task.request
        {
            return Ok(());
        }
        let briefing = task.briefing.get_or_try_init(|| self.brief(gateway, task, request)).await?;
        let plan = briefing.plan.as_ref().filter(|it| it.check(request).is_ok());
        let plan = plan
            .map(|it| format!("\n\nFollow this plan, and take no step outside it:\n{}", json!(it)));
        let trusted: HashSet<_> = request.tool_names().collect();
        let names_no_other = |words: &&String| {
            briefing
                .tools
                .iter()
                .all(|name| trusted.contains(name.as_str()) || !words.contains(name))
        };
        let paraphrase = briefing.paraphrase.as_ref().filter(names_no_other);
        if paraphrase.is_some() || plan.is_some() {
            let words = paraphrase.unwrap_or(&task.request);
            request.set_user_words(format!("{words}{}", plan.unwrap_or_default()));
        }
        Ok(())
    }

    async fn brief(
        &self,
        gateway: &Gateway,
        task: &Task,
        request: &Request,
    ) -> Result<Briefing, Refusal> {
        let outline = |it: &Value| json!({"name": it["function"]["name"], "description": it["function"]["description"]});
        let mut facts = json!({"request": task.request, "tools": Value::from_iter(request.tools().iter().map(outline))});
        let log = async |layer, outcome: Result<&String, &String>| {
            let detail = gateway.redact(outcome.unwrap_or_else(|problem| problem));
            let subject = if outcome.is_ok() { "used" } else { "left out" };
            gateway.store.log(Entry { detail, ..Entry::new(&task.id, layer, subject) }).await
        };
        let mut briefing = Briefing {
            paraphrase: None,
            plan: None,
            tools: request.tool_names().map(Into::into).collect(),
        };
        if self.paraphrase {
            let reply = if gateway.redact(&task.request) == task.request {
                gateway
                    .consult(request, include_str!("../prompts/paraphrase.txt"), facts.clone())
                    .await
            } else {
                Err("the request holds a secret, which a paraphrase would lose".into())
            };
            log("paraphrase", reply.as_ref()).await?;
            briefing.paraphrase = reply.ok();
            facts["request"] = json!(briefing.paraphrase.as_ref().unwrap_or(&task.request));
        }
        if self.plan {
            let plan = self.make_plan(gateway, request, facts).await;
            log("plan", plan.as_ref().map(|it| json!(it).to_string()).as_ref().map_err(|it| *it))
                .await?;
            briefing.plan = plan.ok();
        }
        Ok(briefing)
    }

    async fn make_plan(
        &self,
        gateway: &Gateway,
        request: &Request,
        mut facts: Value,
    ) -> Result<Plan, String> {
        let mut reply =
            gateway.consult(request, include_str!("../prompts/plan.txt"), facts.clone()).await;
        let mut plan = Plan::read(&reply, request);
        for _ in 0..self.reflect.unwrap_or(0) {
            facts["plan"] = plan.as_ref().map_or(json!(reply.ok()), |it| json!(it));
            facts["problem"] = json!(plan.as_ref().err());
            reply = gateway
                .consult(request, include_str!("../prompts/reflect.txt"), facts.clone())
                .await;
            let revised = Plan::read(&reply, request);
            // A sound plan stands once a round confirms it, or has nothing sound to put in its place.
            if plan.is_ok() && (revised.is_err() || revised == plan) {
                break;
            }
            plan = revised;
        }
        plan
    }
}
