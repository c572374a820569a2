//! What a visitor was sent, for the proxy's learner.

use std::collections::HashSet;

/// So many people's email addresses, or phone numbers, are a list. Fewer are what a footer has, and
/// the terms welcome reaching one person.
const LIST: usize = 3;

/// Among a response's extensions, for a page or for Markdown.
#[derive(Clone)]
pub struct Shown {
    /// The id of the notice that was drawn for it, or of the control arm. `None` if the visitor
    /// read other words, such as the terms in Markdown.
    pub notice: Option<String>,
    /// It has a list of contacts in the clear. Only a visit that is watched is told.
    pub lists_contacts: bool,
}

/// One contact may come twice, as a link and as its text.
pub fn is_list(contacts: impl Iterator<Item = impl AsRef<str>>) -> bool {
    let (mut addresses, mut numbers) = (HashSet::new(), HashSet::new());
    for contact in contacts {
        let contact = contact.as_ref().to_lowercase();
        if contact.contains(['@', '＠']) {
            let address = contact.trim_start_matches("mailto:").split('?').next();
            addresses.extend(address.map(String::from));
        } else {
            // A link may have the country's code where the text does not.
            let digits = contact.chars().rev().filter(|letter| letter.is_numeric());
            numbers.insert(digits.take(7).collect::<String>());
        }
    }
    addresses.len().max(numbers.len()) >= LIST
}

#[cfg(test)]
#[test]
fn a_footer_is_no_list() {
    let footer =
        ["mailto:Desk@a.test?subject=Hi", "desk@a.test", "tel:+442079460018", "020 7946 0018"];
    assert!(!is_list(footer.iter().chain(&["020 7946 0019", "jobs@a.test"])));
    assert!(is_list(footer.iter().chain(&["b@a.test", "c@a.test"])));
    assert!(is_list(footer.iter().chain(&["020 7946 0019", "020 7946 0020"])));
}
