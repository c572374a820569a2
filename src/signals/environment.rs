//! Signs that the browser shows without the visitor doing anything.

use hedgerow_core::sign::{Sign, Signs};
use hedgerow_core::text::join;
use js_sys::{Array, JsString};
use wasm_bindgen::JsCast;

use crate::dom;
use crate::runtime::Runtime;

/// How the names of the variables start that each driver leaves on `window`.
const GLOBALS: [(Sign, &str); 4] = [
    (Sign::Selenium, ",(cdc_|__selenium)"),
    (Sign::Playwright, ",__(playwright|pwInitScripts)"),
    (Sign::Puppeteer, ",__(puppeteer|ariaQuerySelector)"),
    (Sign::DriverGlobals, ",callPhantom"),
];
/// What each agent draws into the page. Claude's ids are those that Microsoft Clarity looks for.
const OVERLAYS: [(Sign, &str); 2] = [
    (Sign::BrowserUse, "[data-browser-use-interaction-highlight],[data-browser-use-highlight]"),
    (Sign::ClaudeInChrome, "#claude-agent-glow-border,#claude-phantom-cursor"),
];

pub fn at_load(runtime: &Runtime) -> Signs {
    let navigator = dom::get(&runtime.window, "navigator");
    let agent: JsString = dom::get(&navigator, "userAgent").unchecked_into();
    let agent_has = |source| agent.search(&dom::pattern(source)) >= 0;

    let mut signs = left_behind(runtime);
    signs.note(Sign::Webdriver, dom::has(&navigator, "webdriver"));
    signs.note(Sign::Headless, agent_has("Headless|PhantomJS"));
    // Bots give a version or an address. A bare "bot" would take in Cubot's phones.
    signs.note(Sign::DeclaredBot, agent_has(r"([Bb]ot|[Ss]pider|[Cc]rawler|-User)/\d|\+http"));
    signs.note(Sign::NoLanguages, !dom::has(&dom::get(&navigator, "languages"), "length"));
    signs.note(Sign::NoWindow, !dom::has(&runtime.window, "outerWidth"));

    let brands = dom::get(&dom::get(&navigator, "userAgentData"), "brands");
    if Array::is_array(&brands) && dom::has(&brands, "length") {
        let claims_engine = |brand| {
            let version = dom::get_text(&brand, "version");
            agent.includes(&join(&["Chrome/", &version, "."]), 0)
        };
        signs.note(
            Sign::VersionMismatch,
            !dom::items::<wasm_bindgen::JsValue>(brands).any(claims_engine),
        );
    }
    signs
}

/// Marks that a driver leaves in the page, some of them only once it acts.
pub fn left_behind(runtime: &Runtime) -> Signs {
    let mut signs = Signs::default();
    // The general sign goes with each, because an older collector knows only that one.
    for (driver, names) in GLOBALS {
        let is_there = dom::has_key(&runtime.window, names);
        signs.note(driver, is_there);
        signs.note(Sign::DriverGlobals, is_there);
    }
    for (agent, selector) in OVERLAYS {
        let is_there = dom::select(&runtime.root(), selector).next().is_some();
        signs.note(agent, is_there);
        signs.note(Sign::AgentOverlay, is_there);
    }
    signs
}
