//! Data with its contacts withheld.

use hedgerow_contacts::{Edits, Finder, Format, Spelling, data};
use hedgerow_core::veil::{WITHHELD, WITHHELD_IN_URL};
use serde_json::{Value, json};

fn withheld(source: &str, format: Format) -> String {
    let mut edits = Edits::default();
    for swap in data::swaps(source, format, Finder::default()) {
        edits.replace(swap.span, swap.stand_in);
    }
    edits.apply(source)
}

#[test]
fn each_format_loses_its_contacts_and_nothing_else() {
    use Format::*;
    for (format, source, expected) in [
        (Json, r#"{"a": "Ask\nada\u0040x.test.", "n": 1.0}"#, r#"{"a": "Ask\n~.", "n": 1.0}"#),
        (Json, r#"["<a href=\"mailto:ada\u0026#64;x.test\">"]"#, r#"["<a href=\"mailto:^\">"]"#),
        (
            Json,
            r#"{"workPhone": ["2015550123"], "tel": 2015550123}"#,
            r#"{"workPhone": ["~"], "tel": "~"}"#,
        ),
        (
            Json,
            r#"{"phones":["4155550134"],"phone":{"work":"4155550135"},"n":"4155550136"}"#,
            r#"{"phones":["~"],"phone":{"work":"~"},"n":"4155550136"}"#,
        ),
        (Json, r#"{"amount": "+12500000", "lat": "+37.7749295", "orderNo": "100-200-3000"}"#, "="),
        (
            Cards,
            "ATTENDEE;CN=\"A: a\";EMAIL=a@x.test:mailto:a@x.test",
            "ATTENDEE;CN=\"A: a\";EMAIL=~:mailto:^",
        ),
        (
            Cards,
            "NOTE;ENCODING=QUOTED-PRINTABLE:M=0D=0Acy@x=\r\n.test\r\nN:a",
            "NOTE;ENCODING=QUOTED-PRINTABLE:M=0D=0A~\r\nN:a",
        ),
        (
            Table,
            "sep=;\nStaff\n\nOrder;Phone 1 - Value\n100-200-3000;4155550132",
            "sep=;\nStaff\n\nOrder;Phone 1 - Value\n100-200-3000;~",
        ),
        (Table, "A,B\rName,Phone\rAda,4155550132", "A,B\rName,Phone\rAda,~"),
        (Table, "名前,電話番号\nA,0312345678", "名前,電話番号\nA,~"),
        (
            Text,
            "_b_c@x.test_\n| A | Phone |\n|-|-|\n| a | 4155550138 |",
            "_~_\n| A | Phone |\n|-|-|\n| a | ~ |",
        ),
        (Text, "phone = 4155550132\n", "phone = \"~\"\n"),
        (Json, r#"{"id": "2015550123", "mobile": 2015550123}"#, "="),
        (Json, r#"{"a@x.test": 1, "b@x.test": 2}"#, r#"{"~ 1": 1, "~ 2": 2}"#),
        (
            Xml,
            "<a><email>a@x.test</email><b>a&amp;#64;x.test</b></a>",
            "<a><!-- email: ~ --><b>~</b></a>",
        ),
        (
            Xml,
            "<a><phone>2015550123</phone><guid>1@x.test</guid></a>",
            "<a><phone>~</phone><guid>1@x.test</guid></a>",
        ),
        (Xml, "<svg><path d='M 012 345 678'/></svg>", "="),
        (
            Cards,
            "UID:1@x.test\r\nNOTE:Ask\\nad\r\n a@x.test\r\n",
            "UID:1@x.test\r\nNOTE:Ask\\n~\r\n",
        ),
        (
            Cards,
            "item1.TEL;TYPE=work:2015550123\nTEL;VALUE=uri:tel:+1-201-555-0123",
            "item1.TEL;TYPE=work:~\nTEL;VALUE=uri:tel:^",
        ),
        (
            Table,
            "\r\nid;Phone;mail\r\n2015550123;\"2015550123\";a@x.test",
            "\r\nid;Phone;mail\r\n2015550123;\"~\";~",
        ),
        (Text, "[Ada](mailto:a%40x.test?cc=b@x.test), <a\\_b@x.test>", "[Ada](mailto:^?cc=^), <~>"),
        (
            Script,
            "f('a@x.test', 'tel:+12015550123', n+12015550123)",
            "f('~', 'tel:^', n+12015550123)",
        ),
        (Script, "m='01 02 03 04 05 06 07 08'.split(' '),w='x#e@-vfgfy.eO~'", "="),
        (Script, "/*! by a@x.test */ f({phone:2015550123})", "="),
        (
            Lines,
            "data: {\"phone\": \"2015550123\"}\n\ndata: a@x.test\n",
            "data: {\"phone\": \"~\"}\n\ndata: ~\n",
        ),
    ] {
        let expected = if expected == "=" { source } else { expected };
        let short = withheld(source, format).replace(WITHHELD, "~").replace(WITHHELD_IN_URL, "^");
        assert_eq!(short, expected);
    }
}

fn made_up(rng: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 24] = [
        "ada@x.test",
        "&#64;",
        "&amp;",
        "&",
        "%40",
        "%",
        "\\",
        "\"",
        "\n",
        " ",
        ",",
        "é",
        "😀",
        "tel:",
        "+44 20 7946 0123",
        "0",
        "b",
        "x.test",
        "<",
        ">",
        "\\u0040",
        ":",
        "\r\n ",
        "&#6",
    ];
    (0..rng.usize(..10)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

#[test]
fn json_stays_valid_and_keeps_its_shape() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let [key, text] = [(); 2].map(|()| made_up(&mut rng));
        let source = json!([{ key: [text, 12_345_678] }]).to_string();
        let after = withheld(&source, Format::Json);
        let value: Value = serde_json::from_str(&after).unwrap_or_else(|_| panic!("{source}"));
        assert_eq!(value[0].as_object().unwrap().values().next().unwrap()[1], 12_345_678);
        assert!(!after.contains(" ada@x.test "), "{source}");
    }
}

#[test]
fn no_text_makes_any_format_panic_and_references_read_as_in_a_browser() {
    use Format::*;
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let source = made_up(&mut rng);
        assert_eq!(Spelling::of(&source).text(), htmlize::unescape(&source));
        for format in [Json, Xml, Cards, Table, Script, Text, Lines] {
            let swaps = data::swaps(&source, format, Finder::default());
            assert!(swaps.windows(2).all(|it| it[0].span.end <= it[1].span.start), "{source:?}");
            assert!(swaps.iter().all(|swap| source.get(swap.span.clone()).is_some()));
        }
    }
}
