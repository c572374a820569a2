// Reads as much of WebAssembly's binary format as the bundler rewrites.

export interface Instruction {
  bytes: number[];
  /** If it ends in an operand that is small and not negative: the bytes before that, and its value. */
  split?: [opcode: number[], operand: number];
}
export interface Parts {
  before: Uint8Array;
  functions: { locals: number[]; code: Instruction[] }[];
  after: Uint8Array;
}

const IMPORT_SECTION = 2;
export const CODE_SECTION = 10;
const within = (value: number, low: number, high: number): boolean => value >= low && value <= high;

/** Right whether it is read as signed or not. */
export const leb = (value: number): number[] =>
  value > 63 ? [(value & 127) | 128, ...leb(value >> 7)] : [value];

class Reader {
  at = 8;
  /** All that precedes the section. */
  readonly before: Uint8Array;

  /** Stops at the number of the section's entries. */
  constructor(
    readonly wasm: Uint8Array,
    section: number,
  ) {
    while (wasm[this.at] !== section) {
      this.byte();
      this.skipBytes(this.number());
    }
    this.before = wasm.subarray(0, this.at);
    this.numbers(2);
  }

  byte(): number {
    if (this.at >= this.wasm.length) throw new Error("the module ends early");
    return this.wasm[this.at++] as number;
  }

  number(): number {
    const low = this.byte();
    return low > 127 ? low - 128 + 128 * this.number() : low;
  }

  numbers(count: number): number[] {
    return Array.from({ length: count }, () => this.number());
  }

  skipBytes(count: number): void {
    this.at += count;
  }

  since(start: number): number[] {
    return [...this.wasm.subarray(start, this.at)];
  }

  /** Knows the instructions of the features that the bundler turns on. */
  instruction(): Instruction {
    const [start, code] = [this.at, this.byte()];
    const isAccess = within(code, 0x28, 0x3e);
    if (isAccess || [0x0c, 0x0d, 0x10, 0x41, 0x42].includes(code) || within(code, 0x20, 0x24)) {
      // The alignment goes with the opcode.
      this.numbers(isAccess ? 1 : 0);
      const [opcode, operand] = [this.since(start), this.number()];
      const isNegative = within(code, 0x41, 0x42) && (this.wasm[this.at - 1] ?? 0) > 63;
      return {
        bytes: this.since(start),
        split: isNegative || operand >= 2 ** 30 ? undefined : [opcode, operand],
      };
    }
    if (within(code, 0x02, 0x04) || within(code, 0x3f, 0x40)) this.number();
    else if (code === 0x11) this.numbers(2);
    else if (code === 0x0e) this.numbers(this.number() + 1);
    else if (within(code, 0x43, 0x44)) this.skipBytes(code === 0x43 ? 4 : 8);
    else if (code === 0xfc) this.numbers({ 8: 2, 9: 1, 10: 2, 11: 1 }[this.number()] ?? 0);
    return { bytes: this.since(start) };
  }
}

/** The code of each function, and what lies before and after. */
export function partsOf(wasm: Uint8Array): Parts {
  const reader = new Reader(wasm, CODE_SECTION);
  const functions = Array.from({ length: reader.number() }, () => {
    const [size, start] = [reader.number(), reader.at];
    reader.numbers(2 * reader.number());
    const [locals, code] = [reader.since(start), [] as Instruction[]];
    while (reader.at < start + size) code.push(reader.instruction());
    if (reader.at !== start + size)
      throw new Error("the module has an instruction that the bundler does not know");
    return { locals, code };
  });
  return { before: reader.before, functions, after: wasm.subarray(reader.at) };
}

/** Names each import by its position, so that a list in a list can stand for the object of imports. */
export function numberImports(wasm: Uint8Array): Uint8Array {
  const reader = new Reader(wasm, IMPORT_SECTION);
  const name = (index: number): number[] => [`${index}`.length, ...Buffer.from(`${index}`)];
  const entries = Array.from({ length: reader.number() }, (_, index) => {
    for (const _ of ["module", "field"]) reader.skipBytes(reader.number());
    // Only functions are imported: a kind and a type.
    return [...name(0), ...name(index), ...reader.numbers(2)];
  });
  const section = [...leb(entries.length), ...entries.flat()];
  return Uint8Array.from([
    ...reader.before,
    IMPORT_SECTION,
    ...leb(section.length),
    ...section,
    ...wasm.subarray(reader.at),
  ]);
}
