//! Whether a Content Security Policy lets the page module run, and what to add if it does not.

const SCRIPT: &str = "script-src-elem";
pub const WASM: (&str, &str) = ("script-src", "'wasm-unsafe-eval'");

/// The name and sources of `directive`, or of what stands in for it. A repeated one is ignored, as
/// CSP says.
fn governing<'a>(policy: &'a str, directive: &'a str) -> Option<(&'a str, Vec<&'a str>)> {
    [directive, directive.trim_end_matches("-elem"), "default-src"].into_iter().find_map(|name| {
        policy.split(';').find_map(|directive| {
            let mut words = directive.split_ascii_whitespace();
            words
                .next()
                .filter(|first| first.eq_ignore_ascii_case(name))
                .map(|_| (name, words.collect()))
        })
    })
}

fn has(sources: &[&str], any_of: &[&str]) -> bool {
    sources.iter().any(|source| any_of.iter().any(|wanted| source.eq_ignore_ascii_case(wanted)))
}

/// Names the directive that decided: a new `script-src` with one source would block the site's own
/// scripts. A script's `hash` is advised only where nothing else helps, since a hash switches
/// `'unsafe-inline'` off.
pub fn remedy(policy: &str, (directive, source): (&str, &str), hash: Option<&str>) -> String {
    let (name, sources) = governing(policy, directive).unwrap_or((directive, Vec::new()));
    match hash {
        _ if directive != SCRIPT || !has(&sources, &["'strict-dynamic'"]) => {
            format!("Add {source} to {name}")
        }
        Some(hash) => format!("Add '{hash}' to {name}"),
        None => "Give the script's tag the page's nonce".into(),
    }
}

/// What `policy` needs before the module is sure to run. A build does not know the page's origin,
/// so a policy that lists it by name is told to add `'self'`.
pub(crate) fn remedies(policy: &str, hash: &str) -> Vec<String> {
    let loads = governing(policy, SCRIPT).is_none_or(|(_, sources)| {
        sources.contains(&format!("'{hash}'").as_str())
            || has(&sources, &["'self'", "*", "https:"]) && !has(&sources, &["'strict-dynamic'"])
    });
    let runs = governing(policy, WASM.0)
        .is_none_or(|(_, sources)| has(&sources, &[WASM.1, "'unsafe-eval'"]));
    let needs = [(loads, (SCRIPT, "'self'")), (runs, WASM)];
    let unmet = needs.into_iter().filter(|(is_met, _)| !is_met);
    unmet.map(|(_, need)| remedy(policy, need, Some(hash))).collect()
}

#[test]
fn the_nearest_directive_decides() {
    for (policy, expected) in [
        ("img-src 'none'", ""),
        ("default-src 'self'", "Add 'wasm-unsafe-eval' to default-src"),
        ("default-src 'none'; SCRIPT-SRC 'SELF' 'wasm-unsafe-eval'", ""),
        (
            "script-src 'self' 'unsafe-eval'; script-src-elem 'none'",
            "Add 'self' to script-src-elem",
        ),
        ("script-src 'unsafe-inline' 'unsafe-eval'", "Add 'self' to script-src"),
        (
            "script-src 'self' 'strict-dynamic' 'unsafe-eval'; script-src *",
            "Add 'sha384-Ab' to script-src",
        ),
        ("script-src 'sha384-Ab' 'strict-dynamic'", "Add 'wasm-unsafe-eval' to script-src"),
    ] {
        assert_eq!(remedies(policy, "sha384-Ab").concat(), expected, "{policy}");
    }
}
