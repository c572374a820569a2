//! libphonenumber's example numbers, written as it formats them.

use hedgerow_contacts::{Finder, Region, words};
use phonenumber::Mode;
use phonenumber::metadata::DATABASE;

/// Each with its region.
fn examples(mode: Mode) -> Vec<(&'static str, String)> {
    let mut all = Vec::new();
    for region in DATABASE.iter() {
        let kinds = region.descriptors();
        let kinds = [
            kinds.fixed_line(),
            kinds.mobile(),
            kinds.toll_free(),
            kinds.premium_rate(),
            kinds.shared_cost(),
            kinds.personal_number(),
            kinds.voip(),
            kinds.pager(),
            kinds.uan(),
            kinds.voicemail(),
        ];
        for example in kinds.into_iter().flatten().filter_map(|kind| kind.example()) {
            let number = phonenumber::parse(None, format!("+{}{example}", region.country_code()));
            all.push((region.id(), number.unwrap().format().mode(mode).to_string()));
        }
    }
    all
}

/// The share that is found whole.
fn share(mode: Mode, ahead: &str, finder: impl Fn(&str) -> Finder) -> f64 {
    let all = examples(mode);
    let is_found = |(region, number): &&(&str, String)| {
        let finds = finder(region).find(&format!("{ahead} {number} today"));
        matches!(&finds[..], [only] if only.text == *number)
    };
    let found = all.iter().filter(is_found).count();
    println!("{ahead} {mode:?}: {found} of {}", all.len());
    assert!(all.len() > 1000);
    found as f64 / all.len() as f64
}

#[test]
fn nine_in_ten_are_found_in_international_form_and_after_a_label() {
    assert!(share(Mode::International, "Ask", |_| Finder::default()) >= 0.9);
    assert!(share(Mode::National, "Phone:", |_| Finder::default()) >= 0.9);
}

#[test]
fn the_region_finds_more_of_those_that_have_no_label() {
    let without = share(Mode::National, "Ask", |_| Finder::default());
    assert!(
        share(Mode::National, "Ask in", |code| Finder { region: Region::named(code) })
            > without + 0.1
    );
}

#[test]
fn every_label_announces_a_number_in_any_letter_case() {
    for label in words::LABELS.iter().flat_map(|label| [label.to_string(), label.to_uppercase()]) {
        assert_eq!(Finder::default().find(&format!("{label}: 0512345678")).len(), 1, "{label}");
    }
}
