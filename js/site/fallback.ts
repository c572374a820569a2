// Where WebAssembly may not run: one built-in notice under <body>, from the module's own data
// files.

import template from "../../crates/site/core/data/notices/en/terms.txt";
import unseen from "../../crates/site/core/data/unseen.txt";
import type { Config } from "./types.ts";

/** Returns the function that takes the handle's commands. */
export function placeFallback(
  given: Config | undefined,
  script: HTMLScriptElement | undefined,
  cause: unknown,
): (command: string) => void {
  let written: unknown;
  try {
    written = script && JSON.parse(document.getElementById("hedgerow-config")?.textContent ?? "");
  } catch {
    // The line logged below is about the larger problem.
  }
  const config = Object.assign({}, given, written, script?.dataset);
  const notice = document.createElement("span");
  if (`${config.enabled}` !== "false") {
    console.warn(
      `Hedgerow: only a basic notice is placed. Add 'wasm-unsafe-eval' to script-src, or else default-src. ${cause}`,
    );
    // The only copy has the brief and then the text. A line that starts with a purpose and `=` is for
    // that purpose alone.
    const lines = template.split("#").reverse().join("").trim().split("\n");
    const isChosen = (line: string): boolean =>
      `${config.purposes}`.includes(line.replace(/=.*/, ""));
    const keepsAll = !lines.some(isChosen);
    const kept = lines.filter((line) => keepsAll || !line.includes("=") || isChosen(line));
    notice.textContent = kept.map((line) => line.replace(/.*=/, "")).join(" ");
    for (const name of ["inert", "data-nosnippet", "data-pagefind-ignore"])
      notice.setAttribute(name, "");
    notice.style.cssText = unseen.replaceAll(";", "!important;");
    // A build has placed its own.
    if (!document.querySelector("body>[data-pagefind-ignore][popover]"))
      document.body?.append(notice);
  }
  return (command) => {
    if (command === "stop") notice.remove();
  };
}
