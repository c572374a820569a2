// `hedgerow/vite`.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin, ResolvedConfig } from "vite";
import { rewrite } from "./node/rewriter.ts";
import type { Config } from "./types.js";

/** The keys of hedgerow.toml. */
export interface Options extends Omit<Config, "enabled" | "snapshot"> {
  /** A snapshot file, from Vite's root. */
  snapshot?: string;
  /** Whether built-in notices take the page's language. */
  translate?: boolean;
  build?: {
    /** Makes the output reproducible. */
    seed?: number;
    include?: readonly string[];
    exclude?: readonly string[];
    /** Content signals for robots.txt, such as `search=yes,ai-train=no`. */
    robots?: string;
    /** The line that stands for sealed text while JavaScript is off. */
    fallback?: string;
  };
}

/** Runs `hedgerow build` on what `vite build` writes. With no options, it reads hedgerow.toml. */
export default function hedgerow(options?: Options): Plugin {
  let config: ResolvedConfig;
  return {
    name: "hedgerow",
    configureServer() {
      config.logger.info(
        "Hedgerow: pages are protected only by `vite build`. Check them with `vite preview`.",
      );
    },
    configResolved(resolved) {
      config = resolved;
    },
    writeBundle: {
      order: "post",
      sequential: true,
      handler({ dir }, bundle) {
        // A server build or a library has no pages.
        if (!dir || !Object.keys(bundle).some((name) => name.endsWith(".html"))) return;
        const file = [resolve(config.root, "hedgerow.toml").replaceAll("\\", "/")].find(existsSync);
        const json = options || !file ? JSON.stringify(options ?? {}) : undefined;
        const { status, output, errors } = rewrite(({ plugin }) =>
          plugin(dir, config.base, file, json, config.root),
        );
        if (status) this.error(errors.trim());
        if (errors) config.logger.warn(errors.trim());
        config.logger.info(`Hedgerow: ${output.trim()}`);
      },
    },
  };
}
