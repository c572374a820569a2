use std::sync::atomic::Ordering;

use hedgerow_crawlers::Standing::{self, Forged, Unchecked, Verified};

use crate::{World, world};

async fn expect(world: &World, cases: &[(&str, Standing)]) {
    for (address, standing) in cases {
        let found = world.verifier.settled(&world.crawler, address.parse().unwrap()).await;
        assert_eq!(found, *standing, "{address}");
    }
}

#[tokio::test]
async fn a_list_is_fetched_once_and_only_for_a_public_address() {
    let world = world("known.Ours.ranges = ['@/list']").await;
    let local = ["127.0.0.1", "10.1.2.3", "::1", "fd00::1", "::ffff:192.168.0.1", "100.64.0.1"];
    expect(&world, &local.map(|address| (address, Unchecked))).await;
    assert_eq!(world.fetches.load(Ordering::Relaxed), 0);
    let listed = "203.0.113.15".parse().unwrap();
    assert_eq!(world.verifier.by_address(&world.crawler, listed), Unchecked);
    let cases = [
        ("203.0.113.15", Verified),
        ("::ffff:203.0.113.0", Verified),
        ("192.0.2.200", Verified),
        ("2001:db8:1:2::3", Verified),
        ("203.0.113.16", Forged),
        ("192.0.2.1", Forged),
        ("2001:db8:2::1", Forged),
    ];
    expect(&world, &cases).await;
    assert_eq!(world.verifier.by_address(&world.crawler, listed), Verified);
    assert_eq!(world.fetches.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_list_that_cannot_be_had_makes_no_forger() {
    for broken in ["down", "empty", "away", "missing"] {
        let world = world(&format!("known.Ours.ranges = ['@/{broken}', '@/moved']")).await;
        expect(&world, &[("203.0.113.1", Verified), ("192.0.2.1", Unchecked)]).await;
    }
}

#[tokio::test]
async fn a_reverse_name_counts_only_in_the_domain_and_if_it_leads_back() {
    let world = world("known.Ours.dns = ['crawl.example']").await;
    let cases = [
        ("198.51.100.1", Verified),
        ("198.51.100.2", Forged),
        ("198.51.100.3", Forged),
        ("198.51.100.4", Unchecked),
        ("198.51.100.5", Unchecked),
        ("198.51.100.6", Unchecked),
        ("198.51.100.7", Forged),
    ];
    expect(&world, &cases).await;
}

#[tokio::test]
async fn either_way_can_vouch_and_only_both_can_expose() {
    let both = world("known.Ours = { ranges = ['@/list'], dns = ['crawl.example'] }").await;
    let cases = [("198.51.100.1", Verified), ("198.51.100.4", Unchecked), ("192.0.2.1", Forged)];
    expect(&both, &cases).await;
    let one = world("known.Ours = { ranges = ['@/down'], dns = ['crawl.example'] }").await;
    expect(&one, &[("198.51.100.1", Verified), ("192.0.2.1", Unchecked)]).await;
}

#[tokio::test]
async fn lookups_can_be_switched_off() {
    let world = world("lookups = false\nknown.Ours.ranges = ['@/list']").await;
    expect(&world, &[("203.0.113.1", Unchecked)]).await;
    assert_eq!(world.fetches.load(Ordering::Relaxed), 0);
}
