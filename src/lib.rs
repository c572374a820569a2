//! The page module: everything that touches a visitor's DOM.
//!
//! The loader in `js/` makes one WebAssembly instance for each `protect`, and calls [`start`] once
//! the document is parsed. State is leaked into `&'static` references, which keeps callbacks small;
//! it is freed with the instance.
//!
//! Every visitor downloads this code, so it is `no_std` and never formats. Its Rust items are
//! internal: the public interface is the JavaScript one.

#![no_std]

extern crate alloc;
#[cfg(not(all(feature = "bundle", target_arch = "wasm32")))]
extern crate std;

mod config;
mod dom;
mod notice;
#[cfg(feature = "render")]
mod render;
mod report;
mod route;
mod runtime;
mod signals;
#[cfg(all(test, target_arch = "wasm32"))]
#[path = "../tests/site/wasm/mod.rs"]
mod tests;
mod veil;

use hedgerow_core::place::RUNNING_SCRIPT;
use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, Window};

use config::Config;
use notice::Keeper;
use report::Reporter;
use runtime::Runtime;
use veil::Veil;

#[cfg(all(feature = "bundle", target_arch = "wasm32"))]
mod without_std {
    #[global_allocator]
    static ALLOCATOR: rlsf::SmallGlobalTlsf = rlsf::SmallGlobalTlsf::new();

    /// Traps. The loader's guard catches that and logs it.
    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo) -> ! {
        core::arch::wasm32::unreachable()
    }
}

/// Protects the page, and returns the function that takes the handle's commands.
///
/// `given` is the config from `protect` or from a collector. `script` is the tag that loaded the
/// bundle, if one did. `guard` wraps a function so that nothing it throws reaches the page.
#[doc(hidden)]
#[wasm_bindgen]
pub fn start(
    window: Window,
    given: JsValue,
    script: Option<HtmlElement>,
    guard: Function,
) -> JsValue {
    let runtime = Runtime::new(window, guard);
    let config = Config::gather(runtime, given, script.as_ref());
    if !config.enabled {
        return JsValue::UNDEFINED;
    }

    let choice = notice::choose(runtime, config);
    let id = choice.id;
    let settled = config.is_static || script.is_some_and(|script| runs_alone(runtime, &script));
    let keeper = Keeper::start(runtime, config, choice, settled);
    let veil = Veil::start(runtime, config, settled);
    let reporter = Reporter::start(runtime, config, id);
    route::watch(runtime, config, move || {
        keeper.navigated();
        veil.inspect(|veil| veil.navigated());
        reporter.inspect(|reporter| reporter.navigated());
    });

    // Unguarded, because it must outlive `stop` and any failure. The loader catches for itself.
    runtime::function(move |command| match reporter {
        _ if command == "hydrated" && !runtime.is_stopped() => {
            keeper.hydrated();
            veil.inspect(|veil| veil.begin());
        }
        Some(reporter) if command == "consent" || command == "revoke" => {
            reporter.consent(command == "consent")
        }
        _ if command == "stop" || command == "fail" => {
            runtime.stop();
            keeper.remove();
            veil.inspect(|veil| veil.stop());
        }
        _ => {}
    })
}

/// Whether every script that the page runs is this bundle.
fn runs_alone(runtime: &Runtime, script: &Element) -> bool {
    let source = dom::get(script, "src");
    let ours = |other: Element| {
        dom::same(&other, script) || source.is_truthy() && dom::get(&other, "src") == source
    };
    dom::select(&runtime.root(), RUNNING_SCRIPT).all(ours)
}
