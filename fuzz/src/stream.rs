//! The gateway's reassembly of a streamed reply. The gateway is a program, so its file is compiled in here.

#[path = "../../crates/gateway/src/completion/stream.rs"]
mod assembly;

use assembly::Assembly;
use serde_json::json;

/// One chunk a line. No call goes out with the text, and what the agent is sent holds the calls that were checked.
pub fn stream(input: &[u8]) {
    let mut assembly = Assembly::default();
    for line in String::from_utf8_lossy(input).lines() {
        let Ok(chunk) = assembly.push(line) else { return };
        if let Some(chunk) = chunk {
            let delta = &chunk["choices"][0]["delta"];
            assert!(delta["tool_calls"].is_null() && delta["function_call"].is_null());
        }
    }
    let Ok(completion) = assembly.finish() else { return };
    let calls = &completion["choices"][0]["message"]["tool_calls"];
    let mut again = Assembly::default();
    for chunk in Assembly::ending(&completion, json!({"tool_calls": calls}), true) {
        assert!(again.push(&chunk.to_string()).is_ok());
    }
    let Ok(again) = again.finish() else { panic!("the ending is not a whole stream") };
    let functions = |calls: &serde_json::Value| {
        Vec::from_iter(calls.as_array().into_iter().flatten().map(|it| it["function"].clone()))
    };
    assert_eq!(functions(&again["choices"][0]["message"]["tool_calls"]), functions(calls));
}
