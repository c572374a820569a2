//! Rates with 95% confidence intervals.

use serde::Serialize;

const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// Wilson's score interval, which holds up near 0 and 1 and with few trials. `None` with no
    /// trial.
    pub fn of_rate(successes: u64, trials: u64) -> Option<Self> {
        Self::around(successes as f64 / trials as f64, trials)
    }

    /// The same, for a rate that is a weighted mean.
    pub fn around(value: f64, trials: u64) -> Option<Self> {
        let count = Some(trials as f64).filter(|count| *count > 0.0)?;
        let pull = Z * Z / count;
        let centre = (value + pull / 2.0) / (1.0 + pull);
        let reach =
            Z * (value * (1.0 - value) / count + pull / (4.0 * count)).sqrt() / (1.0 + pull);
        Some(Self {
            value,
            low: (centre - reach).clamp(0.0, value),
            high: (centre + reach).clamp(value, 1.0),
        })
    }

    /// The mean of two independent rates, in the manner of [`Self::minus`].
    pub fn mean_with(self, other: Self) -> Self {
        let sum = self.minus(Self { value: -other.value, low: -other.high, high: -other.low });
        Self { value: sum.value / 2.0, low: sum.low / 2.0, high: sum.high / 2.0 }
    }

    /// The difference of two independent rates, by Newcombe's method.
    pub fn minus(self, other: Self) -> Self {
        let value = self.value - other.value;
        Self {
            value,
            low: value - (self.value - self.low).hypot(other.high - other.value),
            high: value + (self.high - self.value).hypot(other.value - other.low),
        }
    }
}
