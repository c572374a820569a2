// Imports that the bundler resolves.

declare module "*.txt" {
  const text: string;
  export default text;
}

declare module "hedgerow:wasm" {
  /** Makes a fresh instance of the page module. `start` is documented in src/lib.rs. */
  export default function instantiate(): {
    start(
      window: Window,
      given: unknown,
      script: HTMLElement | undefined,
      loader: {
        /** Wraps a function so that nothing it throws reaches the page. */
        guard: unknown;
        /** Is given each early copy of the notice once it has been placed. */
        hideNotice(copy: HTMLElement): void;
        /** The same, for the last copy. */
        setAside(copy: HTMLElement): void;
        /** Whether more than this many characters stand ahead of the first copy. */
        comesLate(limit: number): boolean;
        /** Inserts a copy unless the page's CSS reacts to it. */
        tryInsert(place: [parent: Element, copy: Element, next: Node | null]): boolean;
        /** Whether a build's notice has these words, and may stay until the command "wake". */
        stays(words: string): boolean;
        /** Returns the function that takes "on", "off" and "stop". */
        startVeil(settings: never): unknown;
      },
    ): ((command: string) => void) | undefined;
    /** These three are not in hedgerow.notice.js. See src/veil.rs. */
    decoy(key: number, text: string): string;
    decoy_link(key: number, href: string): string;
    cut(key: number, text: string): string[];
    /** Only in the npm package. See src/render.rs. */
    render(
      given: unknown,
      key: string,
      lang: string,
    ): string | { id: string; text: string; html: string };
  };
}

/** crates/site/wasm. */
declare module "hedgerow:rewriter" {
  export function initSync(options: { module: Uint8Array | WebAssembly.Module }): void;
  export function pause_milliseconds(): number;
  export class Server {
    constructor(
      options: string,
      snapshot: string,
      full: string,
      notice: string,
      unveil: string,
      lift: string,
    );
    lines(): string[];
    route(method: string, target: string, headers: string): Trip;
  }
  export interface Trip {
    request(): string;
    crawler(): string | undefined;
    is_left_alone(): boolean;
    respond(status: number, headers: string): boolean;
    push(chunk: Uint8Array): void;
    pause(): void;
    end(): void;
    head(): string | undefined;
    body(): Uint8Array<ArrayBuffer>;
    is_last(): boolean;
    free(): void;
  }
  export function command(args: string[]): string;
  export function plugin(
    dir: string,
    base: string,
    file: string | undefined,
    options: string | undefined,
    root: string,
  ): string;
}

/** pkg/rewriter.wasm, as a runtime that imports WebAssembly gives it. */
declare module "hedgerow:compiled" {
  const compiled: WebAssembly.Module;
  export default compiled;
}

/** The text of pkg/hedgerow.js, pkg/hedgerow.notice.js, pkg/unveil.js and pkg/lift.js. */
declare module "hedgerow:scripts" {
  export const full: string;
  export const notice: string;
  export const unveil: string;
  export const lift: string;
}

/** crates/guard/wasm. */
declare module "hedgerow:guard" {
  export default function load(options: { module_or_path: Uint8Array | URL }): Promise<unknown>;
  export function check(
    call: string,
    policy: string,
    workspace: string,
    home: string,
    files?: object,
  ): string;
  export function redact(text: string): string;
}
