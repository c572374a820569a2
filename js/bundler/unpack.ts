// Runs unpack.wat, in the visitor's browser.

/** Makes the commonest bytes of `unpacker` printable, past `"`. */
export const SHIFT = 35;

/** `unpacker` is that module, a character to a byte. */
export function unpack(unpacker: string, text: string, size: number): Uint8Array<ArrayBuffer> {
  const module = new WebAssembly.Module(
    Uint8Array.from(unpacker, (character) => character.charCodeAt(0) - SHIFT),
  );
  const { m: memory, u: run } = new WebAssembly.Instance(module).exports as {
    m: WebAssembly.Memory;
    u(): void;
  };
  new TextEncoder().encodeInto(text, new Uint8Array(memory.buffer));
  run();
  return new Uint8Array(memory.buffer, 0x20000, size);
}
