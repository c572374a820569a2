//! Which of a snapshot's notices a page gets.

use alloc::string::String;

use fastrand::Rng;

use crate::language;

/// All that a pick needs to know of a notice.
pub struct Offer {
    /// Normalized, and empty for a notice that suits any page.
    pub lang: String,
    pub weight: f64,
}

/// The indexes of those that a page in this language picks from: all of the one `lang` that suits
/// it best.
pub fn suited<'a>(
    offers: &'a [Offer],
    page: &str,
) -> impl Iterator<Item = usize> + Clone + use<'a> {
    let page = language::normalize(page);
    let (mut best, mut best_fit) = ("", 0);
    for offer in offers.iter().filter(|offer| offer.weight > 0.0) {
        let fit = 1 + language::fit(&offer.lang, &page);
        if fit > best_fit {
            (best, best_fit) = (&offer.lang, fit);
        }
    }
    (0..offers.len()).filter(move |&index| offers[index].weight > 0.0 && offers[index].lang == best)
}

/// The index of one of the [`suited`] offers, in proportion to its weight.
pub fn by_weight(offers: &[Offer], rng: &mut Rng, page_language: &str) -> usize {
    let suited = suited(offers, page_language);
    let mut rest = fraction(rng) * suited.clone().map(|index| offers[index].weight).sum::<f64>();
    let mut picked = 0;
    // Rounding can leave `rest` above zero at the end, so the last possible one stays picked.
    for index in suited {
        picked = index;
        rest -= offers[index].weight;
        if rest < 0.0 {
            break;
        }
    }
    picked
}

/// Draws whether a view belongs to a control arm of this share.
pub fn holds_out(control: f64, rng: &mut Rng) -> bool {
    fraction(rng) < control
}

fn fraction(rng: &mut Rng) -> f64 {
    f64::from(rng.u32(..)) / 4_294_967_296.0
}

/// A random source that follows from `key` and `text` alone.
pub fn source(key: u64, text: &str) -> Rng {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Rng::with_seed(text.trim_ascii().bytes().fold(key, mix))
}
