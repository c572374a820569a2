// Protects a page from the start, for the script tag and the npm package.

import type { Config } from "../config.ts";
import type { startReports } from "../report/index.ts";
import type { Handle } from "../types.ts";
import { isVeiled } from "../veil/coverage.ts";
import type { startVeil } from "../veil/index.ts";
import "../view/content.ts";
import { hideNotice, setAside } from "../view/structure.ts";
import { choose } from "./choice.ts";
import { followChanges } from "./exclusion.ts";
import { keepFallback } from "./fallback.ts";
import { launch, running, warn } from "./handle.ts";
import { keepNotice } from "./keeper.ts";
import { startModule } from "./module.ts";
import { followRoute } from "./route.ts";
import { readSettings, type Sources } from "./settings.ts";
import type { Plan } from "./words.ts";

/** What hedgerow.notice.js goes without. */
export interface Extras {
  startVeil: typeof startVeil;
  startReports: typeof startReports;
  checkVeil(config: Config, script?: Element): void;
}

export function protectPage(sources: Sources, extras?: Extras): Handle {
  return launch((run) => {
    const { plan, problems } = readSettings(sources, !!extras);
    if (problems.length) warn(`${problems.join("; ")}. See hedgerow doctor.`);
    if (plan.enabled === false) return;
    followChanges(plan, run, followRoute(run));
    const view = { hideNotice, setAside };
    const module = startModule("only a basic notice is placed");
    const choice = module && choose(plan, module);
    if (choice) run.parts.push(keepNotice(plan, choice, module, view, run));
    else keepFallback(plan, view, run);
    if (!extras) return;
    if (isVeiled(plan)) extras.startVeil(plan, module, run);
    // With no endpoint there is nothing to report to, and so nothing is watched either.
    if (choice && plan.endpoint) extras.startReports(plan, choice, run);
    if (!problems.length) extras.checkVeil(plan, sources.script);
  });
}

/** A build or a collector wraps the bundle in a function that has this parameter. */
declare const hedgerowServed: Plan | undefined;

export function protectByTag(extras?: Extras): void {
  // A second tag, or one that a router runs again, leaves the first at work.
  if (running()) return;
  const script =
    document.currentScript ??
    // A tag with type="module" is never `currentScript`.
    document.querySelector("script[src*=hedgerow]") ??
    document.createElement("script");
  const served = typeof hedgerowServed === "undefined" ? undefined : hedgerowServed;
  protectPage({ served, script }, extras);
}
