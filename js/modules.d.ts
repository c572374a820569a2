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
      guard: unknown,
    ): ((command: string) => void) | undefined;
  };
}
