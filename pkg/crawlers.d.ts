export type CrawlerKind = "training" | "ai-search" | "assistant" | "agent" | "search-engine" | "preview" | "feed-reader" | "monitor" | "other";
/** Each item is a kind, or a name such as `GPTBot`. A name outranks its kind. */
interface Lists {
    refuse?: readonly string[];
    allow?: readonly string[];
}
export interface Crawlers extends Lists {
    /** For paths that start so. The longest that has a word for a crawler decides. */
    paths?: readonly (Lists & {
        path: string;
    })[];
    /** Crawlers to add to the catalogue, by name. */
    known?: Record<string, {
        kind?: CrawlerKind;
        operator?: string;
        tokens?: readonly string[];
    }>;
}
export {};
