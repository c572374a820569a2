//! The "combined" format of nginx and Apache, with any fields ahead of it, and any more or fewer in
//! quotes after the status:
//!
//! ```text
//! 192.0.2.1 - ada [10/Oct/2026:13:55:36 -0700] "GET /a HTTP/1.1" 200 2326 "referrer" "user agent"
//! ```

use memchr::{memchr, memchr2, memmem};

use super::columns::Columns;
use super::time::{self, COMMON_BYTES, number};
use crate::entry::{Entry, NO_TIME, Problem, address, is_blank, target};

const UNKNOWN: Problem = "is in no format that is known. Give the server's with --format";
const NO_AGENT: Problem = "has no user agent in quotes. It is cut short, or the server logs in the \
                           common format, or in one to give with --format";

pub fn parse<'a>(line: &'a [u8], columns: &mut Columns) -> Result<Entry<'a>, Problem> {
    // A client chooses the user's name, but a quote in it is escaped, so it cannot hold this.
    let time_end = memmem::find(line, b"] \"").ok_or(UNKNOWN)?;
    let (front, stamp) = line[..time_end].split_last_chunk::<COMMON_BYTES>().ok_or(UNKNOWN)?;
    let (request, mut rest) = quoted(&line[time_end..]).ok_or(UNKNOWN)?;
    let status = rest.trim_ascii_start().split(|byte| *byte == b' ').next();
    let status = status.filter(|digits| digits.len() == 3).and_then(number).ok_or(UNKNOWN)?;
    let time = time::common(stamp).ok_or(NO_TIME)?;
    let mut fields = Vec::with_capacity(4);
    while let Some((field, after)) = quoted(rest) {
        fields.push((field, after.len()));
        rest = after;
    }
    let (agent, tail) = match (columns.agent_among(&fields), fields.last()) {
        (Some(at), _) => fields[at],
        (None, Some(&(last, tail)))
            if memchr(b'"', rest).is_none() && (fields.len() > 1 || is_blank(last)) =>
        {
            (&b""[..], tail)
        }
        _ => return Err(NO_AGENT),
    };
    Ok(Entry {
        address: client(front),
        time,
        target: target(request.split(|byte| *byte == b' ').nth(1).unwrap_or_default()),
        status,
        agent: agent.into(),
        signer: None,
        tail,
    })
}

/// The address ahead of the first dash, since a host that comes before it may be an address too.
fn client(front: &[u8]) -> Option<std::net::IpAddr> {
    let words = front.split(|byte| *byte == b' ').take_while(|word| *word != b"-");
    words.filter_map(|word| address(str::from_utf8(word).ok()?)).last()
}

/// The next field in quotes, and what follows it. Apache escapes a quote with a backslash.
fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = &text[memchr(b'"', text)? + 1..];
    let mut end = 0;
    loop {
        end += memchr2(b'"', b'\\', text.get(end..)?)?;
        if text[end] == b'"' {
            return Some((&text[..end], &text[end + 1..]));
        }
        end += 2;
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]
    #[test]
    fn no_field_can_pass_for_another_and_no_cut_panics(
        user in r#"(a| |\[|\]|"|\\|GPTBot|200){0,8}"#,
        referrer in r#"-|https://(a|/1|\(|"|\\|GPTBot){0,8}"#,
        agent in r#"(Ada|Ada/1|Ada 1.0 \(x\))(a| a|\[|\]|"|\\|GPTBot|200){0,8}"#,
        host in "(www[.]example[.]com:443 |192[.]0[.]2[.]9:80 )?",
        before in r#"( "mill[.]example"| "10[.]0[.]0[.]2, ::1"| 0[.]2| "HTTP/2[.]0"){0,2}"#,
        more in r#"( "198[.]51[.]100[.]1"| 0[.]2| "-"| "text/html"){0,2}"#,
        second in 0..4_000_000_000i64,
        quarters in -48..56i32,
    ) {
        let [user, referrer, agent] =
            [user, referrer, agent].map(|field| field.replace('\\', r"\\").replace('"', "\\\""));
        let zone = jiff::tz::Offset::from_seconds(quarters * 900).unwrap().to_time_zone();
        let stamp = jiff::Timestamp::from_second(second).unwrap().to_zoned(zone);
        let stamp = stamp.strftime("%d/%b/%Y:%H:%M:%S %z");
        let line = format!(
            "{host}2001:db8::1 - {user} [{stamp}] \"GET /a?b HTTP/2.0\" 403 -{before} \
             \"{referrer}\" \"{agent}\"{more}"
        );
        let expected = Entry {
            address: "2001:db8::1".parse().ok(),
            time: second * 1000,
            target: "/a?b".into(),
            status: 403,
            agent: agent.as_bytes().into(),
            signer: None,
            tail: more.len(),
        };
        proptest::prop_assert_eq!(parse(line.as_bytes(), &mut Columns::default()), Ok(expected));
        for end in 0..line.len() - more.len() {
            let cut = parse(&line.as_bytes()[..end], &mut Columns::default());
            proptest::prop_assert!(!cut.is_ok_and(|entry| !entry.agent.is_empty()));
        }
    }
}
