import type { Notice, Snapshot } from "./types.js";
export type Purpose = "personal-data" | "bulk-copying" | "probing" | "deceptive-reuse";
export interface Config {
    /** `false` switches Hedgerow off. */
    enabled?: boolean;
    /** The uses that the built-in notices refuse. */
    purposes?: readonly ("personal-data" | "bulk-copying" | "probing" | "deceptive-reuse")[];
    /** Notices of your own, added to the snapshot. */
    notices?: readonly Notice[];
    /** A snapshot to use in place of the built-in one. */
    snapshot?: Snapshot;
    /** Who can perceive the notice. */
    placement?: "hidden" | "accessible" | "no-reader-view" | "visible";
    /** Set this if no framework hydrates the page. */
    static?: boolean;
    /** A selector for elements to stay out of. */
    exclude?: string;
    /** Paths with no notice, no veil and no beacon. */
    excludePaths?: readonly string[];
    /** A collector to report automated visits to. */
    endpoint?: string;
    /** Holds beacons until `consent()`. */
    requireConsent?: boolean;
    veil?: {
        /** Veils every email address and phone number, and links to them. */
        contacts?: boolean;
        /** Veils the text of the elements that match this selector. */
        selector?: string;
        /** How text is veiled. */
        mode?: "sealed" | "spans";
    };
}
export interface ServerOnly {
    veil?: {
        /** The country of phone numbers, such as `ES`, where a page's `lang` does not say. */
        region?: string;
    };
    /** Gives the built-in notices the page's language. */
    translate?: boolean;
    /** Adds the terms for machines, in headers, robots.txt and tdmrep.json. */
    signals?: boolean;
    /** Adds the script, which the veil and beacons need. */
    script?: boolean;
}
export type ServerConfig = Omit<Config, "enabled"> & ServerOnly;
