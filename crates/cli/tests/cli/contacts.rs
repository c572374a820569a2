//! `build --veil-contacts`.

use regex::Regex;

use crate::build::page;
use crate::{Folder, assert_says};

const ADDRESS: &str = "quillon.thrupp@larkspur-joinery.test";
const NUMBER: &str = "089 / 73 41 96 28";

/// The text of `html`, as a reader that knows only tags has it.
fn without_tags(html: &str) -> String {
    Regex::new("<[^>]*>").unwrap().replace_all(html, "").into()
}

#[test]
fn only_a_contact_is_veiled_wherever_it_stands() {
    let body = format!(
        "<h2>Write to {ADDRESS} today</h2><p>Ring {NUMBER}, or <a href='mailto:{ADDRESS}'>mail</a>\
         <pre>Maintainer: Q &lt;{ADDRESS}&gt;\r\ngit@host.test:notes</pre>\
         <code>to({ADDRESS})</code>\
         <p>By quillon.thrupp<span>&#64;</span>larkspur-joinery<span>&#46;</span>test, 2024-01-15\
         <p>連絡はｑｕｉｌｌｏｎ＠ｙａｍａｄａ．ｊｐまで"
    );
    let site = Folder::with(&[("s/index.html", &page(&body))]);
    let (before, flags) = (site.files("s"), "build s --seed 1 --veil-contacts");
    assert_eq!(site.succeed(&format!("{flags} --fallback [veiled]")).errors, "");
    let name =
        Regex::new("data-unveil=\"(.*?)\"").unwrap().captures(&site.read("s/index.html")).unwrap()
            [1]
        .to_owned();
    let veiled =
        Regex::new(&format!(r"<{name} [^>]*> ?(?:<[^>]*>(\[veiled\]))?.*?</{name}>")).unwrap();
    assert_says(
        &without_tags(&veiled.replace_all(&site.read("s/index.html"), "$1")),
        &[concat!(
            "Write to [veiled] todayRing [veiled], or mail[veiled]Maintainer: Q &lt;[veiled]&gt;",
            "\r\ngit@host.test:notesto([veiled])By [veiled], 2024-01-15連絡は[veiled]まで"
        )],
    );

    for mode in ["sealed", "spans"] {
        let flags = format!("{flags} --veil-mode {mode}");
        assert_says(&site.succeed(&flags).output, &["1 page veiled"]);
        let built = site.read("s/index.html");
        let read = without_tags(&built) + &built;
        for secret in ["quillon.thrupp", "larkspur-joinery", "73 41 96 28", "ｑｕｉｌｌｏｎ＠"]
        {
            assert!(!read.contains(secret), "{mode} left {secret} in {built}");
        }
        assert_says(&site.succeed(&flags).output, &["0 files changed"]);
    }
    site.succeed("build s --remove");
    assert_eq!(site.files("s"), before);
}

#[test]
fn a_region_skips_its_code_but_for_the_contacts_in_it() {
    let body = format!("<div class=staff>Quillon Thrupp<pre>sendmail -f {ADDRESS}</pre></div>");
    let site = Folder::with(&[("s/index.html", &page(&body))]);
    let remaining = |flags: &str| {
        site.succeed(&format!("build s --veil .staff {flags}"));
        let built = site.read("s/index.html");
        ["Quillon Thrupp", "sendmail -f", ADDRESS].map(|text| built.contains(text))
    };
    assert_eq!(remaining(""), [false, true, true]);
    assert_eq!(remaining("--veil-contacts"), [false, true, false]);
    assert_says(&site.succeed("build s --veil .typo --veil-contacts").errors, &["matched no text"]);
}

