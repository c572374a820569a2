// Keeps text from a regular expression, and from nobody who reads this. The first byte is the key.
// crates/site/html/src/veil.rs writes the same format.

const masked = (key: number, bytes: Iterable<number>): Uint8Array =>
  Uint8Array.from(bytes, (byte, at) => byte ^ (key + at * 167));

export function scramble(text: string, key: number): string {
  let binary = String.fromCharCode(key & 255);
  for (const byte of masked(key, new TextEncoder().encode(text)))
    binary += String.fromCharCode(byte);
  return btoa(binary);
}

export function unscramble(scrambled: string): string {
  const [key = 0, ...bytes] = Array.from(atob(scrambled), (byte) => byte.charCodeAt(0));
  return new TextDecoder().decode(masked(key, bytes));
}
