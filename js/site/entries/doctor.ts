// For `hedgerow doctor`: runs in the owner's page before any of its scripts, and watches what Hedgerow does.
// crates/site/doctor/src/visit.rs reads the result.

import { running } from "../page/handle.ts";
import { read } from "./reading.ts";

const CONTACT = /^(mailto|tel|sms):/i;
const pause = (milliseconds: number): Promise<unknown> =>
  new Promise((done) => setTimeout(done, milliseconds));
const warnings = new Set<string>();
const violations = new Map<string, SecurityPolicyViolationEvent>();
let beacon: Promise<{ url: string; status: number; answer: string }> | undefined;
let heldOut = false;

// The default is 250.
performance.setResourceTimingBufferSize(10_000);
addEventListener("securitypolicyviolation", (event) => {
  if (event.disposition === "enforce")
    violations.set(event.effectiveDirective + event.blockedURI, event);
});

/** A bundler gives the module any name, so its own warning tells whose WebAssembly was blocked. */
const isOurs = ({ blockedURI }: SecurityPolicyViolationEvent): boolean =>
  blockedURI === "wasm-eval"
    ? [...warnings].some((warning) => warning.includes("wasm-unsafe-eval"))
    : /hedgerow|\/v1\/beacon/i.test(blockedURI);

const { warn } = console;
console.warn = (...parts: unknown[]): void => {
  if (typeof parts[0] === "string" && parts[0].startsWith("Hedgerow: "))
    warnings.add(parts[0].slice(10));
  warn(...parts);
};

const send = fetch.bind(window);
window.fetch = (url, request) => {
  if (typeof url !== "string" || !url.endsWith("/v1/beacon")) return send(url, request);
  const told = JSON.parse(`${request?.body}`);
  heldOut = told.notice === "control";
  // With no sign at load, the collector does not learn from this visit.
  const response = send(url, { ...request, body: JSON.stringify({ ...told, signsAtLoad: [] }) });
  beacon ??= response.then(
    async (reply) => ({
      url,
      status: reply.status,
      answer: (await reply.clone().text()).trim().slice(0, 300),
    }),
    () => ({ url, status: 0, answer: "" }),
  );
  return response;
};

/** What the DOM holds. Asked in the usual way, a veiled node would answer with its real value. */
const held = (node: Node): string => Reflect.get(Node.prototype, "nodeValue", node) ?? "";

/** The page's own text nodes and contact links, each with what it holds now. */
function contents(): Map<Node, string> {
  const [all, walker] = [
    new Map<Node, string>(),
    document.createTreeWalker(document, NodeFilter.SHOW_TEXT),
  ];
  while (walker.nextNode()) all.set(walker.currentNode, held(walker.currentNode));
  for (const link of document.links) {
    const href = Element.prototype.getAttribute.call(link, "href") ?? "";
    if (CONTACT.test(href)) all.set(link, href.replace(CONTACT, "").replace(/\?.*/, ""));
  }
  return all;
}

async function examine(marks: string): Promise<object> {
  const notices = (): Element[] => [...document.querySelectorAll(marks)];
  // An app may start Hedgerow late.
  for (let waited = 0; waited < 3000 && !running(); waited += 100) await pause(100);
  running()?.consent();
  // The veil works in slices.
  let html = "";
  for (let rounds = 0; rounds < 10 && html !== document.documentElement.outerHTML; rounds++) {
    html = document.documentElement.outerHTML;
    await pause(500);
  }
  const silence = pause(15_000).then(() => ({ url: "the collector", status: 0, answer: "" }));
  const collector = beacon && (await Promise.race([beacon, silence]));
  const linked = document.querySelectorAll<HTMLLinkElement>(
    "link[href]:is([rel~=alternate][type], [rel~=modulepreload], [rel~=prefetch], [as=script], [as=fetch])",
  );
  const loaded = (performance.getEntriesByType("resource") as PerformanceResourceTiming[]).filter(
    (resource) => ["script", "fetch", "xmlhttprequest"].includes(resource.initiatorType),
  );
  const facts = {
    ...{
      html,
      collector,
      heldOut,
      url: location.href,
      started: !!running(),
      scriptless:
        !!document.querySelector("link[data-hedgerow]") &&
        !document.querySelector("script[data-hedgerow][src]"),
      // biome-ignore lint/performance/useDomNodeTextContent: this is what some scrapers read
      shown: document.body?.innerText ?? "",
    },
    underBody: notices().some((notice) => notice.matches("html > *, body > *")),
    inText: notices().some((notice) => !notice.matches("html > *, body > *")),
    files: [...Array.from(linked, (link) => link.href), ...loaded.map((resource) => resource.name)],
    warnings: [...warnings],
    blocked: [...violations.values()]
      .filter(isOurs)
      .map((violation) => [
        violation.effectiveDirective,
        violation.blockedURI,
        violation.originalPolicy,
      ]),
  };
  // Whatever changes when Hedgerow stops was veiled.
  const before = contents();
  running()?.stop();
  const veiled = [...contents()].filter(
    ([node, text]) => before.has(node) && before.get(node) !== text,
  );
  const unveiled = document.documentElement.outerHTML;
  return { ...facts, unveiled, veiled: veiled.map(([, text]) => text) };
}

Object.assign(window, { hedgerowDoctor: examine, hedgerowRead: read });
