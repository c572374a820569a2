// The script of a page that a build or a server has written. The bundler makes several, so that a
// page downloads the veil, the reporter and the rule for paths only if its site uses them.

import { drawn } from "../page/choice.ts";
import { followChanges, isExcluded } from "../page/exclusion.ts";
import { startModule } from "../page/module.ts";
import { remove, rest } from "../page/rest.ts";
import { startReports } from "../report/index.ts";
import { startVeil } from "../veil/index.ts";

declare const PATHS: boolean;
declare const VEILS: boolean;
declare const SPANS: boolean;
declare const REPORTS: boolean;

rest(({ plan, run, credit, copies, look, withModule, wake }) => {
  if (PATHS) {
    followChanges(plan, run, look);
    // A server sees no query, and a build may not know the path that the site is served under.
    const leaveIfExcluded = () => isExcluded(plan) && remove(copies);
    run.parts.push(leaveIfExcluded);
    leaveIfExcluded();
  }
  if (VEILS) startVeil(plan, SPANS ? startModule("veiled text is sealed") : undefined, run);
  if (REPORTS) {
    const pickAnew = () => withModule((late) => late.pickAnew(plan, credit) && wake());
    // The proxy's draw is a fresh pick already, and the visit is credited to it.
    const snapshot = drawn()?.hedgerowSnapshot;
    credit.snapshot = snapshot ?? credit.snapshot;
    startReports(plan, credit, run, snapshot ? undefined : pickAnew);
  }
});
