//! EXP3-IX (Neu, 2015), with forgetting, an exploration floor, and arms that come and go.
//!
//! It assumes nothing about how outcomes arise, and corrects each by the probability with which its
//! arm was picked at the time. So outcomes may come late, in any order, and from picks made under
//! old shares.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// η: how fast a loss lowers an arm's share.
    pub learning: f64,
    /// γ: caps what one unlikely pick can weigh.
    pub implicit_exploration: f64,
    /// The number of outcomes after which one counts half.
    pub half_life: f64,
    /// The share of picks that is spread evenly, whatever has been learned.
    pub floor: f64,
}

impl Rates {
    /// For an endless stream in which the best arm can change.
    pub const ONLINE: Self =
        Self { learning: 0.015, implicit_exploration: 0.002, half_life: 2500.0, floor: 0.1 };

    /// The textbook rates for a known number of trials.
    pub fn for_trials(arms: usize, trials: usize) -> Self {
        let arms = arms.max(2) as f64;
        let learning = (2.0 * arms.ln() / (trials.max(1) as f64 * arms)).sqrt();
        Self {
            learning,
            implicit_exploration: learning / 2.0,
            half_life: f64::INFINITY,
            floor: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Arm {
    prior: f64,
    /// The sum of estimated losses, each faded by its age.
    loss: f64,
}

/// Arms are known by their index. Callers say which are on offer, with a test on that index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bandit(Vec<Arm>);

impl Bandit {
    /// Priors are positive, and relative to each other.
    pub fn new(priors: impl IntoIterator<Item = f64>) -> Self {
        Self(priors.into_iter().map(|prior| Arm { prior, loss: 0.0 }).collect())
    }

    /// Starts `arm` afresh, or adds it if it is one past the last, with the mean weight of the
    /// `others`. With no loss at all it would take every pick.
    pub fn restart(&mut self, rates: &Rates, arm: usize, others: impl Fn(usize) -> bool) {
        let others: Vec<Arm> = (0..self.0.len())
            .filter(|index| *index != arm && others(*index))
            .map(|index| self.0[index])
            .collect();
        let least = others.iter().map(|other| other.loss).reduce(f64::min).unwrap_or(0.0);
        let mean = |value: &dyn Fn(&Arm) -> f64| {
            others.iter().map(|other| value(other) / others.len() as f64).sum::<f64>()
        };
        let (prior, weight) = (
            mean(&|other| other.prior),
            mean(&|other| other.prior * (rates.learning * (least - other.loss)).exp()),
        );
        let fresh = if weight > 0.0 {
            Arm { prior, loss: least + (prior / weight).ln() / rates.learning }
        } else {
            Arm { prior: 1.0, loss: 0.0 }
        };
        if arm == self.0.len() { self.0.push(fresh) } else { self.0[arm] = fresh }
    }

    /// Normalized weights, before the floor.
    fn weights(&self, rates: &Rates, offered: &dyn Fn(usize) -> bool) -> Vec<f64> {
        let score = |(index, arm): (usize, &Arm)| {
            if offered(index) {
                arm.prior.ln() - rates.learning * arm.loss
            } else {
                f64::NEG_INFINITY
            }
        };
        let mut weights: Vec<f64> = self.0.iter().enumerate().map(score).collect();
        let best = weights.iter().copied().fold(f64::MIN, f64::max);
        weights.iter_mut().for_each(|weight| *weight = (*weight - best).exp());
        let total = weights.iter().sum::<f64>().max(1.0);
        weights.iter_mut().for_each(|weight| *weight /= total);
        weights
    }

    /// The probability with which to pick each arm.
    pub fn shares(&self, rates: &Rates, offered: impl Fn(usize) -> bool) -> Vec<f64> {
        let floor = rates.floor / (0..self.0.len()).filter(|index| offered(*index)).count() as f64;
        let share = |(index, weight)| {
            if offered(index) { (1.0 - rates.floor) * weight + floor } else { 0.0 }
        };
        self.weights(rates, &offered).into_iter().enumerate().map(share).collect()
    }

    /// Takes in a `loss` from 0 to 1 for an arm that was picked from those `offered` with this
    /// `probability`.
    pub fn learn(
        &mut self,
        rates: &Rates,
        arm: usize,
        loss: f64,
        probability: f64,
        offered: impl Fn(usize) -> bool,
    ) {
        let estimate = loss / (probability + rates.implicit_exploration);
        // An arm that could not be picked must gain nothing by that. It is charged the others' mean
        // loss.
        let mean = if (0..self.0.len()).all(&offered) {
            0.0
        } else {
            estimate * self.weights(rates, &offered)[arm]
        };
        let kept = (-1.0 / rates.half_life).exp2();
        for (index, each) in self.0.iter_mut().enumerate() {
            let charge = if index == arm {
                estimate
            } else if offered(index) {
                0.0
            } else {
                mean
            };
            each.loss = each.loss * kept + charge;
        }
    }
}