#[test]
fn a_policy_that_blocks_the_script_or_knows_code_by_its_hash_hides_no_leak() {
    let under = |policy: &str, body: &str| {
        let meta = format!("<meta http-equiv=content-security-policy content=\"{policy}\"><title>");
        Folder::with(&[("s/shut.html", &page(body).replace("<title>", &meta))])
    };
    let site = under("script-src 'none'", ADDRESS);
    assert_says(&site.succeed("build s --veil-contacts").errors, &["blocks the veil's script"]);
    assert!(!site.read("s/shut.html").contains(ADDRESS));

    let script = format!("<script>write('{ADDRESS}')</script>");
    let site = under("script-src 'self' 'sha256-a'", &script);
    assert_says(&site.fail("build s --veil-contacts"), &["by its hash", "shut.html: \"quillon"]);
    assert_says(&site.read("s/shut.html"), &[&script]);

    let body = format!("<input value={ADDRESS}><script>f(String.raw`{ADDRESS}`)</script>");
    let errors = under("img-src *", &body).fail("build s --veil-contacts");
    assert_says(&errors, &["String.raw", "a form sends the withheld line"]);
}

#[test]
fn a_contact_that_the_owner_makes_public_is_no_leak() {
    let site = Folder::with(&[
        ("s/index.html", &page(ADDRESS)),
        ("s/opted-out.html", &page(&format!("<p data-hedgerow-ignore>{ADDRESS}</p>"))),
        ("s/press.vcf", &format!("EMAIL:{ADDRESS}")),
        ("s/.well-known/security.txt", &format!("Contact: mailto:{ADDRESS}")),
    ]);
    assert_eq!(site.succeed("build s --out o --veil-contacts --exclude press.vcf").errors, "");
    for file in ["opted-out.html", "press.vcf", ".well-known/security.txt"] {
        assert_says(&site.read(&format!("o/{file}")), &[ADDRESS]);
    }
}

#[test]
fn the_region_comes_from_the_page_or_from_a_setting() {
    let number = "612 34 56 78";
    let spanish = page(number).replace("<html>", "<html lang=es>");
    let site = Folder::with(&[
        ("s/index.html", &spanish),
        ("s/a.html", &page(number)),
        ("s/a.txt", number),
    ]);
    let left = |flags: &str| {
        site.run(&format!("build s --out o --veil-contacts {flags}"));
        ["index.html", "a.html", "a.txt"]
            .map(|file| site.read(&format!("o/{file}")).contains(number))
    };
    assert_eq!([left(""), left("--veil-region es")], [[false, true, false], [false; 3]]);
    assert_says(&site.fail("build s --veil-contacts --veil-region Spain"), &["such as ES"]);
}

#[test]
fn no_filler_completes_an_address_on_the_page() {
    let addresses = ["com", "net", "org", "invalid"].map(|top| format!("q@example.{top}"));
    let site = Folder::with(&[("s/index.html", &page(&addresses[..3].join(" ")))]);
    site.write("s/other.html", page(&addresses[3]));
    for seed in 0..5 {
        site.succeed(&format!("build s --veil-contacts --veil-mode spans --seed {seed}"));
        let read = |name: &str| without_tags(&site.read(name));
        assert!(addresses[..3].iter().all(|address| !read("s/index.html").contains(address)));
        assert!(!read("s/other.html").contains(&addresses[3]));
    }
}

#[test]
fn the_setting_works_as_the_flag_does_and_reaches_the_script() {
    let site = Folder::with(&[("s/index.html", &page(ADDRESS))]);
    site.succeed("build s --out flag --seed 1 --veil-contacts");
    assert_says(&site.run("build s --veil-mode spans").errors, &["--veil or --veil-contacts"]);
    site.write("hedgerow.toml", "veil.contacts = true");
    site.succeed("build s --out file --seed 1");
    let files = site.files("file");
    assert_eq!(files, site.files("flag"));
    let scripts: Vec<_> = files.into_values().flatten().collect();
    assert!(String::from_utf8_lossy(&scripts).contains(r#""veil":{"contacts":true}"#));

    site.write("hedgerow.toml", "veil.contacts = false");
    site.succeed("build s");
    assert_says(&site.read("s/index.html"), &[ADDRESS]);
}
