//! The Ed25519 vectors in the appendix of the Web Bot Auth draft.

use std::sync::atomic::Ordering;
use std::time::Duration;

use hedgerow_crawlers::Standing::{self, Forged, Unchecked, Verified};
use hedgerow_lookups::Signed;

use crate::{World, world};

const CREATED: i64 = 1_735_689_600;

struct Vector {
    agent: Option<&'static str>,
    covered: &'static str,
    expires: i64,
    nonce: &'static str,
    signature: &'static str,
}

const BARE: Vector = Vector {
    agent: None,
    covered: r#""@authority""#,
    expires: 1_735_693_200,
    nonce: "gubxywVx7hzbYKatLgzuKDllDAIXAkz41PydU7aOY7vT\
        +Mb3GJNxW0qD4zJ+IOQ1NVtg+BNbTCRUMt1Ojr5BgA==",
    signature: "uz2SAv+VIemw+Oo890bhYh6Xf5qZdLUgv6/PbiQfCFXc\
        X/vt1A8Pf7OcgL2yUDUYXFtffNpkEr5W6dldqFrkDg==",
};
const STRING: Vector = Vector {
    agent: Some(r#""https://signature-agent.test""#),
    covered: r#""@authority" "signature-agent""#,
    expires: 1_735_693_200,
    nonce: "e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4\
        lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg==",
    signature: "jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQd\
        i5N5YYKrD+mCT1HA1nZDsi6nJKuHxUi/5Syp3rLWBA==",
};
const DICTIONARY: Vector = Vector {
    agent: Some(r#"agent2="https://signature-agent.test""#),
    covered: r#""@authority" "signature-agent";key="agent2""#,
    expires: 4_889_289_600,
    nonce: "n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCV\
        jYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA==",
    signature: "RdNFx5Bj6au3YgAMQL/RzmUlZE8QZLIaXGRpw985hWnw\
        PfMxT228NMk6ehRS1PSl4e8PhbNZACSanGdhEwYCCg==",
};
const KEY: &str = "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U";

fn check(world: &World, vector: &Vector, key: &str, authority: &str, now: i64) -> Standing {
    let Vector { agent, covered, expires, nonce, signature } = vector;
    let input = format!(
        "sig2=({covered});created={CREATED};keyid=\"{key}\";alg=\"ed25519\";expires={expires};\
         nonce=\"{nonce}\";tag=\"web-bot-auth\""
    );
    let mut request = http::Request::get("/path")
        .header("signature-input", input)
        .header("signature", format!("sig2=:{signature}:"));
    if let Some(agent) = agent {
        request = request.header("signature-agent", *agent);
    }
    let head = &request.body(()).unwrap().into_parts().0;
    world.verifier.by_signature(&world.crawler, &Signed { head, scheme: "https", authority, now })
}

#[tokio::test]
async fn the_drafts_vectors_verify_and_no_change_to_them_does() {
    let world = world("known.Ours.signer = '@/'").await;
    assert_eq!(check(&world, &BARE, KEY, "example.com", CREATED), Unchecked);
    let loaded = async {
        while check(&world, &BARE, KEY, "example.com", CREATED) == Unchecked {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), loaded).await.unwrap();
    for vector in [BARE, STRING, DICTIONARY] {
        for (key, authority, now, standing) in [
            (KEY, "example.com", CREATED, Verified),
            (KEY, "Example.com:443", CREATED - 60, Verified),
            (KEY, "other.example", CREATED, Forged),
            (KEY, "127.0.0.1:8788", CREATED, Unchecked),
            (KEY, "example.com", vector.expires + 3600, Unchecked),
            (KEY, "example.com", CREATED - 3600, Unchecked),
            ("another-key", "example.com", CREATED, Unchecked),
        ] {
            assert_eq!(check(&world, &vector, key, authority, now), standing, "{authority} {now}");
        }
        let changed = Vector { nonce: "other", ..vector };
        assert_eq!(check(&world, &changed, KEY, "example.com", CREATED), Forged);
    }
    assert_eq!(world.fetches.load(Ordering::Relaxed), 1);
}
