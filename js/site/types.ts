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

export interface Handle {
  /** Takes the notice out, gives veiled text back, and stops reporting. */
  stop(): void;
  /** Looks for the notice's best place again, such as once the app has rendered. */
  hydrated(): void;
  /** Releases beacons, or with `false` holds them again. */
  consent(given?: boolean): void;
}
