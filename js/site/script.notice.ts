// The entry point of pkg/hedgerow.notice.js.

import { launchTag } from "./tag.ts";

launchTag();
