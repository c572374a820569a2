// Signs that the browser shows without the visitor doing anything.

import type { Sign } from "../shared.ts";

/** Takes a sign, and whether it was seen. What each is worth is in crates/site/core/src/sign.rs. */
export type Note = (sign: Sign, isSeen: unknown) => void;

/** Marks that a driver leaves in the page, some of them only once it acts. */
export function noteLeftBehind(note: Note): void {
  const names = `${Object.keys(window)}`;
  note("selenium", /,(cdc_|__selenium)/.test(names));
  note("playwright", /,__(playwright|pwInitScripts)/.test(names));
  note("puppeteer", /,__(puppeteer|ariaQuerySelector)/.test(names));
  note("driver-globals", /,callPhantom/.test(names));
  const highlights = "[data-browser-use-interaction-highlight],[data-browser-use-highlight]";
  note("browser-use", document.querySelector(highlights));
  // These ids are those that Microsoft Clarity looks for.
  const cursor = "#claude-agent-glow-border,#claude-phantom-cursor";
  note("claude-in-chrome", document.querySelector(cursor));
}

/** Bots give a version or an address. A bare "bot" would take in Cubot's phones. */
export const DECLARED_BOT = /([Bb]ot|[Ss]pider|[Cc]rawler|-User)\/\d|\+http/;

export function noteAtLoad(note: Note): void {
  const { userAgent, webdriver, languages, userAgentData } = navigator as Navigator & {
    userAgentData?: { brands?: { version: string }[] };
  };
  noteLeftBehind(note);
  note("webdriver", webdriver);
  note("headless", /Headless|PhantomJS/.test(userAgent));
  note("declared-bot", DECLARED_BOT.test(userAgent));
  note("no-languages", !languages?.length);
  note("no-window", !outerWidth);
  const brands = userAgentData?.brands ?? [];
  const claimsEngine = brands.some(({ version }) => userAgent.includes(`Chrome/${version}.`));
  note("version-mismatch", brands.length && !claimsEngine);
}
