//! Signs that the browser shows without the visitor doing anything.

use hedgerow_core::sign::{Sign, Signs};
use hedgerow_core::text::join;
use js_sys::{Array, JsString};
use wasm_bindgen::JsCast;

use crate::dom;
use crate::runtime::Runtime;

/// Left by ChromeDriver, Playwright's bindings, Puppeteer, Selenium and PhantomJS.
const DRIVER_GLOBALS: &str =
    r",(cdc_|__playwright|__pwInitScripts|__puppeteer|__ariaQuerySelector|__selenium|callPhantom)";
/// Drawn by browser-use around what it is about to act on.
const AGENT_OVERLAY: &str = "[data-browser-use-interaction-highlight],[data-browser-use-highlight]";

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
    signs.note(Sign::DriverGlobals, dom::has_key(&runtime.window, DRIVER_GLOBALS));
    signs.note(Sign::AgentOverlay, dom::select(&runtime.root(), AGENT_OVERLAY).next().is_some());
    signs
}
