// WebKitGTK, behind as much of Playwright's interface as the page tests use. Playwright cannot drive it, so this
// speaks plain WebDriver. A session has one current window, and each command first switches to its own.

import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import type { Browser } from "playwright-core";
import { PNG } from "pngjs";
import { freePort, until } from "./server.ts";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const KEYS: Record<string, string> = {
  ControlOrMeta: "\ue009",
  Enter: "\ue007",
  Backspace: "\ue003",
  End: "\ue010",
  Tab: "\ue004",
  Shift: "\ue008",
  ArrowRight: "\ue014",
};
/** All but loopback goes to a proxy that is not there. */
const FLAGS = ["--automation", "--proxy=socks5://127.0.0.1:1", "--ignore-host=127.0.0.1"];

type Send = <T>(path: string, body?: object) => Promise<T>;
type Listener = (message: { type(): string; text(): string }) => void;

/** WebKit mutes its console under automation. A page whose logs matter must load this first. */
export const CONSOLE = `window.logged = [];
  console.warn = console.error = (...parts) => logged.push(parts.join(" "));
  addEventListener("error", (event) => logged.push("uncaught " + event.message));
  document.currentScript.remove();`;

/** They lie over the page's edges, and fade in their own time. */
function withoutScrollbars(picture: Buffer): Buffer {
  const whole = PNG.sync.read(picture);
  const cut = new PNG({ width: whole.width - 8, height: whole.height - 8 });
  PNG.bitblt(whole, cut, 0, 0, cut.width, cut.height);
  return PNG.sync.write(cut, { filterType: 0, deflateLevel: 1 });
}

function pageOn(command: Send): object {
  const listeners: Listener[] = [];
  async function send<T>(path: string, body?: object): Promise<T> {
    const value = await command<T>(path, body);
    const lines = await command<string[]>("execute/sync", {
      script: "return window.logged?.splice(0) ?? []",
      args: [],
    });
    for (const line of lines)
      for (const listener of listeners) listener({ type: () => "warning", text: () => line });
    return value;
  }
  // A CSP does not apply to a driver's own script, but would to `eval` in it.
  const run = (body: string, ...args: unknown[]): Promise<unknown> =>
    send("execute/sync", { script: body, args });
  const evaluate = (work: unknown, argument?: unknown): Promise<unknown> =>
    typeof work === "string"
      ? run(
          /^\s*(\{|for )|;\s*\S/.test(work)
            ? `return (0, eval)(${JSON.stringify(work)})`
            : `return (${work})`,
        )
      : run(`return (${work})(arguments[0])`, argument);
  const $$eval = (selector: string, work: unknown): Promise<unknown> =>
    run(`return (${work})([...document.querySelectorAll(arguments[0])])`, selector);
  const $eval = (selector: string, work: unknown): Promise<unknown> =>
    $$eval(selector, `([element]) => (${work})(element)`);
  const find = (value: string): Promise<Record<string, string>> =>
    send("element", { using: "css selector", value });
  const act = (type: string, actions: object[]): Promise<unknown> =>
    send("actions", { actions: [{ type, id: type, actions }] });
  const point = async (selector: string, ...more: object[]): Promise<unknown> =>
    act("pointer", [{ type: "pointerMove", origin: await find(selector), x: 0, y: 0 }, ...more]);
  return {
    ...{ evaluate, $eval, $$eval },
    on: (event: string, listener: Listener) => event === "console" && listeners.push(listener),
    goto: (url: string) => send("url", { url }),
    reload: () => send("refresh", {}),
    content: () => evaluate("document.documentElement.outerHTML"),
    textContent: (selector: string) => $eval(selector, "(element) => element.textContent"),
    innerHTML: (selector: string) => $eval(selector, "(element) => element.innerHTML"),
    inputValue: (selector: string) => $eval(selector, "(element) => element.value"),
    locator: (selector: string) => ({
      count: () => $$eval(selector, "(all) => all.length"),
      allTextContents: () => $$eval(selector, "(all) => all.map((element) => element.textContent)"),
    }),
    addScriptTag: ({ url }: { url: string }) =>
      evaluate(
        `new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src: "${url}", onload: () => onload() })))`,
      ),
    waitForTimeout: setTimeout,
    waitForFunction: (test: string) => until(() => evaluate(test)),
    // The driver gives the last frame that was drawn, which may be older than the page.
    async screenshot() {
      for (let last = ""; ; ) {
        await evaluate(
          "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
        const shot = await send<string>("screenshot");
        if (shot === last) return withoutScrollbars(Buffer.from(shot, "base64"));
        last = shot;
      }
    },
    fill: async (selector: string, text: string) =>
      send(`element/${(await find(selector))[ELEMENT]}/value`, { text }),
    hover: (selector: string) => point(selector),
    click: (selector: string, options?: { button: "right" }) =>
      point(
        selector,
        ...["pointerDown", "pointerUp"].map((type) => ({ type, button: options ? 2 : 0 })),
      ),
    keyboard: {
      press(chord: string) {
        const keys = chord.split("+").map((key) => KEYS[key] ?? key);
        const each = (type: string, order: string[]): object[] =>
          order.map((value) => ({ type, value }));
        return act("key", [...each("keyDown", keys), ...each("keyUp", keys.toReversed())]);
      },
    },
  };
}

export async function launchWebKit(): Promise<Browser> {
  const port = await freePort();
  const driver = spawn(
    process.env.XVFB_RUN ?? "xvfb-run",
    ["-a", process.env.WEBKITDRIVER ?? "WebKitWebDriver", `--port=${port}`],
    {
      // Left to choose, it paints each tile with whichever of two painters is free, and they round differently.
      env: {
        ...process.env,
        WEBKIT_SKIA_ENABLE_CPU_RENDERING: "1",
        NO_AT_BRIDGE: "1",
      },
      stdio: "ignore",
      detached: true,
    },
  );
  async function request<T>(
    path: string,
    body?: object,
    method = body ? "POST" : "GET",
  ): Promise<T> {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit, ${path}: ${value.error}: ${value.message}`);
    return value;
  }
  await until(() => request("status").catch(() => {}));
  const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { args: FLAGS } } };
  const session = `session/${(await request<{ sessionId: string }>("session", { capabilities })).sessionId}`;
  const [first, open] = [await request<string>(`${session}/window`), new Set<string>()];
  let current = first;
  const switchTo = async (handle: string): Promise<void> => {
    if (handle !== current) await request(`${session}/window`, { handle });
    current = handle;
  };
  const browser = {
    async newPage() {
      const { handle } = await request<{ handle: string }>(`${session}/window/new`, {
        type: "window",
      });
      open.add(handle);
      return pageOn((path, body) =>
        switchTo(handle).then(() => request(`${session}/${path}`, body)),
      );
    },
    contexts: () => [
      {
        async close() {
          for (const handle of open)
            await switchTo(handle).then(() => request(`${session}/window`, undefined, "DELETE"));
          open.clear();
          await switchTo(first);
        },
      },
    ],
    async close() {
      await request(session, undefined, "DELETE").finally(() =>
        process.kill(-(driver.pid as number)),
      );
    },
  };
  return browser as unknown as Browser;
}
