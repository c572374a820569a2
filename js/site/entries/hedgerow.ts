// The script tag.

import { protectByTag } from "../page/protect.ts";
import { startReports } from "../report/index.ts";
import { checkVeil } from "../veil/check.ts";
import { startVeil } from "../veil/index.ts";

protectByTag({ startVeil, startReports, checkVeil });
