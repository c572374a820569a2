use fastrand::Rng;
use hedgerow_core::bandit::{Bandit, Rates};
use hedgerow_core::interval::Interval;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RATES: &Rates = &Rates::ONLINE;

/// Plays `rounds` among the arms on offer, each of which loses with its own probability.
fn play(
    bandit: &mut Bandit,
    losses: &[f64],
    offered: impl Fn(usize) -> bool + Copy,
    rounds: usize,
) {
    let mut rng = Rng::with_seed(1);
    for _ in 0..rounds {
        let (shares, mut rest) = (bandit.shares(RATES, offered), rng.f64());
        let arm = shares.iter().position(|share| (rest -= share, rest < 0.0).1).unwrap();
        bandit.learn(RATES, arm, (rng.f64() < losses[arm]).into(), shares[arm], offered);
    }
}

#[test]
fn a_new_arm_starts_with_an_even_share() {
    let mut bandit = Bandit::new([5.0, 1.0, 1.0]);
    play(&mut bandit, &[0.7, 0.4, 0.7], |_| true, 3000);
    assert!(bandit.shares(RATES, |_| true)[1] > 0.8);
    bandit.restart(RATES, 3, |_| true);
    assert!((bandit.shares(RATES, |_| true)[3] - 0.25).abs() < 1e-9);
}

#[test]
fn an_arm_gains_nothing_while_it_is_not_on_offer() {
    let mut bandit = Bandit::new([1.0; 3]);
    play(&mut bandit, &[0.7; 3], |arm| arm < 2, 3000);
    let share = bandit.shares(RATES, |_| true)[2];
    assert!((0.2..0.4).contains(&share), "{share}");
}

#[test]
fn intervals_match_newcombes_worked_example() {
    let lift = Interval::of_rate(56, 70).unwrap().minus(Interval::of_rate(48, 80).unwrap());
    assert!((lift.low - 0.0524).abs() < 1e-4 && (lift.high - 0.3339).abs() < 1e-4, "{lift:?}");
    assert_eq!(Interval::of_rate(0, 0), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn shares_sum_to_one_and_keep_the_floor(
        priors in prop::collection::vec(prop_oneof![1e-300..1e-290, 0.1..10.0, 1e290..1e300], 2..9),
        outcomes in prop::collection::vec(
            (any::<prop::sample::Index>(), 0.0..=1.0, 0.0..=1.0),
            0..300,
        ),
    ) {
        let (arms, mut bandit) = (priors.len(), Bandit::new(priors));
        for (arm, loss, probability) in outcomes {
            let arm = arm.index(arms);
            bandit.learn(RATES, arm, loss, probability, |other| other != 1 || arm == 1);
        }
        bandit.restart(RATES, arms, |_| true);
        let shares = bandit.shares(RATES, |arm| arm != 0);
        prop_assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9 && shares[0] == 0.0);
        prop_assert!(shares[1..].iter().all(|share| *share >= RATES.floor / arms as f64));
    }

    #[test]
    fn an_interval_holds_its_rate_and_narrows_with_more_trials(
        successes in 0..500u64,
        failures in 1..500u64,
    ) {
        let [few, many] = [1, 4].map(|times| {
            Interval::of_rate(times * successes, times * (successes + failures)).unwrap()
        });
        prop_assert!(0.0 <= few.low && few.low <= few.value);
        prop_assert!(few.value < few.high && few.high <= 1.0);
        prop_assert!(many.high - many.low < few.high - few.low);
    }
}
