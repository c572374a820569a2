// Writes bytes as a JavaScript expression that gzips well.
//
// Base64 shifts repeats out of step, which costs a third more after gzip. Here a byte always becomes the
// same one or two characters, the commonest bytes one. All are printable ASCII, so the script reads the
// same in a page of any encoding.

/** Characters that a string literal or an inline `<script>` could misread are left out. */
const UNUSED = "\"'`\\<";
/** From the space to `|`. `}` and `~` each start a pair. */
const FIRST = 32;
const SINGLES = 93;

export function inline(bytes: Uint8Array): string {
  const counts = new Array<number>(256).fill(0);
  for (const byte of bytes) counts[byte] = (counts[byte] ?? 0) + 1;
  const byRank = [...counts.keys()].sort((a, b) => (counts[b] ?? 0) - (counts[a] ?? 0) || a - b);
  const spell = (code: number): string =>
    code < SINGLES
      ? String.fromCharCode(FIRST + code)
      : String.fromCharCode(FIRST + SINGLES - 1 + Math.floor(code / SINGLES), FIRST + (code % SINGLES));
  const free = [...Array(3 * SINGLES).keys()].filter(
    (code) => ![...UNUSED].some((c) => spell(code).includes(c)),
  );

  // A common byte that is itself a character keeps it, so the module's strings match those of the loader.
  const common = byRank.slice(0, SINGLES - UNUSED.length);
  const keeps = (byte: number): boolean =>
    common.includes(byte) && byte - FIRST < SINGLES && free.includes(byte - FIRST);
  const others = free.filter((code) => code >= SINGLES || !keeps(code + FIRST));
  const table = Buffer.alloc(3 * SINGLES);
  const spellings = new Map<number, string>();
  for (const byte of byRank) {
    const code = keeps(byte) ? byte - FIRST : others.shift();
    if (code === undefined) throw new Error("the alphabet is too small");
    table[code] = byte;
    spellings.set(byte, spell(code));
  }
  const text = Array.from(bytes, (byte) => spellings.get(byte)).join("");
  return `{
    const text = "${text}", table = atob("${table.toString("base64")}");
    const bytes = new Uint8Array(${bytes.length});
    for (let read = 0, written = 0; written < ${bytes.length}; ) {
      let code = text.charCodeAt(read++) - ${FIRST};
      if (code >= ${SINGLES}) code = (code - ${SINGLES - 1}) * ${SINGLES} + text.charCodeAt(read++) - ${FIRST};
      bytes[written++] = table.charCodeAt(code);
    }
    return bytes;
  }`;
}
