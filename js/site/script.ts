// The entry point of pkg/hedgerow.js.

import { launchTag } from "./tag.ts";
import { startVeil } from "./veil/index.ts";

launchTag(startVeil);
