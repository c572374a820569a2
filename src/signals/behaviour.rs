//! Signs in how the visitor points and types.

use hedgerow_core::sign::{Sign, Signs};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use crate::dom;

pub const EVENTS: &str = "pointermove pointerdown pointerup keydown input";

#[derive(Default)]
pub struct Behaviour {
    moves_since_press: u32,
    press_x: f64,
    press_y: f64,
    pressed_at: f64,
    key_at: f64,
    rapid_keys: u32,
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
            _ if !flag("isTrusted") => signs.note(Sign::ScriptedInput, kind == "input"),
            _ if kind == "pointermove" => {
                self.moves_since_press = self.moves_since_press.saturating_add(1)
            }
            _ if kind == "pointerdown" && by_mouse() => {
                let (x, y) = (number("clientX"), number("clientY"));
                let travel = (x - self.press_x).abs() + (y - self.press_y).abs();
                signs.note(Sign::JumpClick, self.moves_since_press <= 1 && travel > 50.0);
                signs.note(Sign::NoPressure, number("pressure") == 0.0);
                signs.note(
                    Sign::CentreClick,
                    is_centre(&dom::get(event, "target").unchecked_into(), x, y),
                );
                *self =
                    Self { moves_since_press: 0, press_x: x, press_y: y, pressed_at: now, ..*self };
            }
            _ if kind == "pointerup" && by_mouse() => {
                signs.note(Sign::InstantClick, now - self.pressed_at < 10.0)
            }
            _ if kind == "keydown" && !flag("repeat") => {
                self.rapid_keys = if now - self.key_at < 15.0 { self.rapid_keys + 1 } else { 0 };
                self.key_at = now;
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

fn is_centre(target: &Element, x: f64, y: f64) -> bool {
    let bounds = target.get_bounding_client_rect();
    let off = |start, end, at: f64| {
        (dom::get_number(&bounds, start) + dom::get_number(&bounds, end) - 2.0 * at).abs()
    };
    off("left", "right", x) < 2.0 && off("top", "bottom", y) < 2.0
}
