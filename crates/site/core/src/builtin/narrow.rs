//! Takes purposes out of a notice of `builtin-1`, which an owner's snapshot may hold.
//!
//! Those words never change, so they are known here by their hashes. The words themselves would
//! cost every visitor 600 bytes.

use alloc::string::String;

use super::Purposes;
use crate::text::append;

/// For each notice: its hash, and the lengths of what stands ahead of the first purpose's phrase
/// and between two phrases.
const SHAPES: [(u32, usize, usize); 6] = [
    (0xedd4_b7ef, 45, 2),
    (0xb8da_a143, 149, 73),
    (0x00da_0c52, 41, 70),
    (0x1c7d_d84e, 33, 61),
    (0xea71_8d64, 45, 64),
    (0xc56e_3370, 30, 55),
];
/// The length of each purpose's phrase.
const PHRASES: [usize; 4] = [61, 48, 59, 27];

/// `None` for any other text.
pub fn narrow(text: &str, purposes: Purposes) -> Option<String> {
    let hash =
        text.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let &(_, head, gap) = SHAPES.iter().find(|(known, ..)| *known == hash)?;
    let between = text.get(head + PHRASES[0]..)?.get(..gap)?;
    let (mut narrowed, mut separator, mut at) = (String::new(), text.get(..head)?, head);
    for (purpose, length) in Purposes::NAMES.iter().zip(&PHRASES) {
        if purposes.has(purpose) {
            append(&mut narrowed, &[separator, text.get(at..at + length)?]);
            separator = between;
        }
        at += length + gap;
    }
    append(&mut narrowed, &[text.get(at - gap..)?]);
    Some(narrowed)
}

#[cfg(feature = "std")]
#[test]
fn every_choice_of_purposes_reads_as_its_template_has_it() {
    for (_, template) in super::first::NOTICES {
        let whole = super::first::fill(template, &|_| true);
        for purposes in (1..16).map(Purposes) {
            let expected = super::first::fill(template, &|purpose| purposes.has(purpose));
            assert_eq!(narrow(&whole, purposes), Some(expected));
        }
        assert_eq!(narrow(&whole.replace("AI", "ai"), Purposes::ALL), None);
    }
}
