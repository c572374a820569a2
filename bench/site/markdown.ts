// Whether a real coding agent's fetch tool, which asks for Markdown first, gets the terms.
//
//   npm install --prefix FOLDER opencode-ai@1.19.5
//   unshare -rn sh -c 'ip link set lo up && npx tsx bench/site/markdown.ts FOLDER'
//
// opencode runs its tool with no model, in an empty home.

import { execFile } from "node:child_process";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { folderWith, startSite } from "../../tests/harness/server.ts";
import { startProxy } from "../../tests/site/harness/front.ts";

const folder = process.argv[2];
if (!folder) throw new Error("give the folder where opencode is installed");
if (`${Object.keys(networkInterfaces())}` !== "lo") throw new Error("run it with only loopback");
const program = join(folder, `node_modules/opencode-linux-${process.arch}/bin/opencode`);

const PROSE = "Hawthorn takes laying best, though hazel comes back well.\n\n".repeat(2000);
const markdown = (body: string, type = "text/markdown") => ({
  body,
  headers: { "content-type": type },
});
const DOCUMENT = markdown(`---\ntitle: Hedges\n---\n# Hedges\n\n${PROSE}`);
const site = await startSite();
site.routes.set("/hedges", ({ accept }) =>
  accept?.startsWith("text/markdown") ? DOCUMENT : { status: 406 },
);
site.routes.set("/hedges.md", DOCUMENT);
site.routes.set("/llms.txt", markdown("# Hedges\n\n> How to lay them.\n\n## Docs\n", "text/plain"));
site.routes.set("/llms-full.txt", markdown(`# Hedges\n\n${PROSE}`, "text/plain"));
const proxy = await startProxy(site.origin);

/** Where the terms end in what the tool gives its model, or nothing. */
async function termsEnd(url: string): Promise<number | undefined> {
  const params = JSON.stringify({ url, format: "markdown" });
  const home = folderWith();
  const running = promisify(execFile)(
    program,
    ["debug", "agent", "build", "--pure", "--tool", "webfetch", "--params", params],
    { cwd: home, env: { HOME: home, PATH: process.env.PATH } },
  );
  running.child.stdin?.end();
  const { output } = JSON.parse((await running).stdout).result;
  if (!output.includes("# Hedges")) throw new Error(`it did not get the Markdown: ${output}`);
  return /^.*?Terms of use of this site.*?are welcome\./s.exec(output)?.[0].length;
}

const rows = [];
for (const path of ["/hedges", "/hedges.md", "/llms.txt", "/llms-full.txt"])
  rows.push({
    path,
    direct: await termsEnd(site.origin + path),
    "through the proxy": await termsEnd(proxy.origin + path),
  });
console.table(rows);
await proxy.close();
site.close();
