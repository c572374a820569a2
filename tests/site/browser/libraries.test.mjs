// Real libraries and plain scripts must give people the same result with Hedgerow as without it.
//
// Tests are named "theme: case: variant", so `--test-name-pattern` can pick any of the three.
// libraries/stage.mjs says what a case holds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ENGINE, setUp } from "./fixture.mjs";
import clipboard from "./libraries/clipboard.mjs";
import forms from "./libraries/forms.mjs";
import frameworks from "./libraries/frameworks.mjs";
import highlighting from "./libraries/highlighting.mjs";
import history from "./libraries/history.mjs";
import jquery from "./libraries/jquery.mjs";
import links from "./libraries/links.mjs";
import morphs from "./libraries/morphs.mjs";
import notice from "./libraries/notice.mjs";
import { OFF, play, variantsOf } from "./libraries/stage.mjs";
import tables from "./libraries/tables.mjs";
import text from "./libraries/text.mjs";

const THEMES = {
  tables,
  highlighting,
  text,
  links,
  clipboard,
  forms,
  morphs,
  history,
  jquery,
  frameworks,
  notice,
};

const world = setUp();

for (const [theme, cases] of Object.entries(THEMES)) {
  for (const scene of cases.filter(({ core }) => core || ENGINE === "chromium")) {
    let played;
    const withoutHedgerow = () => (played ??= play(world, scene, OFF));

    test(`${theme}: ${scene.name}: off`, withoutHedgerow);
    for (const variant of variantsOf(scene)) {
      test(`${theme}: ${scene.name}: ${variant.name}`, async () => {
        const expected = await withoutHedgerow();
        assert.deepEqual(await play(world, scene, variant), expected);
      });
    }
  }
}
