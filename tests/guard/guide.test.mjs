// The guard's guide gives the output that it shows. No command that the guard judges is run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { follow } from "../harness/guide.ts";

const options = { skip: process.platform !== "linux" && "the guide uses the sandbox" };

test("each command of the guard's guide prints what the guide shows", options, async () => {
  const steps = await follow("docs/guard/guide.md", {
    adapt: (text, transcript) =>
      text.replaceAll("3fa9c1", transcript.match(/approve ([\da-f]{6})/)?.[1]),
  });
  assert.ok(steps > 10);
});
