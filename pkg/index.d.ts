import type { Config } from "./config.js";
import type { Handle } from "./types.js";
export type { Config, Purpose } from "./config.js";
export type { Handle, Notice, Snapshot } from "./types.js";
/** Protects this page, in place of any Hedgerow that is at work in it. On a server it does nothing. */
export declare function protect(config?: Config): Handle;
export interface RenderedNotice {
    id: string;
    text: string;
    /** One hidden `<span>`, to put at the end of a paragraph. Its text is escaped. */
    html: string;
}
/**
 * A notice for an app to render itself, which reaches readers that run no JavaScript and hydrates
 * safely. The same `key`, such as the page's path, picks the same notice on the server and in the
 * browser. `lang` is the page's language, for a snapshot whose notices have one.
 *
 * @throws TypeError if `config` is wrong.
 */
export declare function notice(config?: Config, key?: string, lang?: string): RenderedNotice;
