//! What the counted visits say about the notices, in a few sentences.
//!
//! A server sees what a visitor asked for, and never what it did with it. So the verdict speaks of
//! leaving and not of obeying, and credits a notice only against the control arm.

use std::iter::Sum;

use hedgerow_core::interval::Interval;

use super::text::{grouped, percent};
use crate::store::Kind;

/// Counted visits that a notice needs before it is compared.
pub const ENOUGH: i64 = 30;

/// Some visits, and how many of them left.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub visits: i64,
    pub left: i64,
}

impl Sample {
    pub fn rate(self) -> Option<Interval> {
        Interval::of_rate(self.left as u64, self.visits as u64)
    }

    pub fn sound_rate(self) -> Option<Interval> {
        self.rate().filter(|_| self.visits >= ENOUGH)
    }
}

/// One notice's tallies.
#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    pub left: i64,
    pub continued: i64,
    pub got_contacts: i64,
    pub counted: Sample,
    /// These two are among the counted.
    pub counted_contacts: i64,
    pub verified: Sample,
}

impl Outcomes {
    /// `kind` is one of [`Kind::BY_NOTICE`].
    pub fn of(&mut self, kind: Kind) -> &mut i64 {
        match kind {
            Kind::Left => &mut self.left,
            Kind::Continued => &mut self.continued,
            Kind::GotContacts => &mut self.got_contacts,
            Kind::Counted => &mut self.counted.visits,
            Kind::CountedLeft => &mut self.counted.left,
            Kind::CountedContacts => &mut self.counted_contacts,
            Kind::Verified => &mut self.verified.visits,
            _ => &mut self.verified.left,
        }
    }
}

/// `notices` have a label each, such as `“ours” (paused)`.
pub fn verdict(notices: &[(String, Outcomes)], control: Outcomes) -> String {
    let total = |figure: fn(&Outcomes) -> i64| {
        i64::sum(notices.iter().map(|(_, outcomes)| outcomes).chain([&control]).map(figure))
    };
    let (counted, contacts) = (total(|all| all.counted.visits), total(|all| all.counted_contacts));
    let mut sentences = Vec::new();
    if contacts > 0 {
        sentences.push(format!(
            "{} of {} counted visits were sent a list of contacts, and have them whether or not \
             they left.",
            grouped(contacts),
            grouped(counted)
        ));
    }
    let rates = |sample: fn(&Outcomes) -> Sample| {
        let rate = |(label, outcomes): &(String, Outcomes)| {
            Some((label.clone(), sample(outcomes).sound_rate()?))
        };
        (Vec::from_iter(notices.iter().filter_map(rate)), sample(&control).sound_rate())
    };
    let (all, verified) = (rates(|all| all.counted), rates(|all| all.verified));
    if all.0.is_empty() || counted - contacts < ENOUGH {
        sentences.push(format!(
            "Too early to tell how the notices do. One needs {ENOUGH} counted visits{}.",
            if contacts > 0 { ", and there must be as many that got no contacts" } else { "" }
        ));
    } else if verified.0.len() >= all.0.len().min(2) {
        sentences.push(compare(verified, notices.len()));
        sentences.push("This goes by verified visits alone.".into());
    } else {
        let forgeable = grouped(counted - total(|all| all.verified.visits));
        sentences.push(compare(all, notices.len()));
        sentences.push(format!("Anyone could have forged {forgeable} of these visits."));
    }
    sentences.join(" ")
}

/// `rates` are the shares of visits that left, for those of the notices that have enough.
fn compare(
    (mut rates, control): (Vec<(String, Interval)>, Option<Interval>),
    notices: usize,
) -> String {
    rates.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
    let ((label, best), rivals) = (&rates[0], &rates[1..]);
    let left = format!("{} of its visits left after one page", percent(best.value));
    let is_ahead = |other: &Interval| best.minus(*other).low > 0.0;
    let ranking = if notices == 1 {
        format!("There is only {label}, and {left}.")
    } else if rivals.is_empty() {
        format!("Only {label} has enough visits so far, and {left}.")
    } else if rivals.iter().all(|(_, rate)| is_ahead(rate)) {
        format!("{label} does best: {left}.")
    } else {
        format!("The notices cannot be told apart yet. {label} leads: {left}.")
    };
    let lift = match control.map(|none| (is_ahead(&none), percent(none.value))) {
        None => "Whether any notice makes them leave is not known: they may have had what they \
                 came for."
            .into(),
        Some((true, none)) => format!("That is clearly more than with no notice, at {none}."),
        Some((false, none)) => format!("That is not clearly more than with no notice, at {none}."),
    };
    format!("{ranking} {lift}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_100(left: i64) -> Outcomes {
        Outcomes { counted: Sample { visits: 100, left }, ..Outcomes::default() }
    }

    #[test]
    fn a_verdict_claims_no_more_than_the_visits_bear() {
        let none = Outcomes::default();
        let verified =
            |left, of_40| Outcomes { verified: Sample { visits: 40, left: of_40 }, ..of_100(left) };
        let took =
            |counted_contacts| Outcomes { counted_contacts, ..of_100(100 - counted_contacts) };
        for (outcomes, control, words) in [
            (vec![none], of_100(10), ["Too early", "30 counted"]),
            (vec![of_100(60)], none, ["only a, and 60%", "not known"]),
            (vec![none, of_100(60)], of_100(55), ["Only b", "not clearly more"]),
            (vec![of_100(55), of_100(60)], none, ["cannot be told apart", "b leads"]),
            (vec![of_100(30), of_100(60)], of_100(20), ["b does best", "is clearly more"]),
            (vec![of_100(30), of_100(60)], none, ["b does best", "could have forged 200"]),
            (vec![verified(40, 36), verified(70, 10)], none, ["a does best: 90%", "verified"]),
            (vec![took(100)], none, ["100 of 100 counted visits were sent", "Too early"]),
            (vec![took(40)], none, ["40 of 100", "and 60% of its visits"]),
        ] {
            let notices = Vec::from_iter(["a", "b"].map(String::from).into_iter().zip(outcomes));
            let said = verdict(&notices, control);
            assert!(words.iter().all(|word| said.contains(word)), "{said}");
        }
    }
}
