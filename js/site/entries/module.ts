// What a written page fetches once its notices need placing anew. See page/rest.ts.

import type { Config } from "../config.ts";
import { type Credit, choose } from "../page/choice.ts";
import { keepFallback } from "../page/fallback.ts";
import type { Run } from "../page/handle.ts";
import { keepNotice, type View } from "../page/keeper.ts";
import { startModule } from "../page/module.ts";
import type { Plan } from "../page/words.ts";
import { RENDERED } from "../shared.ts";

/** The snapshot and the translations, which a build or a collector declares ahead of this code. */
declare const hedgerowServed: Plan;

const module = startModule("the notice cannot be placed anew");

export function takeOver(config: Config, credit: Credit, view: View, run: Run): void {
  const plan = { ...config, ...hedgerowServed };
  if (module)
    run.parts.push(keepNotice(plan, choose(plan, module, credit.notice), module, view, run));
  // Written copies that still stand are worth more than the fallback's one.
  else if (!document.querySelector(`body>${RENDERED}`)) keepFallback(plan, view, run);
}

/** A collector learns only from a fresh pick. Says whether the written words must give way to it. */
export function pickAnew(config: Config, credit: Credit): boolean {
  if (!module) return false;
  const { snapshot, notice, text } = choose({ ...config, ...hedgerowServed }, module);
  Object.assign(credit, { snapshot, notice });
  return [...document.querySelectorAll(RENDERED)].at(-1)?.textContent !== text;
}
