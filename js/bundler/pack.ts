// Writes a WebAssembly module as a string that gzips better than the module itself does.
//
// gzip counts bytes, and cannot tell an opcode from an operand. Here each common instruction is one token, tokens
// and operands are numbered from the commonest, and low numbers are spelled with the letters that the text around
// them uses most. Sizes of functions are left out. All is printable ASCII, so the script reads the same in a page
// of any encoding.

import assert from "node:assert/strict";
import { CODE_SECTION, leb, partsOf } from "./instructions.ts";
import { SHIFT, unpack } from "./unpack.ts";

/** Printable ASCII that is safe in a string and in an inline script, the commonest in text and code first. */
const DIGITS =
  "etn orasild,p)c.uh(=gymwf:b0v]>k-;[x?1_A}S|{#*/4&!CIR2+JE35O$6T'N8M^7LPBFQUW%DHjq@VY9zKXGZ`~";
/** A number ends at a digit below this. */
const LAST = 80;
/** What follows a token's bytes, in the order of unpack.wat's table. */
const [NOTHING, OPERAND, END_OF_FUNCTION, TEXT, END] = [0, 1, 2, 3, 4];

/** An instruction that occurs this often gets a token of its own, operands and all. */
const COMMON = 40;

function spell(value: number): string {
  let spelled = DIGITS.charAt(value % LAST);
  for (
    let high = Math.floor(value / LAST);
    high > 0;
    high = Math.floor((high - 1) / (DIGITS.length - LAST))
  ) {
    spelled = DIGITS.charAt(LAST + ((high - 1) % (DIGITS.length - LAST))) + spelled;
  }
  return spelled;
}

const spellAll = (values: number[]): string => values.map(spell).join("");

function spellText(bytes: number[]): string {
  const one = (byte: number, character = String.fromCharCode(byte)): string =>
    byte === 0 ? "`" : DIGITS.slice(0, -2).includes(character) ? character : `~${spell(byte)}`;
  return spell(bytes.length) + bytes.map((byte) => one(byte)).join("");
}

function tally(keys: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** The arguments of `unpack`. `module` is unpack.wat, assembled. */
export function pack(wasm: Uint8Array, module: Uint8Array): Parameters<typeof unpack> {
  const { before, functions, after } = partsOf(wasm);
  const counts = tally(
    functions.flatMap(({ code }) => code.map((instruction) => `${instruction.bytes}`)),
  );
  const [steps, section] = [[] as [token: number[], rest: string][], leb(functions.length)];
  const headLength = section.length;
  for (const { locals, code } of functions) {
    // Two bytes wait for the size.
    steps.push([[0, 0, ...locals, NOTHING], ""]);
    const body = [...locals];
    for (const [at, { bytes, split }] of code.entries()) {
      if (split && (counts.get(`${bytes}`) ?? 0) < COMMON) {
        steps.push([[...split[0], OPERAND], spell(split[1])]);
        body.push(...split[0], ...leb(split[1]));
      } else {
        steps.push([[...bytes, at === code.length - 1 ? END_OF_FUNCTION : NOTHING], ""]);
        body.push(...bytes);
      }
    }
    section.push((body.length & 127) | 128, body.length >> 7, ...body);
  }
  const head = [...before, CODE_SECTION, ...leb(section.length)];
  steps.unshift([[TEXT], spellText([...head, ...section.slice(0, headLength)])]);
  steps.push([[TEXT], spellText([...after])], [[END], ""]);

  const tokens = [...tally(steps.map(([token]) => `${token}`))]
    .sort((a, b) => b[1] - a[1])
    .map(([key]) => key);
  const entries = tokens
    .map((key) => key.split(",").map(Number))
    .flatMap((token) => [token.length - 1, ...token]);
  const values = Array.from(
    { length: 95 },
    (_, at) => 32 + Math.max(0, DIGITS.indexOf(String.fromCharCode(32 + at))),
  );
  const text =
    String.fromCharCode(...values) +
    spellAll([...entries, 255]) +
    steps.map(([token, rest]) => spell(tokens.indexOf(`${token}`)) + rest).join("");
  const unpacker = String.fromCharCode(...module.map((byte) => byte + SHIFT));
  const expected = Uint8Array.from([...head, ...section, ...after]);
  assert.ok(WebAssembly.validate(expected), "the repacked module is not valid");
  assert.deepEqual(unpack(unpacker, text, expected.length), expected);
  return [unpacker, text, expected.length];
}
