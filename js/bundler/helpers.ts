// The helpers that wasm-bindgen's import shims call, under wasm-bindgen's names.
//
// Its own allow for threads, old engines and gigabytes of text, and cost a kilobyte more. The
// bundler pastes this file into the function that makes an instance, so each instance has its own
// state.

declare const wasm: {
  memory: WebAssembly.Memory;
};

/** Below this address is the module's static data. */
declare const CONSTANTS_END: number;

/** Rust holds JavaScript values by index. It knows the first 1,028, and free slots form a list. */
const heap: unknown[] = [...Array(1024), undefined, null, true, false];
let firstFree = 1028;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const constants = new Map<number, string>();
const encoder = new TextEncoder();
export let WASM_VECTOR_LEN = 0;

export const isLikeNone = (value: unknown): boolean => value == null;
export const getObject = (handle: number): unknown => heap[handle];
export const getDataViewMemory0 = (): DataView => new DataView(wasm.memory.buffer);
export const getArrayU8FromWasm0 = (at: number, length: number): Uint8Array =>
  new Uint8Array(wasm.memory.buffer, at, length);

/** Decoding is most of the cost of a call, and most strings are the same few names and selectors. */
export function getStringFromWasm0(at: number, length: number): string {
  const key = at < CONSTANTS_END ? at * 2 ** 14 + length : 0;
  const text = constants.get(key) ?? decoder.decode(getArrayU8FromWasm0(at, length));
  if (key) constants.set(key, text);
  return text;
}

export function addHeapObject(value: unknown): number {
  const handle = firstFree;
  firstFree = (heap[handle] as number | undefined) ?? handle + 1;
  heap[handle] = value;
  return handle;
}

export function takeObject(handle: number): unknown {
  const value = heap[handle];
  if (handle >= 1028) {
    heap[handle] = firstFree;
    firstFree = handle;
  }
  return value;
}

export function passStringToWasm0(
  text: string,
  allocate: (size: number, align: number) => number,
): number {
  const bytes = encoder.encode(text);
  WASM_VECTOR_LEN = bytes.length;
  const at = allocate(bytes.length, 1);
  getArrayU8FromWasm0(at, bytes.length).set(bytes);
  return at;
}
