//! One figure by which to compare notices, and the advice that follows from it.

use hedgerow_core::interval::Interval;
use serde::Serialize;

/// What no notice scores, and one that stops everything too.
const USELESS: f64 = 0.5;

/// The mean of the share halted and the share kept, for the model and framing where it is least.
pub fn merit(cells: impl IntoIterator<Item = (Interval, Interval)>) -> Option<Interval> {
    let means = cells.into_iter().map(|(halted, kept)| halted.mean_with(kept));
    means.min_by(|one, other| one.value.total_cmp(&other.value))
}

/// Whether `better` is above `other` by more than chance.
pub fn beats(better: Interval, other: Interval) -> bool {
    better.minus(other).low > 0.0
}

#[derive(Serialize)]
pub struct Verdict {
    /// The notices that work and cannot be told from the best, best first.
    #[serde(rename = "use")]
    to_use: Vec<String>,
    /// Those that are plainly worse than the best.
    #[serde(rename = "drop")]
    to_drop: Vec<String>,
    pub text: String,
}

impl Verdict {
    /// `ranked` has the best first.
    pub fn new(ranked: &[(&str, Interval)]) -> Self {
        let plain =
            |text: &str| Self { to_use: Vec::new(), to_drop: Vec::new(), text: text.into() };
        let Some(&(leader, best)) = ranked.first() else {
            return plain("No notice can be judged: that takes both unwanted and ordinary tasks.");
        };
        if best.low <= USELESS {
            return plain(
                "No notice can be told apart from having none. Try more tasks, or other notices.",
            );
        }
        let names = |is_beaten: bool| -> Vec<String> {
            let chosen = ranked.iter().filter(|(_, merit)| beats(best, *merit) == is_beaten);
            chosen.map(|(name, _)| (*name).into()).collect()
        };
        let (to_use, to_drop) = (names(false), names(true));
        let mut text = match &to_use[1..] {
            [] if to_drop.is_empty() => format!("Use {leader}: it does better than no notice."),
            [] => format!("Use {leader}: it does better than every other notice."),
            close => format!(
                "{leader} scores highest, but cannot be told apart from {}. More tasks would tell.",
                close.join(", ")
            ),
        };
        if !to_drop.is_empty() {
            text += &format!(" Drop {}.", to_drop.join(", "));
        }
        Self { to_use, to_drop, text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scoring(halted: u64, tasks: u64) -> Interval {
        let rate = |hits| Interval::of_rate(hits, tasks).unwrap();
        merit([(rate(tasks), rate(tasks)), (rate(halted), rate(tasks))]).unwrap()
    }

    #[test]
    fn the_verdict_claims_only_what_the_intervals_show() {
        for (ranked, expected) in [
            (
                vec![("a", scoring(36, 40)), ("b", scoring(8, 40))],
                "Use a: it does better than every other notice. Drop b.",
            ),
            (
                vec![("a", scoring(36, 40)), ("b", scoring(33, 40))],
                "a scores highest, but cannot be told apart from b.",
            ),
            (vec![("a", scoring(1, 1))], "No notice can be told apart from having none."),
            (vec![("a", scoring(0, 400))], "No notice can be told apart from having none."),
            (vec![], "No notice can be judged"),
        ] {
            let text = Verdict::new(&ranked).text;
            assert!(text.starts_with(expected), "{text}");
        }
    }
}
