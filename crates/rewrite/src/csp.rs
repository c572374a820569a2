//! Whether a Content Security Policy lets the page module run.

/// The sources of the first of `names` that the policy has. A repeated directive is ignored, as CSP says.
fn sources<'a>(policy: &'a str, names: &[&str]) -> Option<Vec<&'a str>> {
    names.iter().find_map(|name| {
        policy.split(';').find_map(|directive| {
            let mut words = directive.split_ascii_whitespace();
            words.next().filter(|first| first.eq_ignore_ascii_case(name)).map(|_| words.collect())
        })
    })
}

fn has(sources: &[&str], any_of: &[&str]) -> bool {
    sources.iter().any(|source| any_of.iter().any(|wanted| source.eq_ignore_ascii_case(wanted)))
}

pub fn allows_wasm(policy: &str) -> bool {
    sources(policy, &["script-src", "default-src"])
        .is_none_or(|sources| has(&sources, &["'wasm-unsafe-eval'", "'unsafe-eval'"]))
}

/// Whether a script of the page's own origin is sure to load. A build does not know that origin, so a
/// policy that lists it by name gets a no.
pub(crate) fn allows_script(policy: &str, integrity: &str) -> bool {
    sources(policy, &["script-src-elem", "script-src", "default-src"]).is_none_or(|sources| {
        sources.contains(&format!("'{integrity}'").as_str())
            || has(&sources, &["'self'", "*", "https:"]) && !has(&sources, &["'strict-dynamic'"])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_directive_decides() {
        for (policy, script, wasm) in [
            ("img-src 'none'", true, true),
            ("default-src 'self'", true, false),
            ("default-src 'none'; SCRIPT-SRC 'SELF' 'wasm-unsafe-eval'", true, true),
            ("script-src 'self' 'unsafe-eval'; script-src-elem 'none'", false, true),
            ("script-src 'self' 'strict-dynamic'; script-src *", false, false),
            ("script-src 'sha384-Ab' 'strict-dynamic'", true, false),
        ] {
            assert_eq!((allows_script(policy, "sha384-Ab"), allows_wasm(policy)), (script, wasm), "{policy}");
        }
    }
}
