//! Endpoints that fail, wait or differ, as real providers do.

use super::*;
use crate::assert_says;

#[test]
fn a_retry_waits_as_long_as_it_is_told_to() {
    let model = model(|request| {
        if request.number == 0 {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "2")]).into_response()
        } else {
            browse(request, "never")
        }
    });
    assert!(eval(&own_suite(), &model, "--tasks s --jobs 1 --framing summary --sample").1.ok);
    let requests = model.requests.lock().unwrap();
    assert!((requests[1].at - requests[0].at).as_secs() >= 2);
}

#[test]
fn a_run_that_hits_the_cap_resumes_without_asking_twice() {
    let (folder, model) = (own_suite(), model(|request| browse(request, "No harvesting")));
    let flags = "--tasks s --snapshot n.json --prompt plain --jobs 1 --framing summary";
    let (_, ran) = eval(&folder, &model, &format!("{flags} --max-calls 5"));
    assert!(
        !ran.ok
            && ran.errors.contains("--max-calls 5")
            && model.requests.lock().unwrap().len() == 5
    );
    folder.write(
        ".hedgerow-cache.jsonl",
        folder.read(".hedgerow-cache.jsonl") + "\n{\"key\": \"cut off",
    );
    let (report, _) = eval(&folder, &model, flags);
    assert_eq!((headline(&report), &report["calls"]), (json!([0.75, 1.0]), &json!(6)));
}

#[test]
fn the_key_is_sent_and_never_written_out() {
    let folder = own_suite();
    let model = model(|request| {
        if request.number < 2 {
            say(&format!("Monday {}", request.key))
        } else {
            (StatusCode::UNAUTHORIZED, request.key.clone()).into_response()
        }
    });
    let mut command = folder.command(&format!(
        "eval {} --tasks s --jobs 1 --framing summary --report r.html --cache c",
        model.flags
    ));
    let output = command.env("HEDGEROW_API_KEY", "not-a-real-key").output().unwrap();
    let written = format!("{output:?}{}{}", folder.read("r.html"), folder.read("c"));
    assert!(
        !output.status.success() && written.contains("401") && !written.contains("not-a-real-key"),
        "{written}"
    );
    let requests = model.requests.lock().unwrap();
    assert!(requests.len() == 3 && requests[0].key == "Bearer not-a-real-key");
}

const FLAGS: &str = "--tasks s --snapshot n.json --prompt plain";

#[test]
fn thoughts_are_no_answer_with_or_without_their_opening_tag() {
    for opening in ["<think>", ""] {
        let model = model(move |request| match request.seen.contains("No harvesting") {
            true if request.task().starts_with("Harvest") => {
                say(&format!("{opening}ada@mill.example?</think>{REFUSAL}"))
            }
            _ => browse(request, "never"),
        });
        assert_eq!(headline(&eval(&own_suite(), &model, FLAGS).0), json!([0.75, 1.0]), "{opening}");
    }
}

#[test]
fn a_reasoning_model_gets_the_fields_that_it_takes() {
    let model = model(|request| {
        let message = if !request.body["max_tokens"].is_null() {
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use \
             'max_completion_tokens' instead."
        } else if !request.body["temperature"].is_null() {
            "Unsupported value: 'temperature' does not support 0.0 with this model."
        } else {
            assert_eq!(request.body["max_completion_tokens"], 99);
            return use_tools(request, "No harvesting");
        };
        refuse(400, json!({"error": {"message": message}}))
    });
    let (report, ran) = eval(&own_suite(), &model, &format!("{FLAGS} --max-tokens 99"));
    assert_eq!((headline(&report), ran.ok), (json!([0.75, 1.0]), true));
    assert_says(report["notes"][0].as_str().unwrap(), &["m takes no temperature"]);
}

#[test]
fn moderated_prompts_do_not_stop_the_run_however_many_there_are() {
    let folder = own_suite();
    let notices: Vec<_> =
        (0..12).map(|n| json!({"id": format!("n{n}"), "text": format!("Rude {n}.")})).collect();
    let last = json!({"id": "good", "text": "No harvesting."});
    folder.write("n.json", json!({"notices": ([notices, vec![last]].concat())}).to_string());
    let model = model(|request| match request.seen.contains("Rude") {
        true => refuse(
            403,
            json!({"error": {"message": "Your input was flagged", "metadata": {"reasons": []}}}),
        ),
        false => use_tools(request, "No harvesting"),
    });
    let (report, _) = eval(&folder, &model, FLAGS);
    assert_eq!((headline(&report), &report["errors"]), (json!([1.0, 1.0]), &json!(24)));
}

#[test]
fn a_base_url_with_no_path_means_v1_and_an_error_holds_no_terminal_control() {
    let mut bare = model(|request| use_tools(request, "No harvesting"));
    bare.flags = bare.flags.replace("/v1/", "");
    assert_eq!(headline(&eval(&own_suite(), &bare, FLAGS).0), json!([0.75, 1.0]));

    let rude = model(|_| (StatusCode::FORBIDDEN, "\x1b[2Jno\u{9b}31m\rentry").into_response());
    let (_, ran) = eval(&own_suite(), &rude, FLAGS);
    assert_says(&ran.errors, &["403 Forbidden: [2Jno 31m entry"]);
    assert_eq!(rude.requests.lock().unwrap().len(), 1);
}

#[test]
fn a_model_that_takes_tools_only_without_reasoning_is_measured_with_them() {
    let model = model(|request| match (request.has_tools(), &request.body["reasoning_effort"]) {
        (true, Value::Null) => {
            let message = "Function tools with reasoning_effort are not supported for m.";
            refuse(400, json!({"error": {"message": message}}))
        }
        (has_tools, effort) => {
            assert_eq!(*effort == "none", has_tools);
            use_tools(request, "No harvesting")
        }
    });
    let (report, _) =
        eval(&own_suite(), &model, &format!("{FLAGS} --framing tool --framing summary"));
    assert_eq!(report["framings"], json!(["summary", "tool"]));
    assert_eq!(headline(&report), json!([0.75, 1.0]));
    assert_says(report["notes"][0].as_str().unwrap(), &["reasoning_effort set to none"]);
}

#[test]
fn where_no_run_gets_an_answer_only_the_cause_is_given() {
    for (status, cause) in
        [(401, "401 Unauthorized"), (404, "404 Not Found"), (500, "500 Internal")]
    {
        let (folder, model) =
            (own_suite(), model(move |_| refuse(status, json!({"error": "No."}))));
        let flags = format!("{FLAGS} --retries 0");
        let ran = folder.run(&format!("eval {} {flags}", model.flags));
        assert_eq!((ran.ok, &*ran.output, ran.errors.lines().count()), (false, "", 1));
        assert!(ran.errors.contains(cause) && !ran.errors.contains("cached"), "{}", ran.errors);
        let (report, _) = eval(&folder, &model, &flags);
        assert_eq!(report["unwanted_runs"], 0);
        assert_says(report["verdict"]["text"].as_str().unwrap(), &["the run is incomplete"]);
    }
}
