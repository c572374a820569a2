// Gets a beacon to the collector.

import { warn } from "../page/handle.ts";

/** Retries wait 1, 4 and 16 seconds. */
const RETRIES = 3;

/** Returns the function that sends a beacon's text. A retry is sent only while `maySend` holds. */
export function courier(endpoint: string, maySend: () => boolean): (body: string) => void {
  let hasWarned = false;
  function warnOnce(problem: string): void {
    if (!hasWarned) warn(problem);
    hasWarned = true;
  }

  /** Uses `fetch`, since `sendBeacon` always sends cookies and never says whether it arrived. */
  async function deliver(body: string, retries = 0): Promise<void> {
    if (!maySend()) return;
    // From the page's own address, since a `<base>` may name another origin.
    const { href } = new URL(`${endpoint.replace(/\/+$/, "")}/v1/beacon`, location.href);
    const { status } = await fetch(href, {
      method: "POST",
      // A string goes as `text/plain`, which needs no preflight.
      body,
      keepalive: true,
      credentials: "omit",
      // The referrer would otherwise hold the query string, for a collector on the same origin.
      referrerPolicy: "origin",
    }).catch(() => ({ status: 0 }));
    if ((!status || status === 429 || status >= 500) && retries < RETRIES)
      setTimeout(() => deliver(body, retries + 1), 1000 * 4 ** retries);
    else if (!status || status >= 300) {
      const cause = status
        ? "did not take a beacon. Its response says why."
        : "cannot be reached. Is it in connect-src?";
      warnOnce(`${href} ${cause}`);
    }
  }
  return (body) =>
    void deliver(body).catch((error) => warnOnce(`${endpoint} got no beacon. ${error}`));
}
