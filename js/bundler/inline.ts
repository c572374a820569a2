// Writes bytes as a JavaScript expression that gzips well.
//
// Base64 shifts repeats out of step, which costs a third more after gzip. Here a byte always becomes the
// same one or two characters, the commonest bytes one. All are printable ASCII, so the script reads the
// same in a page of any encoding.

const FIRST = 40;
/** `(` to `~`. The string is quoted with `"`, which comes earlier. */
const ALPHABET = 87;
/** The last three characters each start a pair. */
const SINGLES = ALPHABET - 3;

export function inline(bytes: Uint8Array): string {
  const counts = new Array<number>(256).fill(0);
  for (const byte of bytes) counts[byte] = (counts[byte] ?? 0) + 1;
  const byRank = [...counts.keys()].sort((a, b) => (counts[b] ?? 0) - (counts[a] ?? 0) || a - b);
  const spell = (rank: number): string =>
    rank < SINGLES
      ? String.fromCharCode(FIRST + rank)
      : String.fromCharCode(FIRST + SINGLES - 1 + Math.floor(rank / SINGLES), FIRST + (rank % SINGLES));
  const spellings = new Map(byRank.map((byte, rank) => [byte, spell(rank)]));
  const text = Array.from(bytes, (byte) => spellings.get(byte)).join("");
  return `{
    const text = ${JSON.stringify(text)}, table = atob("${Buffer.from(byRank).toString("base64")}");
    const bytes = new Uint8Array(${bytes.length});
    for (let read = 0, written = 0; written < ${bytes.length}; ) {
      let rank = text.charCodeAt(read++) - ${FIRST};
      if (rank >= ${SINGLES}) rank = (rank - ${SINGLES - 1}) * ${SINGLES} + text.charCodeAt(read++) - ${FIRST};
      bytes[written++] = table.charCodeAt(rank);
    }
    return bytes;
  }`;
}
