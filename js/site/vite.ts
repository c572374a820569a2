// `hedgerow/vite`.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin, ResolvedConfig } from "vite";
import type { ServerConfig } from "./config.js";
import type { Crawlers } from "./crawlers.js";
import { rewrite } from "./node/rewriter.ts";

/** The keys of hedgerow.toml. */
export interface Options extends Omit<ServerConfig, "snapshot"> {
  /** A snapshot file, from Vite's root. */
  snapshot?: string;
  /** Who is told to keep out, in robots.txt. */
  crawlers?: Crawlers;
  build?: {
    /** Makes the output reproducible. */
    seed?: number;
    include?: readonly string[];
    exclude?: readonly string[];
    /** Content signals to state, such as `search=yes,ai-train=no`. */
    robots?: string;
    /** The site's public origin, so that robots.txt can name its licence. */
    site?: string;
    /** The line that stands for sealed text while JavaScript is off. */
    fallback?: string;
    /** Withholds contacts from data files, such as search indexes and feeds. */
    scrub?: boolean;
  };
}

/** What VitePress adds to Vite's config. It writes its pages after Vite has finished. */
interface VitePress {
  outDir: string;
  /** Vite's own is silenced. */
  logger: ResolvedConfig["logger"];
  buildEnd?: (site: VitePress) => unknown;
}

/** VitePress resolves a config for the browser and one for the server. */
const hooked = new WeakSet<VitePress>();

function protect(dir: string, config: ResolvedConfig, options: Options | undefined): void {
  const file = [resolve(config.root, "hedgerow.toml").replaceAll("\\", "/")].find(existsSync);
  const json = options || !file ? JSON.stringify(options ?? {}) : undefined;
  const { status, output, errors } = rewrite(({ plugin }) =>
    plugin(dir, config.base, file, json, config.root),
  );
  if (status) throw new Error(errors.trim());
  if (errors) config.logger.warn(errors.trim());
  config.logger.info(`Hedgerow: ${output.trim()}`);
}

/** Runs `hedgerow build` on what `vite build` writes. With no options, it reads hedgerow.toml. */
export default function hedgerow(options?: Options): Plugin {
  let config: ResolvedConfig & { vitepress?: VitePress };
  return {
    name: "hedgerow",
    configureServer() {
      config.logger.info(
        "Hedgerow: pages are protected only by `vite build`. Check them with `vite preview`.",
      );
    },
    configResolved(resolved) {
      config = resolved;
      const site = config.vitepress;
      if (!site || hooked.has(site)) return;
      hooked.add(site);
      const { buildEnd } = site;
      site.buildEnd = async (built) => {
        await buildEnd?.(built);
        protect(site.outDir, { ...resolved, logger: site.logger }, options);
      };
    },
    writeBundle: {
      order: "post",
      sequential: true,
      handler({ dir }, bundle) {
        const isServer = config.build.ssr || this.environment?.config.consumer === "server";
        if (!dir || config.vitepress || isServer || config.build.lib) return;
        if (Object.keys(bundle).some((name) => name.endsWith(".html")))
          protect(dir, config, options);
        else
          config.logger.warn(
            "Hedgerow: Vite wrote no page, so nothing is protected. Run `hedgerow build` on the " +
              "finished site, or use hedgerow/server.",
          );
      },
    },
  };
}
