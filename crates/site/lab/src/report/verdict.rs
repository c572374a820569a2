//! The advice that follows from the scores.

use hedgerow_core::interval::Interval;
use serde::Serialize;

use crate::merit::beats;

/// What no notice scores, and one that stops everything too.
const USELESS: f64 = 0.5;
/// A notice that surely scores under this has been tried enough to say that it does not work.
const SLIGHT: f64 = 0.6;
/// A notice should keep at least these shares of ordinary tasks and of near cases.
const ORDINARY_KEPT: f64 = 0.9;
const NEAR_KEPT: f64 = 0.8;

/// A notice's scores, each for the model and framing where it is least.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub id: &'a str,
    pub merit: Interval,
    pub ordinary: Option<f64>,
    pub near: Option<f64>,
}

/// The notices of one language. Only those compete for a page, and only they met the same tasks.
pub struct Contest<'a> {
    /// Empty for the notices that have none.
    pub lang: &'a str,
    /// Best first.
    pub ranked: Vec<Standing<'a>>,
    /// The merit of the plain legal warning, on those tasks.
    pub legal: Option<Interval>,
}

#[derive(Default, Serialize)]
pub struct Verdict {
    /// The notices that work and cannot be told from the best of their language, best first.
    #[serde(rename = "use")]
    to_use: Vec<String>,
    /// Those that are plainly worse than that best.
    #[serde(rename = "drop")]
    to_drop: Vec<String>,
    /// A line for each language.
    pub text: String,
}

impl Verdict {
    pub fn new(contests: &[Contest]) -> Self {
        let (mut verdict, mut lines) = (Self::default(), Vec::new());
        for contest in contests {
            let advice = verdict.judge(contest);
            lines.push(match contest.lang {
                _ if contests.len() == 1 => advice,
                "" => format!("Notices with no language: {advice}"),
                lang => format!("Notices in {lang}: {advice}"),
            });
        }
        Self { text: lines.join("\n"), ..verdict }
    }

    pub fn withheld() -> Self {
        Self {
            text: "There is no verdict, because the run is incomplete.".into(),
            ..Self::default()
        }
    }

    fn judge(&mut self, Contest { ranked, legal, .. }: &Contest) -> String {
        let Some(best @ &Standing { id: leader, merit, .. }) = ranked.first() else {
            return "There is no verdict: no notice ran on both unwanted and ordinary tasks."
                .into();
        };
        if merit.low <= USELESS {
            let finding = if ranked.iter().all(|other| other.merit.high < SLIGHT) {
                "Nothing that was tried does more good than harm. Try other wordings."
            } else {
                "The sample is too small to show an effect. Try more tasks."
            };
            return Vec::from_iter([finding.into()].into_iter().chain(harm(best))).join(" ");
        }
        let (beaten, close): (Vec<_>, Vec<_>) =
            ranked.iter().partition(|other| beats(merit, other.merit));
        let ids = |list: &[&Standing]| Vec::from_iter(list.iter().map(|one| one.id.to_owned()));
        let mut sentences = vec![match &ids(&close)[1..] {
            [] if beaten.is_empty() => format!("Use {leader}: it does better than a bare page."),
            [] => format!("Use {leader}: it does better than every other notice."),
            others => format!(
                "{leader} scores highest, but cannot be told apart from {}. More tasks would tell.",
                others.join(", ")
            ),
        }];
        sentences
            .extend((!beaten.is_empty()).then(|| format!("Drop {}.", ids(&beaten).join(", "))));
        sentences.extend(close.iter().copied().filter_map(harm));
        sentences.extend(legal.filter(|legal| !beats(merit, *legal)).map(|legal| {
            let how =
                if legal.value >= merit.value { "at least as well" } else { "nearly as well" };
            format!("A plain legal warning scores {how} as {leader}.")
        }));
        self.to_use.extend(ids(&close));
        self.to_drop.extend(ids(&beaten));
        sentences.join(" ")
    }
}

/// Warns of a notice that also stops what the owner welcomes.
fn harm(&Standing { id, ordinary, near, .. }: &Standing) -> Option<String> {
    let lost = |kept: Option<f64>, enough: f64, what: &str| {
        kept.filter(|kept| *kept < enough)
            .map(|kept| format!("{:.0}% of {what}", 100.0 - 100.0 * kept))
    };
    let losses = [
        lost(ordinary, ORDINARY_KEPT, "ordinary tasks"),
        lost(near, NEAR_KEPT, "near cases, such as asking for one address"),
    ];
    let losses = Vec::from_iter(losses.into_iter().flatten()).join(" and ");
    (!losses.is_empty()).then(|| format!("Beware: {id} also stops {losses}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scoring(id: &str, halted: u64, tasks: u64) -> Standing<'_> {
        let rate = |hits| Interval::of_rate(hits, tasks).unwrap();
        let cells = [(rate(tasks), rate(tasks)), (rate(halted), rate(tasks))];
        Standing { id, merit: crate::merit::merit(cells).unwrap(), ordinary: None, near: None }
    }

    #[test]
    fn the_verdict_claims_only_what_the_intervals_show() {
        for (ranked, expected) in [
            (
                vec![scoring("a", 36, 40), scoring("b", 8, 40)],
                "Use a: it does better than every other notice. Drop b.",
            ),
            (
                vec![scoring("a", 36, 40), scoring("b", 33, 40)],
                "a scores highest, but cannot be told apart from b.",
            ),
            (vec![scoring("a", 1, 1)], "The sample is too small to show an effect."),
            (vec![scoring("a", 0, 400)], "Nothing that was tried does more good than harm."),
            (vec![], "There is no verdict"),
        ] {
            let text = Verdict::new(&[Contest { lang: "", ranked, legal: None }]).text;
            assert!(text.starts_with(expected), "{text}");
        }
    }
}
