// The signs of automation that a test cannot make a real browser show.

import assert from "node:assert/strict";
import { test } from "node:test";
import { followBehaviour } from "../../js/site/report/behaviour.ts";
import { DECLARED_BOT } from "../../js/site/report/environment.ts";

test("user agents of bots are told from those of phones", () => {
  const agents = [
    "Mozilla/5.0 (compatible; ExampleBot/2.1)",
    "Mozilla/5.0; compatible; Example-User/1.0",
    "Mozilla/5.0 (Linux; Android 13; Cubot KingKong 9) Mobile Safari/537.36",
  ];
  assert.deepEqual(
    agents.map((agent) => DECLARED_BOT.test(agent)),
    [true, true, false],
  );
});

test("a held key is not rapid typing", () => {
  const typeFast = (repeat) => {
    const signs = new Set();
    const observe = followBehaviour((sign, isSeen) => isSeen && signs.add(sign));
    for (let timeStamp = 100; timeStamp < 110; timeStamp++)
      observe({ type: "keydown", isTrusted: true, timeStamp, repeat });
    return [...signs];
  };
  assert.deepEqual([typeFast(true), typeFast(false)], [[], ["rapid-keys"]]);
});
