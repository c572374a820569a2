// `hedgerow serve`, and made-up beacons for it.

import { join } from "node:path";
import { folderWith, type Service, startHedgerow } from "../../harness/server.ts";

export const SITE = "https://www.example.com";
export const TOKEN = "token";

export const sqliteFile = (): string => join(folderWith(), "h.db");

export const beacon = (view: string, changes: object = {}): string =>
  JSON.stringify({
    ...{ version: 1, view, seq: 1, snapshot: "builtin-1", notice: "brief", path: "/" },
    ...{ signs: ["headless"], signsAtLoad: ["headless"] },
    ...{ clicks: 0, inputs: 0, submits: 0, scrolled: false, age: 0, closed: false },
    ...changes,
  });

export interface Collector extends Service {
  /** Sends a beacon from the address with this number. */
  send(source: number, view: string, changes?: object): Promise<Response>;
  get(path: string): Promise<Response>;
  stats(): Promise<{ visits: number; views: number; open: number }>;
}

export async function startCollector(
  db: string,
  flags: string[] = [],
  env = {},
): Promise<Collector> {
  const args = ["serve", "--db", db, "--trusted-proxy", "127.0.0.1", ...flags, "--site", SITE];
  const service = await startHedgerow(args, { HEDGEROW_ADMIN_TOKEN: TOKEN, ...env });
  const get = (path: string) =>
    fetch(service.origin + path, { headers: { authorization: `Bearer ${TOKEN}` } });
  return {
    ...service,
    get,
    stats: async () => (await get("/v1/stats")).json(),
    send: (source, view, changes) =>
      fetch(`${service.origin}/v1/beacon`, {
        method: "POST",
        headers: {
          origin: SITE,
          "x-forwarded-for": `198.18.${(source >> 8) & 255}.${source & 255}`,
        },
        body: beacon(view, changes),
      }),
  };
}
