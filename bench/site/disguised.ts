// Which drivers are reported in an ordinary window, and that no stand-in for a person is:
//
//   xvfb-run -a npx tsx bench/site/disguised.ts
//
// It needs Debian's chromium-driver, openbox, xdotool, xvkbd, dbus-x11 and python3-pyatspi.

import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT, startSite, TAG } from "../../tests/harness/server.ts";

const run = promisify(execFile);
const HERE = join(ROOT, "bench/site/drivers");
const ENV = process.env.DRIVERS ?? join(ROOT, "target/drivers");
const PAGE = `<!doctype html><title>Ask</title>${TAG}
  <script type="application/json" id="hedgerow-config">{"endpoint": "/"}</script>
  <form style="margin: 100px" onsubmit="fetch('/sent/' + navigator.webdriver); return false">
  <input id="topic"> <button>Send</button></form>`;

const python = (name: string, venv = "py") => [
  join(ENV, venv, "bin/python"),
  join(HERE, "drive.py"),
  name,
];
const DRIVERS = {
  Playwright: python("playwright"),
  Patchright: python("patchright"),
  Puppeteer: ["node", join(HERE, "puppeteer.cjs")],
  "browser-use": python("browser_use", "bu"),
  Selenium: python("selenium"),
  zendriver: python("zendriver"),
  "zendriver, by its mouse": python("zendriver_mouse"),
  pydoll: python("pydoll"),
  "pydoll, humanized": python("pydoll_humanized"),
};
const PEOPLE =
  "mouse keyboard orca_actions orca_mouse on_screen_keyboard dictation input_method".split(" ");

if (!existsSync(join(ENV, "node/node_modules"))) await run(join(HERE, "setup.sh"), [ENV]);
const [site, windows] = [await startSite(), spawn("openbox")];
site.routes.set("/v1/beacon", { status: 204 });

/** The signs that were reported. Throws unless the form was sent, with `webdriver` hidden. */
async function signsOf([program = "", ...args]: string[]): Promise<string> {
  site.requests.length = 0;
  const env = { ...process.env, NODE_PATH: join(ENV, "node/node_modules") };
  await run(program, [...args, site.add(PAGE)], { env, timeout: 120_000 });
  if (!site.requests.some(({ path }) => path === "/sent/false"))
    throw new Error(`${args} sent no form`);
  const beacons = site.requests.filter(({ path }) => path === "/v1/beacon");
  return [...new Set(beacons.flatMap(({ body }) => JSON.parse(body).signs))].join(", ");
}

try {
  for (const [name, command] of Object.entries(DRIVERS))
    console.log(`${name}: ${(await signsOf(command)) || "not reported"}`);
  for (const way of PEOPLE) {
    const signs = await signsOf([
      "dbus-run-session",
      "/usr/bin/python3",
      join(HERE, "person.py"),
      way,
    ]);
    console.log(`A person, by ${way}: ${signs || "not reported"}`);
    if (signs) process.exitCode = 1;
  }
} finally {
  windows.kill();
  await site.close();
}
