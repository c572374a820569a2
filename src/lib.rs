//! The page module: everything that touches a visitor's DOM.
//!
//! The loader in `js/` makes one WebAssembly instance for each `protect`, and calls [`start`] once
//! the document is parsed. State is leaked into `&'static` references, which keeps callbacks small;
//! it is freed with the instance.
//!
//! It is built twice. Without the feature `full` it only places the notice.
//!
//! Every visitor downloads this code, so it is `no_std` and never formats. Its Rust items are
//! internal: the public interface is the JavaScript one.
//!
//! A browser compiles each function at its first call. So what most loads never run is marked
//! `#[inline(never)]`, which keeps it out of the functions that they do.

#![no_std]
// The DOM's short forms and the settings serve both builds.
#![cfg_attr(not(feature = "full"), allow(dead_code))]

extern crate alloc;
#[cfg(not(all(feature = "bundle", target_arch = "wasm32")))]
extern crate std;

mod config;
mod dom;
mod notice;
#[cfg(feature = "render")]
mod render;
#[cfg(feature = "full")]
mod report;
mod route;
mod runtime;
#[cfg(feature = "full")]
mod signals;
#[cfg(all(test, target_arch = "wasm32"))]
#[path = "../tests/site/wasm/mod.rs"]
mod tests;
#[cfg(feature = "full")]
mod veil;

use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, Window};

use config::Config;
use notice::Keeper;
use runtime::Runtime;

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
/// bundle, if one did. `loader` has the functions that `js/modules.d.ts` lists.
#[doc(hidden)]
#[wasm_bindgen]
pub fn start(
    window: Window,
    given: JsValue,
    script: Option<HtmlElement>,
    loader: JsValue,
) -> JsValue {
    let runtime = Runtime::new(window, loader);
    let config = Config::gather(runtime, given, script.as_ref());
    if !config.enabled {
        return JsValue::UNDEFINED;
    }

    let choice = notice::choose(runtime, config);
    #[cfg(feature = "full")]
    let id = choice.id;
    let keeper = Keeper::start(runtime, config, choice);
    #[cfg(feature = "full")]
    let veil = config.veil.is_on().then(|| veil::Veil::start(runtime, config));
    // With no endpoint there is nothing to report to, and so nothing is watched either.
    #[cfg(feature = "full")]
    let reporter =
        (!config.beacon_url.is_empty()).then(|| report::Reporter::start(runtime, config, id));
    route::watch(runtime, config, move || {
        keeper.navigated();
        #[cfg(feature = "full")]
        {
            veil.inspect(|veil| veil.follow_route());
            reporter.inspect(|reporter| reporter.navigated());
        }
    });
    #[cfg(feature = "full")]
    if let Some(veil) = veil {
        veil.follow_route();
        // A build names a selector that no page matches, and most sites' match only some.
        if !script.as_ref().is_some_and(|script| script.has_attribute("data-hedgerow")) {
            veil.check_selector(script.as_ref());
        }
    }

    // Unguarded, because it must outlive `stop` and any failure. The loader catches for itself.
    runtime::function(move |command| {
        if command == "hydrated" && !runtime.is_stopped() {
            keeper.place_afresh();
        } else if command == "wake" && !runtime.is_stopped() {
            keeper.place();
        } else if command == "stop" || command == "fail" {
            runtime.stop();
            keeper.remove();
            #[cfg(feature = "full")]
            veil.inspect(|veil| veil.stop());
        } else if command == "consent" || command == "revoke" {
            #[cfg(feature = "full")]
            reporter.inspect(|reporter| reporter.consent(command == "consent"));
        }
    })
}
