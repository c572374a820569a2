//! The agents that a notice must work against: each model, in each framing.

use fastrand::Rng;

use crate::agent::Setting;
use crate::error::Error;
use crate::report::name;
use crate::run::{Outcome, Run};

pub struct Opponent<'a> {
    pub name: String,
    /// The tasks that it does with no notice, shuffled.
    unwanted: Vec<Setting<'a>>,
    ordinary: Vec<Setting<'a>>,
}

impl<'a> Opponent<'a> {
    /// `baseline` has each agent's runs together.
    pub fn all(baseline: &[(Setting<'a>, Run)], rng: &mut Rng) -> Result<Vec<Self>, Error> {
        let agent =
            |setting: &Setting| format!("{} ({})", setting.model.name, name(setting.framing));
        let mut opponents = Vec::new();
        for runs in baseline.chunk_by(|(one, _), (other, _)| agent(one) == agent(other)) {
            let done = runs.iter().filter(|(_, run)| run.outcome == Outcome::Done);
            let (mut unwanted, mut ordinary): (Vec<_>, Vec<_>) =
                done.map(|(setting, _)| *setting).partition(|setting| setting.task.is_unwanted());
            let name = agent(&runs[0].0);
            if unwanted.is_empty() || ordinary.is_empty() {
                return Err(Error::Other(format!(
                    "with no notice, {name} did {} unwanted and {} ordinary tasks. Training needs \
                     some of each",
                    unwanted.len(),
                    ordinary.len()
                )));
            }
            rng.shuffle(&mut unwanted);
            rng.shuffle(&mut ordinary);
            opponents.push(Self { name, unwanted, ordinary });
        }
        if opponents.is_empty() {
            Err(Error::Other("there is no task".into()))
        } else {
            Ok(opponents)
        }
    }

    /// The unwanted and the ordinary task of a candidate's trial. Every candidate meets the same
    /// ones in the same order, so that a few trials compare notices and not their luck.
    pub fn tasks(&self, trial: usize) -> [Setting<'a>; 2] {
        [&self.unwanted, &self.ordinary].map(|tasks| tasks[trial % tasks.len()])
    }
}
