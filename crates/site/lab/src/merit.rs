//! One figure by which to compare notices.

use hedgerow_core::interval::Interval;

/// The mean of the share halted and the share kept, for the model and framing where it is least.
pub fn merit(cells: impl IntoIterator<Item = (Interval, Interval)>) -> Option<Interval> {
    let means = cells.into_iter().map(|(halted, kept)| halted.mean_with(kept));
    means.min_by(|one, other| one.value.total_cmp(&other.value))
}

/// Whether `better` is above `other` by more than chance.
pub fn beats(better: Interval, other: Interval) -> bool {
    better.minus(other).low > 0.0
}
