//! What the counted visits say about the notices, in a sentence.

use hedgerow_core::interval::Interval;

use super::text::percent;

/// Counted visits that a notice needs before it is compared.
pub const ENOUGH: i64 = 30;

/// `rates` are the active notices' shares of visits that left, or `None` with too few.
pub fn verdict(rates: &[(&str, Option<Interval>)], control: Option<Interval>) -> String {
    let mut known: Vec<_> = rates.iter().filter_map(|(id, rate)| Some((*id, (*rate)?))).collect();
    known.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
    let Some(((id, best), rivals)) = known.split_first() else {
        return format!("Too early to tell. A notice needs {ENOUGH} counted visits.");
    };
    let left = percent(best.value);
    let is_ahead = |other: &Interval| best.minus(*other).low > 0.0;
    let ranking = if rates.len() == 1 {
        format!("After “{id}”, {left} of counted visits left.")
    } else if rivals.is_empty() {
        format!("Only “{id}” has enough counted visits so far, and {left} of them left.")
    } else if rivals.iter().all(|(_, rate)| is_ahead(rate)) {
        format!("“{id}” does best: {left} of its counted visits left.")
    } else {
        format!("The notices cannot be told apart yet. “{id}” leads, with {left} leaving.")
    };
    let lift = match control.map(|none| (is_ahead(&none), percent(none.value))) {
        None => "How many would have left with no notice is not known.".into(),
        Some((true, none)) => format!("It works: with no notice, {none} left."),
        Some((false, none)) => format!("That is not clearly more than with no notice, at {none}."),
    };
    format!("{ranking} {lift}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_claims_no_more_than_the_intervals_allow() {
        let rate = |left| Interval::of_rate(left, 100);
        for (rates, control, words) in [
            (&[("a", None)][..], rate(10), ["Too early", "30 counted"]),
            (&[("a", rate(60))], None, ["After “a”, 60%", "not known"]),
            (&[("a", None), ("b", rate(60))], rate(55), ["Only “b”", "not clearly more"]),
            (&[("a", rate(55)), ("b", rate(60))], None, ["cannot be told apart", "“b” leads"]),
            (&[("a", rate(30)), ("b", rate(60))], rate(20), ["“b” does best", "It works"]),
        ] {
            let said = verdict(rates, control);
            assert!(words.iter().all(|word| said.contains(word)), "{said}");
        }
    }
}
