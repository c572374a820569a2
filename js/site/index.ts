// The npm package. Importing it does nothing, so it is safe while rendering on a server.

import instantiate from "hedgerow:wasm";
import { running } from "./handle.ts";
import { launch } from "./loader.ts";
import type { Config, Handle } from "./types.js";
import { startVeil } from "./veil/index.ts";

export type { Config, Handle, Notice, Purpose, Snapshot } from "./types.js";

/** Protects this page, in place of any Hedgerow that is at work in it. On a server it does nothing. */
export function protect(config: Config = {}): Handle {
  if (typeof document === "undefined") return { stop() {}, hydrated() {}, consent() {} };
  if (running() && running() !== last)
    console.warn("Hedgerow: protect() replaces the settings of a tag or a build.");
  running()?.stop();
  last = launch(config, undefined, startVeil);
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
  const rendered = renderer.render(config, key, lang);
  if (typeof rendered === "string") throw new TypeError(`Hedgerow: ${rendered}`);
  return rendered;
}

let renderer: ReturnType<typeof instantiate> | undefined;
