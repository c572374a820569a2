// The page's contact finder. crates/site/html runs the same cases against its own.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { findContacts } from "../../js/site/veil/contacts.ts";

const cases = JSON.parse(readFileSync(new URL("contacts.json", import.meta.url), "utf8"));

test("contacts are found, and what only resembles one is not", () => {
  const found = cases.map(({ text }) => ({
    text,
    finds: findContacts(text).map(([start, end]) => text.slice(start, end)),
  }));
  assert.deepEqual(found, cases);
});

test("hostile text takes linear time", () => {
  for (const unit of ["a", "a.", "a@", "a@a.", "a-", "1", "0 ", "+1", "(", "//", "山", "tel "]) {
    const run = unit.repeat(200_000 / unit.length);
    const start = performance.now();
    findContacts(`a@${run}@a.${run}1`);
    // A quadratic search would take minutes.
    assert.ok(performance.now() - start < 5000, unit);
  }
});
