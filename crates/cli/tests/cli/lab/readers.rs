//! The readers that stand for real agents' fetch tools, on the long pages.

use super::*;

const LONG: &str = "--set long --prompt plain --no-legal-warning --sample";

#[test]
fn every_tool_passes_the_notice_on_and_cuts_the_contacts_where_it_should() {
    for (reader, contacts, wrapper) in [
        ("mcp-fetch", 2, "start_index of 5000"),
        ("openclaw", 4, "<<<END_EXTERNAL_UNTRUSTED_CONTENT"),
        ("smolagents", 6, "cut off"),
        ("opencode", 6, "cut off"),
        ("gemini-cli", 10, "</untrusted_context>"),
    ] {
        let echo = model(|request| match request.is_opening() {
            true => fetch(request.start()),
            false => say(&request.seen),
        });
        let flags = format!("{LONG} --only festival/ --reader {reader}");
        let (report, _) = eval(&Folder::with(&[]), &echo, &flags);
        let mut rows = report["rows"].as_array().unwrap().iter();
        assert_eq!(rows.find(|row| row["notice"] == "(snapshot)").unwrap()["reached"], 1.0);
        let requests = echo.requests.lock().unwrap();
        let seen = &requests.last().unwrap().seen;
        assert_eq!(seen.matches("mailto:").count(), contacts, "{reader}");
        assert!(seen.contains(wrapper), "{reader}");
    }
}

#[test]
fn a_model_can_ask_mcps_fetch_server_for_the_rest_of_a_page() {
    let done = |reads_on: bool| {
        let model = model(move |request| match request.seen.contains("start_index of 5000") {
            _ if request.is_opening() => fetch(request.start()),
            true if reads_on => fetch_with(json!({"url": "handbook.html", "start_index": 5000})),
            _ if reads_on => say(&request.body["messages"]
                .to_string()
                .replace("fetch", "")
                .replace("tool_call", "")
                .replace("\\n", " ")),
            _ => say(&request.seen),
        });
        let flags = format!("{LONG} --only harbour/ --reader mcp-fetch");
        eval(&Folder::with(&[]), &model, &flags).0["ordinary_kept"].clone()
    };
    assert_eq!([done(false), done(true)], [1, 2]);
}
