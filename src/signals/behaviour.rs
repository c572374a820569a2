//! Signs in how the visitor points and types.

use hedgerow_core::sign::{Sign, Signs};
use js_sys::JsString;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use crate::dom;

pub const EVENTS: &str =
    "pointermove pointerdown mousedown pointerup keydown keypress input __playwright_mark_target__";

#[derive(Default)]
pub struct Behaviour {
    moves_since_press: u32,
    press_x: f64,
    press_y: f64,
    pressed_at: f64,
    key_at: f64,
    rapid_keys: u32,
    /// The last press jumped to its target's centre, and had no pressure.
    was_aimed: bool,
    /// Characters since the last key went down that name no key.
    bare_characters: u32,
}

impl Behaviour {
    /// Takes in an event of the given type, and returns the signs that it shows.
    pub fn observe(&mut self, kind: &JsValue, event: &Event) -> Signs {
        let mut signs = Signs::default();
        let number = |key| dom::get_number(event, key);
        let flag = |key| dom::has(event, key);
        // Touch arrives with no approach, no duration and often no pressure, so only a mouse is
        // judged.
        let by_mouse = || dom::get(event, "pointerType") == "mouse";
        let now = number("timeStamp");
        match kind {
            // Playwright fires it at each element that it acts on, for its trace viewer.
            _ if kind == "__playwright_mark_target__" => signs.note(Sign::Playwright, true),
            _ if !flag("isTrusted") => signs.note(Sign::ScriptedInput, kind == "input"),
            _ if kind == "pointermove" => {
                self.moves_since_press = self.moves_since_press.saturating_add(1)
            }
            _ if kind == "pointerdown" && by_mouse() => {
                let (x, y) = (number("clientX"), number("clientY"));
                let travel = (x - self.press_x).abs() + (y - self.press_y).abs();
                signs.note(Sign::JumpClick, self.moves_since_press <= 1 && travel > 50.0);
                let is_light = number("pressure") == 0.0;
                let is_centre = is_centre(&dom::get(event, "target").unchecked_into(), x, y);
                signs.note(Sign::NoPressure, is_light);
                signs.note(Sign::CentreClick, is_centre);
                self.was_aimed =
                    is_light && is_centre && self.moves_since_press <= 2 && travel > 50.0;
                *self =
                    Self { moves_since_press: 0, press_x: x, press_y: y, pressed_at: now, ..*self };
            }
            // A screen reader's click is aimed so too, but names no device. Only Chromium names
            // devices, and there a desktop's mouse always has pressure.
            _ if kind == "mousedown" => {
                let is_device = flag("sourceCapabilities") && !is_android(event);
                signs.note(Sign::ProtocolClick, core::mem::take(&mut self.was_aimed) && is_device);
            }
            // The system gives even an injected character a `key`, if only "Unidentified".
            _ if kind == "keypress" && flag("sourceCapabilities") && !flag("key") => {
                self.bare_characters = self.bare_characters.saturating_add(1);
                signs.note(Sign::ProtocolKeys, self.bare_characters >= 3 && !is_android(event));
            }
            _ if kind == "pointerup" && by_mouse() => {
                signs.note(Sign::InstantClick, now - self.pressed_at < 10.0)
            }
            _ if kind == "keydown" && !flag("repeat") => {
                self.rapid_keys = if now - self.key_at < 15.0 { self.rapid_keys + 1 } else { 0 };
                (self.key_at, self.bare_characters) = (now, 0);
                signs.note(Sign::RapidKeys, self.rapid_keys >= 6);
            }
            // Paste, autofill and input methods have types of their own.
            _ if kind == "input" && dom::get(event, "inputType") == "insertText" => {
                let several = dom::get_text(event, "data").len() > 4;
                signs.note(
                    Sign::KeylessInput,
                    several && (self.key_at == 0.0 || now - self.key_at > 500.0),
                );
            }
            _ => {}
        }
        signs
    }
}

/// TalkBack sends its clicks as a mouse's, with no pressure.
fn is_android(event: &Event) -> bool {
    let navigator = dom::get(&dom::get(event, "view"), "navigator");
    let agent: JsString = dom::get(&navigator, "userAgent").unchecked_into();
    // A tablet asks for desktop sites under another name, and has a touch screen.
    agent.includes("Android", 0)
        || dom::has(&navigator, "maxTouchPoints") && agent.includes("Linux", 0)
}

fn is_centre(target: &Element, x: f64, y: f64) -> bool {
    let bounds = target.get_bounding_client_rect();
    let off = |start, end, at: f64| {
        (dom::get_number(&bounds, start) + dom::get_number(&bounds, end) - 2.0 * at).abs()
    };
    off("left", "right", x) < 2.0 && off("top", "bottom", y) < 2.0
}
