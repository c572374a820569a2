//! `hedgerow init` on folders. `tests/site/init.test.mjs` has running sites.

use std::process::Command;

use crate::{Folder, assert_says};

const PAGE: &str = "<!doctype html><html lang=en><h1>Staff</h1><p>Write to ada@larkspur.example.";

/// Runs the last line of what `init` printed, in a shell.
#[track_caller]
fn follow(folder: &Folder, advice: &str) {
    let line = advice.lines().last().unwrap();
    let ran = Command::new("sh")
        .args(["-c", &format!("hedgerow() {{ \"$0\" \"$@\"; }}; {line}")])
        .arg(env!("CARGO_BIN_EXE_hedgerow"))
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(ran.status.success(), "{line}: {}", String::from_utf8_lossy(&ran.stderr));
}

#[track_caller]
fn assert_protected(page: &str) {
    assert_says(page, &["data-nosnippet", "(withheld - "]);
    assert!(!page.contains("ada@larkspur.example"), "{page}");
}

#[test]
fn the_next_command_protects_the_built_pages() {
    let vite = ("package.json", "\u{feff}{\"devDependencies\": {\"vite\": \"8\"}}\r\n");
    let eleventy = ("package.json", r#"{"devDependencies": {"@11ty/eleventy": "3"}}"#);
    for (command, dir, others) in [
        ("init dist", "dist/", &[][..]),
        ("init dist/", "dist/", &[]),
        ("init", "", &[]),
        ("init", "public_html/", &[]),
        ("init", "public/", &[("hugo.toml", ""), ("layouts/index.html", "{{ .Title }}")]),
        ("init", "dist/", &[vite, ("index.html", "<div id=app>"), ("public/a.html", "a")]),
        ("init", "dist/", &[eleventy]),
        ("init", "public/", &[eleventy]),
        ("init", "out/", &[("package.json", r#"{"dependencies": {"next": "16"}}"#)]),
        ("init", "dist/", &[("package.json", r#"{"devDependencies": {"express": "5"}}"#)]),
        ("init", "dist/", &[("package.json", r#"{"dependencies": null}"#), ("coverage.html", "")]),
        ("init", "dist/app/browser/", &[("angular.json", "{}")]),
        ("init", "docs/", &[("secret.key", ""), (".env", "")]),
        ("init blog", "blog/_site/", &[("blog/_config.yml", ""), ("blog/index.html", "---")]),
    ] {
        let (folder, page) = (Folder::with(others), format!("{dir}index.html"));
        folder.write(&page, PAGE);
        let advice = folder.succeed(command).output;
        assert_says(&advice, &["1 email address", "A build fits", "\n    hedgerow build\n"]);
        follow(&folder, &advice);
        assert_protected(&folder.read("protected/index.html"));
        assert_eq!(folder.read(&page), PAGE);
        assert!(!folder.path("protected/hedgerow.toml").exists());
    }
}

#[test]
fn a_server_gets_settings_that_the_proxy_takes() {
    let package = |name: &str| format!(r#"{{"dependencies": {{"{name}": "1", "vite": "8"}}}}"#);
    for (file, content, says) in [
        ("wp-config.php", "".into(), ["WordPress", "The proxy fits", "localhost:80,"]),
        ("app.py", "".into(), ["Python", "The proxy fits", "localhost:5000"]),
        ("public/index.php", "".into(), ["PHP", "The proxy fits", "localhost:8000"]),
        ("manage.py", "".into(), ["Django", "The proxy fits", "localhost:8000"]),
        ("package.json", package("next"), ["Next.js", "The proxy fits", "localhost:3000"]),
        ("package.json", package("hono"), ["Hono", "The middleware fits", "hedgerow/server"]),
    ] {
        let folder = Folder::with(&[(&format!("a/{file}"), &content), ("a/public/404.html", PAGE)]);
        let advice = folder.succeed("init a").output;
        assert_says(&advice, &says);
        follow(&folder, &format!("{} --check", advice.trim_end()));
    }
}

#[test]
fn each_setting_that_is_commented_out_is_valid() {
    let setting = regex::Regex::new(r"(?m)^# (\w+ = )").unwrap();
    for (file, check) in [("index.html", "build --dry-run"), ("manage.py", "proxy --check")] {
        let folder = Folder::with(&[(file, PAGE)]);
        folder.succeed("init");
        let text = folder.read("hedgerow.toml");
        let all = setting.replace_all(&text, "$1");
        assert_ne!(all, text);
        folder.write("hedgerow.toml", &*all);
        folder.succeed(check);
    }
}

#[test]
fn nothing_is_written_where_a_web_server_would_publish_it() {
    let folder = Folder::with(&[("html/index.php", ""), ("html/content/a.css", "")]);
    for (command, within) in [("init", "html"), ("init ..", "html/content")] {
        let ran = folder.command(command).current_dir(folder.path(within)).output().unwrap();
        assert_says(&String::from_utf8(ran.stdout).unwrap(), &["publishes", "--db ~/hedgerow.db"]);
    }
    assert_eq!(folder.files("").len(), 2);
    folder.succeed("init html");
    assert_says(&folder.read("hedgerow.toml"), &["upstream = \"http://localhost:80\""]);
}

#[test]
fn it_overwrites_nothing() {
    let folder = Folder::with(&[
        ("dist/index.html", PAGE),
        ("hedgerow.toml", "purposes = ['probing']"),
        ("protected/index.html", "Mine"),
    ]);
    let before = folder.files("");
    let advice = folder.succeed("init").output;
    assert_says(&advice, &["left as it is", "build dist --out protected-2 --veil-contacts"]);
    assert_eq!(folder.files(""), before);
    follow(&folder, &advice);
    assert_protected(&folder.read("protected-2/index.html"));
    assert_eq!(folder.read("protected/index.html"), "Mine");
    assert_says(&folder.succeed("init").output, &["--out protected-3"]);
}

#[test]
fn a_name_stays_text_in_the_settings_and_in_the_command() {
    let name = r#"my "site's" $(touch hacked) \n é"#;
    let folder = Folder::with(&[(&format!("{name}/index.html"), PAGE)]);
    // The second time, the command has the name.
    for _ in 0..2 {
        let ran = folder.command("init").arg(name).output().unwrap();
        follow(&folder, &String::from_utf8(ran.stdout).unwrap());
        assert_protected(&folder.read("protected/index.html"));
        std::fs::remove_dir_all(folder.path("protected")).unwrap();
    }
    assert!(!folder.path("hacked").exists());
}

#[test]
fn a_project_that_is_not_built_is_told_so() {
    let folder = Folder::with(&[("mkdocs.yml", "")]);
    assert_says(&folder.succeed("init").output, &["MkDocs", "`site` has no pages yet"]);
    folder.write("site/index.html", PAGE);
    folder.succeed("build");
    assert_protected(&folder.read("protected/index.html"));
}

#[test]
fn what_is_no_site_gets_an_error_and_no_file() {
    let folder = Folder::with(&[
        ("notes/a.txt", ""),
        ("library/package.json", "{}"),
        ("library/coverage/index.html", PAGE),
        ("broken/package.json", "{"),
        ("app/templates/index.html", PAGE),
        ("mixed/index.html", PAGE),
        ("mixed/.env.local", "KEY=1"),
    ]);
    for (site, says) in [
        ("notes", "found no site"),
        ("library", "found no site"),
        ("app", "found no site"),
        ("mixed", "would copy mixed/.env.local for publishing"),
        ("notes/a.txt", "is not a folder"),
        ("example.com", "with http:// or https://"),
        ("ftp://127.0.0.1/", "must start with http://"),
        ("broken", "broken/package.json: "),
    ] {
        assert_says(&folder.fail(&format!("init {site}")), &[says]);
    }
    assert!(!folder.path("hedgerow.toml").exists());
}
