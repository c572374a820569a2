/** One wording of the site's terms. */
export interface Notice {
    /** 1 to 64 letters, digits or `-_.:`, unique in its snapshot. */
    id: string;
    /** The words of the last copy. */
    text: string;
    /** The words of the early copies. Defaults to `text`. */
    brief?: string;
    /** Relative to the other weights. Defaults to 1. */
    weight?: number;
    /** A language tag such as `de`. A page picks among the notices that suit its `<html lang>` best. */
    lang?: string;
    /** Where in the main text it goes. Defaults to `early`. */
    position?: "early" | "beside" | "last";
}
/** The notices on offer, and how often to pick each. */
export interface Snapshot {
    version?: number;
    id?: string;
    /** The share of views that get no notice, from 0 to 0.5. */
    control?: number;
    notices: readonly Notice[];
}
export type Purpose = "personal-data" | "bulk-copying" | "probing" | "deceptive-reuse";
export interface Config {
    /** `false` switches Hedgerow off. */
    enabled?: boolean;
    /** Replaces the built-in snapshot. */
    snapshot?: Snapshot;
    /** Notices of your own, added to the snapshot. */
    notices?: readonly Notice[];
    /** The unwanted uses that built-in notices name. Defaults to all four. */
    purposes?: readonly Purpose[];
    /** Who can perceive the notice. Anything but `hidden` has a cost: see docs/site/page.md. */
    placement?: "hidden" | "accessible" | "no-reader-view" | "visible";
    /** Set this if no framework hydrates the page. Only a build or a server acts on it. */
    static?: boolean;
    /** A selector for regions to stay out of. */
    exclude?: string;
    /** Paths on which to do nothing. `*` stands for any text. */
    excludePaths?: readonly string[];
    /** A collector's address. With none, the page makes no request. */
    endpoint?: string;
    /** Hold beacons until `consent()`. */
    requireConsent?: boolean;
    /** Text to keep from scrapers. What each mode stops and costs is in docs/site/veil.md. */
    veil?: {
        /** Veils every email address and phone number, and links to them. */
        contacts?: boolean;
        /** Veils all the text of the elements that match. */
        selector?: string;
        mode?: "sealed" | "spans";
    };
}
export interface Handle {
    /** Takes the notice out, gives veiled text back, and stops reporting. */
    stop(): void;
    /** Looks for the notice's best place again, such as once the app has rendered. */
    hydrated(): void;
    /** Releases beacons, or with `false` holds them again. */
    consent(given?: boolean): void;
}
