//! A plan over the trusted tools, which a model writes and may then correct.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::advisor::{Consultation, object_in};

const MAX_STEPS: usize = 32;

#[derive(PartialEq, Deserialize, Serialize)]
pub(crate) struct Plan {
    steps: Vec<Step>,
}

#[derive(PartialEq, Deserialize, Serialize)]
struct Step {
    tool: Option<String>,
    goal: String,
}

impl Plan {
    /// Asks for a plan, and has it checked for at most `rounds` rounds.
    pub async fn make(
        consultation: Consultation<'_>,
        mut facts: Value,
        rounds: u8,
    ) -> Result<Self, String> {
        let (first, again) =
            (include_str!("../prompts/plan.txt"), include_str!("../prompts/reflect.txt"));
        let mut reply = consultation.consult(first, facts.clone()).await;
        let mut plan = Self::read(&reply, consultation);
        for _ in 0..rounds {
            facts["plan"] = plan.as_ref().map_or(json!(reply.ok()), |plan| json!(plan));
            facts["problem"] = json!(plan.as_ref().err());
            reply = consultation.consult(again, facts.clone()).await;
            let revised = Self::read(&reply, consultation);
            // A sound plan stands once a round confirms it, or has nothing sound for its place.
            if plan.is_ok() && (revised.is_err() || revised == plan) {
                break;
            }
            plan = revised;
        }
        plan
    }

    fn read(reply: &Result<String, String>, consultation: Consultation) -> Result<Self, String> {
        let plan: Self =
            object_in(reply.as_ref()?).ok_or("it is not JSON of the shape asked for")?;
        plan.check(consultation).map(|()| plan)
    }

    pub fn check(&self, consultation: Consultation) -> Result<(), String> {
        let mut tools = self.steps.iter().filter_map(|step| step.tool.as_deref());
        match tools.find(|tool| !consultation.trusts(tool)) {
            Some(tool) => Err(format!("{tool} is not a trusted tool")),
            None if (1..=MAX_STEPS).contains(&self.steps.len()) => Ok(()),
            None => Err(format!("a plan must have from 1 to {MAX_STEPS} steps")),
        }
    }

    pub fn to_json(&self) -> String {
        json!(self).to_string()
    }
}
