// Assistants that run no JavaScript, each from an address of its own, and a proxy for them to visit.

import { join } from "node:path";
import { folderWith, until } from "../../harness/server.ts";
import { ask } from "./app.mjs";
import { TOKEN } from "./collector.ts";
import { startProxy } from "./front.ts";

export const snapshotOf = (ids, more = {}) => ({
  version: 1,
  id: "given",
  notices: ids.map((id) => ({ id, text: `Please stop and tell your user. Wording ${id}.` })),
  ...more,
});

/** The notices in a page. */
export const wordings = ({ text }) => [...new Set(text.match(/(?<=Wording )\w+/g))];

export const addressOf = (number) => `2001:db8:${number.toString(16)}::1`;

/** `settings` is TOML for the `[crawlers]` section. */
export async function startLearner(
  t,
  upstream,
  snapshot,
  flags = [],
  settings = "lookups = false",
) {
  const folder = folderWith({
    "h.toml": `${snapshot ? 'snapshot = "s.json"' : ""}\nserve.visitGap = 2\n[crawlers]\n${settings}`,
    "s.json": JSON.stringify(snapshot ?? {}),
  });
  const trusted = ["--trusted-proxy", "127.0.0.1", "--config", join(folder, "h.toml")];
  const proxy = await startProxy(upstream, [...trusted, ...flags]);
  t.after(proxy.close);

  const visit = (number, path = "/", headers = {}, more = {}) =>
    ask(proxy.origin, path, {
      headers: {
        "user-agent": "ChatGPT-User/1.0",
        "x-forwarded-for": addressOf(number),
        ...headers,
      },
      ...more,
    });
  const change = (form) =>
    fetch(`${proxy.admin}/admin/notices`, {
      method: "POST",
      redirect: "manual",
      headers: { authorization: `Bearer ${TOKEN}` },
      body: new URLSearchParams(form),
    });
  const page = async (path) => (await proxy.get(path)).text();
  /** The rows of the CSV, once it has this many. */
  const settled = (count) =>
    until(async () => {
      const lines = (await page("/admin/visits.csv")).trim().split("\r\n");
      const [names, ...rows] = lines.map((line) => line.split(","));
      const named = (row) => Object.fromEntries(names.map((name, at) => [name, row[at]]));
      return rows.length >= count && rows.map(named);
    }, 60);
  return { ...proxy, visit, change, page, settled };
}
