//! The "combined" format of nginx and Apache, with or without a host before it and fields after it:
//!
//! ```text
//! 192.0.2.1 - ada [10/Oct/2026:13:55:36 -0700] "GET /a HTTP/1.1" 200 2326 "referrer" "user agent"
//! ```

use std::borrow::Cow;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use memchr::{memchr2, memmem};

use crate::entry::{Entry, Problem, address, path_and_query};

const UNKNOWN: Problem = "is not in the combined format of nginx and Apache, nor in Caddy's";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TIME_BYTES: usize = "10/Oct/2026:13:55:36 -0700".len();

pub fn parse(line: &[u8]) -> Result<Entry<'_>, Problem> {
    // A client chooses the user's name, but a quote in it is escaped, so it cannot hold this.
    let time_end = memmem::find(line, b"] \"").ok_or(UNKNOWN)?;
    let (front, stamp) = line[..time_end].split_last_chunk::<TIME_BYTES>().ok_or(UNKNOWN)?;
    let time = time(stamp).ok_or("has a time that cannot be read")?;
    let (request, rest) = quoted(&line[time_end..]).ok_or(UNKNOWN)?;
    let status = rest.trim_ascii_start().get(..3).and_then(number).ok_or(UNKNOWN)?;
    let (agent, _) = quoted(rest).and_then(|(_referrer, rest)| quoted(rest)).ok_or(
        "has no user agent. It is cut short, or the server logs in the common format, not combined",
    )?;
    let mut leading = front.split(|byte| *byte == b' ').take(2);
    let target = request.split(|byte| *byte == b' ').nth(1).unwrap_or_default();
    Ok(Entry {
        address: leading.find_map(|field| address(str::from_utf8(field).ok()?)),
        time,
        target: match unescaped(target) {
            Cow::Borrowed(plain) => path_and_query(plain).into(),
            Cow::Owned(changed) => path_and_query(&changed).to_owned().into(),
        },
        status,
        agent: agent.into(),
        signer: None,
    })
}

/// The next field in quotes, and what follows it. Apache escapes a quote with a backslash.
fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = &text[memchr::memchr(b'"', text)? + 1..];
    let mut end = 0;
    loop {
        end += memchr2(b'"', b'\\', text.get(end..)?)?;
        if text[end] == b'"' {
            return Some((&text[..end], &text[end + 1..]));
        }
        end += 2;
    }
}

/// Both servers write a byte outside ASCII as `\xHH`, which in a URL is `%HH`.
fn unescaped(target: &[u8]) -> Cow<'_, str> {
    let target = String::from_utf8_lossy(target);
    if target.contains('\\') { target.replace("\\x", "%").into() } else { target }
}

fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// In Unix milliseconds.
pub fn time(stamp: &[u8; TIME_BYTES]) -> Option<i64> {
    let month =
        MONTHS.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(&stamp[3..6]))?;
    let pair = |at: usize| number::<i8>(&stamp[at..at + 2]);
    let (year, month) = (number(&stamp[7..11])?, month as i8 + 1);
    let local = DateTime::new(year, month, pair(0)?, pair(12)?, pair(15)?, pair(18)?, 0).ok()?;
    let zone: i32 = number(&stamp[21..])?;
    let offset = Offset::from_seconds(zone / 100 * 3600 + zone % 100 * 60).ok()?;
    Some(offset.to_timestamp(local).ok()?.as_millisecond())
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]
    #[test]
    fn no_field_can_pass_for_another_and_no_cut_panics(
        fields in proptest::array::uniform3(r#"(a| |\[|\]|"|\\|GPTBot|200){0,8}"#),
        host in "(www[.]example[.]com:443 )?",
        more in r#"( "198.51.100.1" 0.2)?"#,
        second in 0..4_000_000_000i64,
        quarters in -48..56i32,
    ) {
        let [user, referrer, agent] =
            fields.map(|field| field.replace('\\', r"\\").replace('"', "\\\""));
        let zone = Offset::from_seconds(quarters * 900).unwrap().to_time_zone();
        let stamp = jiff::Timestamp::from_second(second).unwrap().to_zoned(zone);
        let stamp = stamp.strftime("%d/%b/%Y:%H:%M:%S %z");
        let line = format!(
            "{host}2001:db8::1 - {user} [{stamp}] \"GET /a?b HTTP/2.0\" 403 - \
             \"{referrer}\" \"{agent}\"{more}"
        );
        let expected = Entry {
            address: "2001:db8::1".parse().ok(),
            time: second * 1000,
            target: "/a?b".into(),
            status: 403,
            agent: agent.as_bytes().into(),
            signer: None,
        };
        proptest::prop_assert_eq!(parse(line.as_bytes()), Ok(expected));
        for end in 0..line.len() - more.len() {
            proptest::prop_assert!(parse(&line.as_bytes()[..end]).is_err());
        }
    }
}
