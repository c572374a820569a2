//! An Isolation Forest (Liu, Ting and Zhou, 2008), with the defaults of scikit-learn's.
//!
//! Random cuts set an odd point apart sooner than a common one. The points that are scored are
//! those that the trees grow from, so each tree is walked as it grows and never kept.

use fastrand::Rng;

const TREES: usize = 100;
const SAMPLE: usize = 256;

/// The mean depth that a leaf of so many points would have added.
fn depth_below(points: usize) -> f64 {
    let n = points as f64;
    match points {
        0 | 1 => 0.0,
        2 => 1.0,
        _ => 2.0 * ((n - 1.0).ln() + std::f64::consts::EULER_GAMMA) - 2.0 * (n - 1.0) / n,
    }
}

struct Cut {
    axis: usize,
    place: f64,
}

struct Forest<'a, const N: usize> {
    points: &'a [[f32; N]],
    depths: Vec<f64>,
    random: Rng,
    axes: Vec<usize>,
}

impl<const N: usize> Forest<'_, N> {
    /// A random cut, on an axis on which the sample varies.
    fn cut(&mut self, sample: &[usize]) -> Option<Cut> {
        (0..N).take_while(|_| sample.len() > 1).find_map(|tried| {
            self.axes.swap(tried, self.random.usize(tried..N));
            let axis = self.axes[tried];
            let values = sample.iter().map(|point| f64::from(self.points[*point][axis]));
            let (low, high) = values
                .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
            (low < high).then(|| Cut { axis, place: low + (high - low) * self.random.f64() })
        })
    }

    fn grow(&mut self, sample: &[usize], scored: &[usize], levels: u32) {
        let Some(Cut { axis, place }) = (levels > 0).then(|| self.cut(sample)).flatten() else {
            return scored
                .iter()
                .for_each(|point| self.depths[*point] += depth_below(sample.len()));
        };
        scored.iter().for_each(|point| self.depths[*point] += 1.0);
        let split = |all: &[usize]| -> (Vec<_>, Vec<_>) {
            all.iter().partition(|point| f64::from(self.points[**point][axis]) <= place)
        };
        let (sample_below, sample_above) = split(sample);
        let (scored_below, scored_above) = split(scored);
        self.grow(&sample_below, &scored_below, levels - 1);
        self.grow(&sample_above, &scored_above, levels - 1);
    }
}

/// For each point, whether its score is under the `contamination` quantile of all.
pub fn outliers<const N: usize>(points: &[[f32; N]], contamination: f64, seed: u64) -> Vec<bool> {
    let (mut all, size): (Vec<_>, _) = ((0..points.len()).collect(), points.len().min(SAMPLE));
    let mut forest = Forest {
        points,
        depths: vec![0.0; all.len()],
        random: Rng::with_seed(seed),
        axes: (0..N).collect(),
    };
    for _ in 0..TREES {
        forest.random.shuffle(&mut all);
        forest.grow(&all[..size], &all, size.next_power_of_two().ilog2());
    }
    // A score rises with depth, and the quantile lies at or just above one of them.
    let mut sorted = forest.depths.clone();
    sorted.sort_by(f64::total_cmp);
    let rank = (contamination * all.len().saturating_sub(1) as f64).ceil() as usize;
    forest.depths.iter().map(|depth| *depth < sorted[rank]).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::outliers;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn a_far_point_is_found_and_no_more_than_the_share_is_flagged(
            mut points in prop::collection::vec(prop::array::uniform8(0f32..1.0), 2..300),
            contamination in 0.01..0.5,
            seed: u64,
        ) {
            points.push([50.0; 8]);
            let flags = outliers(&points, contamination, seed);
            prop_assert!(flags[points.len() - 1]);
            let flagged = flags.iter().filter(|flag| **flag).count();
            prop_assert!(flagged as f64 <= (contamination * points.len() as f64).ceil());
        }
    }

    #[test]
    fn points_that_nothing_sets_apart_are_not_flagged() {
        for points in [&[][..], &[[1.0]], &[[1.0], [9.0]], &[[1.0]; 5]] {
            assert_eq!(outliers(points, 0.33, 1), vec![false; points.len()]);
        }
    }
}
