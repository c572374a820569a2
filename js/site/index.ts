// The npm package. Importing it does nothing, so it is safe while rendering on a server.

import instantiate from "hedgerow:render";
import type { Config } from "./config.js";
import { running, warn } from "./page/handle.ts";
import { protectPage } from "./page/protect.ts";
import { readSettings } from "./page/settings.ts";
import { snapshotOf, together, wordsOf } from "./page/words.ts";
import { startReports } from "./report/index.ts";
import type { Handle, Notice } from "./types.js";
import { checkVeil } from "./veil/check.ts";
import { startVeil } from "./veil/index.ts";

export type { Config, Purpose } from "./config.js";
export type { Handle, Notice, Snapshot } from "./types.js";

/** Protects this page, in place of any Hedgerow that is at work in it. On a server it does nothing. */
export function protect(config: Config = {}): Handle {
  if (typeof document === "undefined") return { stop() {}, hydrated() {}, consent() {} };
  if (running() && running() !== last) warn("protect() replaces the settings of a tag or a build.");
  running()?.stop();
  last = protectPage({ given: config }, { startVeil, startReports, checkVeil });
  return last;
}

let last: Handle | undefined;

export interface RenderedNotice {
  id: string;
  text: string;
  /** One hidden `<span>`, to put at the end of a paragraph. Its text is escaped. */
  html: string;
}

/**
 * A notice for an app to render itself, which reaches readers that run no JavaScript and hydrates
 * safely. The same `key`, such as the page's path, picks the same notice on the server and in the
 * browser. `lang` is the page's language, for a snapshot whose notices have one.
 *
 * @throws TypeError if `config` is wrong.
 */
export function notice(config: Config = {}, key = "", lang = ""): RenderedNotice {
  renderer ??= instantiate();
  const { pick, lint, markup } = renderer;
  const { plan, problems } = readSettings({ given: config }, true);
  const { notices } = snapshotOf(plan);
  for (const { id, text, brief = text } of notices) {
    const fault = lint(text) || lint(brief);
    if (fault) problems.push(`the notice ${id} ${fault}`);
  }
  if (problems.length) throw new TypeError(`Hedgerow: ${problems.join("; ")}`);
  const picked = notices[pick(key, notices, lang, 0)] as Notice;
  const text = together(wordsOf(picked, plan, lang));
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const html = plan.enabled === false ? "" : markup(plan.placement ?? "", ` ${escaped}`);
  return { id: picked.id, text, html };
}

let renderer: ReturnType<typeof instantiate> | undefined;
