import type { Plugin } from "vite";
import type { ServerConfig } from "./config.js";
import type { Crawlers } from "./crawlers.js";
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
/** Runs `hedgerow build` on what `vite build` writes. With no options, it reads hedgerow.toml. */
export default function hedgerow(options?: Options): Plugin;
