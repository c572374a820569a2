// The site owner's guide gives the output that it shows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { follow } from "../harness/guide.ts";
import { freePort, until } from "../harness/server.ts";
import { loopbackChromium } from "./harness/chromium.mjs";

test("each command of the site owner's guide prints what the guide shows", async () => {
  const ports = {};
  for (const port of [8000, 3000, 8788, 8787]) ports[port] = await freePort();
  const listen = "--listen 127.0.0.1:8788 --admin-listen 127.0.0.1:8787";
  const steps = await follow("docs/site/guide.md", {
    env: { CHROMIUM: loopbackChromium() },
    adapt: (text) =>
      text
        .replace(/^hedgerow proxy/, `$& ${listen}`)
        .replace(/\b(8000|3000|8788|8787)\b/g, (port) => ports[port]),
    started: (command) =>
      until(() => fetch(`http://127.0.0.1:${command.match(/\d{4,5}/)}/`).catch(() => false)),
  });
  assert.ok(steps > 10);
});
