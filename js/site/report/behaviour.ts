// Signs in how the visitor points and types. No key, value or position is kept past the comparison
// that needs it.

import type { Note } from "./environment.ts";

/** Playwright fires it at each element that it acts on, for its trace viewer. */
const PLAYWRIGHT_MARK = "__playwright_mark_target__";
export const EVENTS = `pointermove pointerdown mousedown pointerup keydown keypress input ${PLAYWRIGHT_MARK}`;

export type Input = PointerEvent & KeyboardEvent & InputEvent & { sourceCapabilities?: unknown };

/** TalkBack sends its clicks as a mouse's, with no pressure. A tablet may claim to be a desktop. */
const isAndroid = ({ userAgent, maxTouchPoints } = navigator): boolean =>
  userAgent.includes("Android") || (maxTouchPoints > 0 && userAgent.includes("Linux"));

/** Only Chromium names the device behind an event. A screen reader's click has none. */
const isFromDesktop = (event: Input): boolean => !!event.sourceCapabilities && !isAndroid();

function isAtCentre({ target, clientX, clientY }: Input): boolean {
  const { left, right, top, bottom } = (target as Element).getBoundingClientRect();
  return Math.abs(left + right - 2 * clientX) < 2 && Math.abs(top + bottom - 2 * clientY) < 2;
}

/** Returns the listener for `EVENTS`. */
export function followBehaviour(note: Note): (event: Input) => void {
  let press = { x: 0, y: 0, at: 0 };
  let [movesSincePress, keyAt, rapidKeys] = [0, 0, 0];
  /** The last press jumped to its target's centre, and had no pressure. */
  let wasAimed = false;
  /** Characters since the last key went down that name no key. */
  let bareCharacters = 0;

  function pressMouse(event: Input): void {
    const { clientX: x, clientY: y, timeStamp: at } = event;
    const isFar = Math.abs(x - press.x) + Math.abs(y - press.y) > 50;
    const [isLight, isCentred] = [!event.pressure, isAtCentre(event)];
    note("jump-click", isFar && movesSincePress <= 1);
    note("no-pressure", isLight);
    note("centre-click", isCentred);
    wasAimed = isLight && isCentred && isFar && movesSincePress <= 2;
    [press, movesSincePress] = [{ x, y, at }, 0];
  }

  return (event) => {
    const { type, timeStamp: now } = event;
    // Touch arrives with no approach, no duration and often no pressure, so only a mouse is judged.
    const isMouse = event.pointerType === "mouse";
    if (type === PLAYWRIGHT_MARK) note("playwright", true);
    else if (!event.isTrusted) note("scripted-input", type === "input");
    else if (type === "pointermove") movesSincePress++;
    else if (type === "pointerdown" && isMouse) pressMouse(event);
    else if (type === "pointerup" && isMouse) note("instant-click", now - press.at < 10);
    else if (type === "mousedown") {
      // A desktop's mouse always has pressure.
      note("protocol-click", wasAimed && isFromDesktop(event));
      wasAimed = false;
    } else if (type === "keypress" && !event.key && isFromDesktop(event)) {
      // The system gives even an injected character a `key`, if only "Unidentified".
      note("protocol-keys", ++bareCharacters >= 3);
    } else if (type === "keydown" && !event.repeat) {
      rapidKeys = now - keyAt < 15 ? rapidKeys + 1 : 0;
      [keyAt, bareCharacters] = [now, 0];
      note("rapid-keys", rapidKeys >= 6);
    } else if (type === "input" && event.inputType === "insertText") {
      // Paste, autofill and input methods have types of their own.
      const isSeveral = new TextEncoder().encode(event.data ?? "").length > 4;
      note("keyless-input", isSeveral && (!keyAt || now - keyAt > 500));
    }
  };
}
