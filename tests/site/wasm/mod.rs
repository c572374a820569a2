//! The module's own tests, run in a real browser by wasm-bindgen-test. Each gets a frame of its
//! own.

use alloc::{format, string::String, vec::Vec};

use hedgerow_core::beacon::Beacon;
use hedgerow_core::markup;
use hedgerow_core::sign::{Sign, Signs};
use js_sys::{Function, JSON};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::{Element, Window};

use crate::config::Config;
use crate::dom;
use crate::runtime::Runtime;
use crate::signals::{behaviour::Behaviour, environment};

wasm_bindgen_test_configure!(run_in_browser);

const PROSE: &str =
    "Hawthorn takes laying best, though hazel, blackthorn and field maple come back well.";

fn frame(body: &str) -> &'static Runtime {
    let document = web_sys::window().unwrap().document().unwrap();
    let frame = dom::create(&document, "iframe");
    dom::append(&document.body().unwrap(), &frame);
    let window: Window = dom::get(&frame, "contentWindow").unchecked_into();
    window.document().unwrap().body().unwrap().set_inner_html(body);
    Runtime::new(window, unguarded())
}

fn script(parameters: &str, body: &str) -> Function {
    js_sys::eval(&format!("({parameters}) => {{ {body} }}")).unwrap().into()
}

fn unguarded() -> JsValue {
    let insert = "tryInsert: ([parent, copy, next]) => parent.insertBefore(copy, next)";
    let idle = "hideNotice() {}, setAside() {}, comesLate() {}, stays() {}";
    js_sys::eval(&format!("({{ guard: (work) => work, {idle}, {insert} }})")).unwrap()
}

fn protect(runtime: &Runtime, config: &str) -> impl Fn(&str) + use<> {
    let command: Function =
        crate::start(runtime.window.clone(), JSON::parse(config).unwrap(), None, unguarded())
            .into();
    move |name| drop(command.call1(&JsValue::NULL, &name.into()).unwrap())
}

fn notice_parents(runtime: &Runtime) -> Vec<String> {
    let parent = |notice: Element| notice.parent_element().unwrap().local_name();
    dom::select(&runtime.root(), markup::SELECTOR).map(parent).collect()
}

#[wasm_bindgen_test]
fn the_copies_are_placed_at_once_and_stop_leaves_no_trace() {
    let body = format!("<main><p>{PROSE}</p><p>{PROSE}</p></main>");
    let runtime = frame(&body);
    let command = protect(runtime, "{}");
    assert_eq!(notice_parents(runtime), ["p", "body"]);
    command("stop");
    assert_eq!(runtime.document.body().unwrap().inner_html(), body);
}

#[wasm_bindgen_test]
fn a_wrong_key_leaves_the_others_in_force() {
    let json =
        r#"{"enabled": 0, "requireConsent": "no", "endpoint": "HTTPS://collector.example/a/"}"#;
    let config = Config::gather(frame(""), JSON::parse(json).unwrap(), None);
    assert!(config.enabled && config.require_consent);
    assert_eq!(config.beacon_url, "HTTPS://collector.example/a/v1/beacon");
}

#[wasm_bindgen_test]
fn path_patterns_cover_whole_segments() {
    for (pattern, address, expected) in [
        ("/admin", "/admin/users?page=2", true),
        ("/admin/", "/admin", true),
        ("/admin", "/administration", false),
        ("/", "/?ref=x", true),
        ("/", "/about", false),
        ("/docs/*.pdf", "/docs/a/b.pdf", true),
        ("/docs/*.pdf", "/docs/a-pdf", false),
        ("/c++ (old)", "/c++%20(old)", true),
        ("/caf%C3%A9", "/caf%C3%A9", true),
    ] {
        let mut source = String::new();
        crate::route::add_pattern(&mut source, pattern).unwrap();
        assert_eq!(dom::pattern(&source).test(address), expected, "{pattern} {address}");
    }
}

#[wasm_bindgen_test]
fn the_page_writes_exactly_the_beacon_that_the_collector_reads() {
    let runtime = frame("");
    let record = "window.fetch = (_, request) => (window.sent = JSON.parse(request.body), new \
                  Promise(() => {}))";
    script("window", record).call1(&JsValue::NULL, &runtime.window).unwrap();
    protect(runtime, r#"{"endpoint": "/"}"#)("stop");

    let sent = dom::get(&runtime.window, "sent");
    let beacon: Beacon = serde_wasm_bindgen::from_value(sent.clone()).unwrap();
    assert!(beacon.seq == 1 && beacon.signs_at_load.automated());
    let keys = |object: &JsValue| {
        js_sys::Object::keys(object.unchecked_ref::<js_sys::Object>()).sort().join(" ")
    };
    assert_eq!(keys(&sent), keys(&serde_wasm_bindgen::to_value(&beacon).unwrap()));
}

#[wasm_bindgen_test]
fn user_agents_of_bots_are_told_from_those_of_phones() {
    for (agent, expected) in [
        ("Mozilla/5.0 (compatible; ExampleBot/2.1)", true),
        ("Mozilla/5.0; compatible; Example-User/1.0", true),
        ("Mozilla/5.0 (Linux; Android 13; Cubot KingKong 9) Mobile Safari/537.36", false),
    ] {
        let runtime = frame("");
        let claim = script(
            "window, value",
            "Object.defineProperty(window.navigator, 'userAgent', { value })",
        );
        claim.call2(&JsValue::NULL, &runtime.window, &agent.into()).unwrap();
        assert_eq!(
            environment::at_load(runtime).names().any(|name| name == "declared-bot"),
            expected,
            "{agent}"
        );
    }
}

#[wasm_bindgen_test]
fn a_held_key_is_not_rapid_typing() {
    let type_fast = |repeat: bool| {
        let (mut behaviour, mut signs) = (Behaviour::default(), Signs::default());
        for time in 100..110 {
            let event = JSON::parse(&format!(
                r#"{{"isTrusted": true, "timeStamp": {time}, "repeat": {repeat}}}"#
            ));
            signs.0 |= behaviour.observe(&"keydown".into(), event.unwrap().unchecked_ref()).0;
        }
        signs
    };
    assert_eq!((type_fast(true), type_fast(false)), (Signs(0), Signs(1 << Sign::RapidKeys as u32)));
}
