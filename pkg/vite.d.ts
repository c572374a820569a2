import type { Plugin } from "vite";
import type { Crawlers } from "./crawlers.js";
import type { Config } from "./types.js";
/** The keys of hedgerow.toml. */
export interface Options extends Omit<Config, "enabled" | "snapshot"> {
    /** A snapshot file, from Vite's root. */
    snapshot?: string;
    /** Whether built-in notices take the page's language. */
    translate?: boolean;
    /** `false` writes the notice and its stylesheet, and no script. Not with a veil or an endpoint. */
    script?: boolean;
    /** Who is told to keep out, in robots.txt. */
    crawlers?: Crawlers;
    build?: {
        /** Makes the output reproducible. */
        seed?: number;
        include?: readonly string[];
        exclude?: readonly string[];
        /** Content signals for robots.txt, such as `search=yes,ai-train=no`. */
        robots?: string;
        /** The line that stands for sealed text while JavaScript is off. */
        fallback?: string;
        /** Takes veiled contacts out of search indexes, feeds and JSON-LD. */
        scrub?: boolean;
    };
}
/** Runs `hedgerow build` on what `vite build` writes. With no options, it reads hedgerow.toml. */
export default function hedgerow(options?: Options): Plugin;
