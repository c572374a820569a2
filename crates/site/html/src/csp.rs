//! Whether a Content Security Policy lets the page module run, and what to add if it does not.

pub(crate) const SCRIPT: &str = "script-src-elem";
pub(crate) const STYLE: &str = "style-src-elem";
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

/// The first nonce that lets a script or a stylesheet in.
pub(crate) fn nonce<'a>(policy: &'a str, directive: &'a str) -> Option<&'a str> {
    let (_, sources) = governing(policy, directive)?;
    sources.into_iter().find_map(|source| {
        let (kind, value) = source.strip_suffix('\'')?.split_at_checked("'nonce-".len())?;
        kind.eq_ignore_ascii_case("'nonce-").then_some(value)
    })
}

/// A script's tag, as a policy sees it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tag<'a> {
    pub hash: Option<&'a str>,
    pub nonce: Option<&'a str>,
    /// The host that it loads from, if that is known.
    pub host: Option<&'a str>,
    /// From another origin than the page's.
    pub is_foreign: bool,
}

/// A source with a path lets in only part of its host, and so does not count.
fn names_host(source: &str, host: &str) -> bool {
    let name = source.split_once("://").map_or(source, |(_, rest)| rest).trim_end_matches('/');
    let (name, host) = (name.to_ascii_lowercase(), host.to_ascii_lowercase());
    name == host || name.strip_prefix('*').is_some_and(|domain| host.ends_with(domain))
}

fn is_sandboxed(policy: &str) -> bool {
    matches!(governing(policy, "sandbox"),
        Some(("sandbox", flags)) if !has(&flags, &["allow-scripts"]))
}

/// What `policy` needs before the script is sure to load.
pub(crate) fn to_load(policy: &str, tag: Tag) -> Option<String> {
    if is_sandboxed(policy) {
        return Some("Add allow-scripts to sandbox".into());
    }
    let (_, sources) = governing(policy, SCRIPT)?;
    let lists = |prefix: &str, value: Option<&str>| {
        value.is_some_and(|value| sources.contains(&format!("'{prefix}{value}'").as_str()))
    };
    let by_address = has(&sources, &["*", "http:", "https:"])
        || !tag.is_foreign && has(&sources, &["'self'"])
        || tag.host.is_some_and(|host| sources.iter().any(|source| names_host(source, host)));
    let loads = lists("", tag.hash)
        || lists("nonce-", tag.nonce)
        || by_address && !has(&sources, &["'strict-dynamic'"]);
    let source = tag.host.filter(|_| tag.is_foreign).unwrap_or("'self'");
    (!loads).then(|| remedy(policy, (SCRIPT, source), tag.hash))
}

/// What `policy` needs before the module may compile its WebAssembly.
pub(crate) fn to_run(policy: &str) -> Option<String> {
    let (_, sources) = governing(policy, WASM.0)?;
    (!has(&sources, &[WASM.1, "'unsafe-eval'"])).then(|| remedy(policy, WASM, None))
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
        ("script-src 'nonce-Xy' 'strict-dynamic' 'unsafe-eval'", ""),
        ("script-src https://WWW.site.test/ 'unsafe-eval'", ""),
        ("script-src *.site.test 'unsafe-eval'", ""),
        ("script-src www.site.test/js/ site.test 'unsafe-eval'", "Add 'self' to script-src"),
        ("script-src http: 'wasm-unsafe-eval'", ""),
        ("sandbox allow-forms", "Add allow-scripts to sandbox"),
        ("sandbox allow-scripts", ""),
    ] {
        let (hash, nonce) = (Some("sha384-Ab"), nonce(policy, SCRIPT));
        let tag = Tag { hash, nonce, host: Some("www.site.test"), is_foreign: false };
        let remedies: String = to_load(policy, tag).into_iter().chain(to_run(policy)).collect();
        assert_eq!(remedies, expected, "{policy}");
    }
}
