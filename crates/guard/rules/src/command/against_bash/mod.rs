//! Holds the walker's quoting, expansion and splitting of words to those of Bash itself.
//!
//! The walker may say that it cannot know a word. Where it claims to know one, the rules judge
//! that claim in place of what will run, so it must be just what Bash makes of the word.
//!
//! Bash gets nothing but assignments and `printf`, with no environment and no globbing.

mod generate;

use std::collections::HashMap;
use std::process::Command;

use self::generate::{Case, Generator};
use super::text::{TILDE, Text};
use super::walker::Shell;
use crate::check::Check;
use crate::setup::Setup;
use crate::shell::{self, Body};
use crate::{Policy, Scope};

const SEED: u64 = 14;
const CASES: usize = 10_000;
const HOME: &str = "/home/tester";

/// Each case's fields, by its index. A word that Bash refuses has none.
fn fields_in_bash(cases: &[Case]) -> HashMap<usize, Vec<Vec<u8>>> {
    let mut script = format!("HOME={HOME}; PATH=/nonexistent\n");
    for (index, Case { assignments, word }) in cases.iter().enumerate() {
        // No word holds an `@`, so this field shows where a case starts.
        script += &format!("IFS=$' \\t\\n'; {assignments}; printf '%s\\0' @{index} {word}\n");
    }
    assert!(!script.contains(['(', '`']), "a word could run a command");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("words.sh"), script).unwrap();
    let mut bash = Command::new("/bin/bash");
    bash.args(["--norc", "-f", "words.sh"]).env_clear().current_dir(&folder);
    let output = bash.output().expect("Bash is installed");

    let mut printed = HashMap::<_, Vec<_>>::new();
    let mut index = 0;
    let fields = output.stdout.strip_suffix(b"\0").expect("Bash printed something");
    for field in fields.split(|byte| *byte == 0) {
        if let Some(number) = field.strip_prefix(b"@") {
            index = str::from_utf8(number).unwrap().parse().unwrap();
            printed.insert(index, Vec::new());
        } else {
            printed.entry(index).or_default().push(field.to_vec());
        }
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(errors.lines().all(|line| !line.contains("syntax error")), "{errors}");
    assert!(!errors.contains("No such file"), "a word did not stay in its command: {errors}");
    printed
}

/// `None` where the walker says that it cannot know.
fn fields_in_walker(setup: &Setup, case: &Case) -> Option<Vec<Text>> {
    let scope = Scope::default();
    let mut check = Check::new(setup, &scope, None);
    let mut walker = Shell::new(&mut check, &setup.workspace);
    let (list, None) = shell::parse(&format!("{}; printf {}\n", case.assignments, case.word), 0)
    else {
        return None;
    };
    let (printf, assignments) = list.split_last().unwrap();
    for chain in assignments {
        walker.command(&chain.pipelines[0][0], &Text::default());
    }
    let Body::Simple(words) = &printf.pipelines[0][0].body else { panic!("{}", case.word) };
    let fields = walker.all_fields(&words[1..]);
    (!check.is_denied && fields.iter().all(Text::is_sure)).then_some(fields)
}

/// A tilde that the shell expands stays in its field, so that a reason quotes what the agent wrote.
/// The field is marked, and the rules for files expand it.
fn agrees(ours: &Text, theirs: &[u8]) -> bool {
    let with_tildes = |text: &str| text.replace(HOME, "~");
    str::from_utf8(theirs).is_ok_and(|theirs| {
        ours.text == theirs || ours.has(TILDE) && with_tildes(&ours.text) == with_tildes(theirs)
    })
}

#[test]
fn every_word_that_the_walker_claims_to_know_is_what_bash_makes_of_it() {
    let mut generator = Generator::new(SEED);
    let cases: Vec<_> = (0..CASES).map(|_| generator.case()).collect();
    let printed = fields_in_bash(&cases);
    let setup = Setup::new("/home/tester/work", HOME, Policy::default());
    let mut compared = 0;
    let mut wrong = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let (Some(ours), Some(theirs)) = (fields_in_walker(&setup, case), printed.get(&index))
        else {
            continue;
        };
        compared += 1;
        if ours.len() != theirs.len() || !ours.iter().zip(theirs).all(|(a, b)| agrees(a, b)) {
            let ours: Vec<_> = ours.iter().map(|field| &field.text).collect();
            let theirs: Vec<_> =
                theirs.iter().map(|field| String::from_utf8_lossy(field)).collect();
            let Case { assignments, word } = case;
            wrong.push(format!("{word:?} after {assignments:?}: {ours:?}, but Bash {theirs:?}"));
        }
    }
    println!("compared {compared} of {CASES} words; Bash printed {}", printed.len());
    // The shortest are the easiest to learn from.
    wrong.sort_by_key(String::len);
    let shown = wrong[..wrong.len().min(30)].join("\n");
    assert!(wrong.is_empty(), "{} of {compared} words differ:\n{shown}", wrong.len());
    assert!(compared > CASES * 2 / 3, "only {compared} of {CASES} words were compared");
}
