// Real browsers that can reach loopback and nothing else.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  firefox,
  type Page,
} from "playwright-core";

function locate(variable: string, names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found =
    process.env[variable] ??
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`install ${names[0]}, or set ${variable}`);
  return found;
}

export const chromiumPath = (): string =>
  locate("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);

/**
 * The first two would start two more renderers with every window. Chromium heeds only the last list
 * that it is given, so the rest are those of Playwright's list that bear on a page or on the network.
 */
const NO_FEATURES =
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync," +
  "DestroyProfileOnBrowserClose,DialMediaRouteProvider,GlobalMediaControls,HttpsUpgrades," +
  "LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,Translate";

export function launchChromium(
  flags: string[] = [],
  withoutFlags: string[] = [],
): Promise<Browser> {
  return chromium.launch({
    executablePath: chromiumPath(),
    args: [
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--disable-quic",
      `--disable-features=${NO_FEATURES}`,
      ...flags,
    ],
    ignoreDefaultArgs: withoutFlags,
  });
}

/** A Chromium with no mark of automation, unless it claims to be another `version`. */
export function launchUnmarked(version?: string, flags: string[] = []): Promise<Browser> {
  const real = execFileSync(chromiumPath(), ["--version"], {
    encoding: "utf8",
    stdio: "pipe",
  }).match(/\d+/)?.[0];
  const agent = `Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${version ?? real}.0.0.0 Safari/537.36`;
  return launchChromium(
    ["--disable-blink-features=AutomationControlled", `--user-agent=${agent}`, ...flags],
    ["--enable-automation"],
  );
}

/** A page in a context of its own. `logs` gathers its warnings, errors and uncaught exceptions. */
export async function newPage(
  browser: Browser,
  options: BrowserContextOptions = {},
): Promise<Page & { logs: string[] }> {
  const page = await browser.newPage({ viewport: { width: 1000, height: 700 }, ...options });
  const logs: string[] = [];
  page.on("console", (message) => {
    if (["warning", "error"].includes(message.type())) logs.push(message.text());
  });
  page.on("pageerror", (error) => logs.push(`uncaught ${error.message || error.stack}`));
  return Object.assign(page, { logs });
}

/** An ordinary Firefox, driven over WebDriver BiDi. All but loopback goes to a proxy that is not there. */
export const launchFirefox = (): Promise<Browser> =>
  firefox.launch({
    channel: "moz-firefox",
    executablePath: locate("FIREFOX", ["firefox-esr", "firefox"]),
    firefoxUserPrefs: {
      "network.proxy.type": 1,
      "network.proxy.socks": "127.0.0.1",
      "network.proxy.socks_port": 1,
      "network.proxy.socks_remote_dns": true,
      "network.proxy.failover_direct": false,
    },
  });
