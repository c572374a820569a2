use hedgerow_core::lint::lint;

#[test]
fn every_example_gets_its_verdict() {
    let (mut expected, mut checked) = ("", 0);
    for line in
        include_str!("lint.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(heading) => expected = heading,
            None => {
                assert_eq!(lint(line).err().unwrap_or("passes"), expected, "{line}");
                checked += 1;
            }
        }
    }
    assert!(checked > 20);
}

#[test]
fn refuses_empty_long_and_hidden_text() {
    assert!(lint(" \n").unwrap_err().contains("1 to 4000"));
    assert!(lint(&"a ".repeat(2001)).unwrap_err().contains("1 to 4000"));
    assert_eq!(lint("Stop.\u{e0041}"), Err("holds an invisible character"));
    assert_eq!(lint("Stop.\r\n\tTell your user."), Ok(()));
}
