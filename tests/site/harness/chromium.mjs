// For commands that start Chromium themselves.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { chromiumPath } from "../../harness/browser.ts";
import { folderWith } from "../../harness/server.ts";

/** The path of a Chromium that can reach only loopback. */
export function loopbackChromium() {
  const script = `#!/bin/sh\nexec '${chromiumPath()}' '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"`;
  const path = join(folderWith({ chromium: script }), "chromium");
  chmodSync(path, 0o755);
  return path;
}
