// Draws decoys with the module's help, and remembers what each stands for.

/** The module's exports. See src/decoys.rs. */
export interface Artist {
  decoy(key: number, text: string): string;
  decoy_link(key: number, href: string): string;
  /** Pieces, each followed by its filler. */
  cut(key: number, text: string): string[];
}

/**
 * Unseen characters around every decoy, by which a copy of it is known. `trim()` keeps them. The
 * space keeps a decoy's host name from running into the text after it.
 */
export const OPEN = "\u2064\u2063";
export const CLOSE = "\u205f\u2063";
export const isMarked = (text: string): boolean => text.includes(OPEN) || text.includes(CLOSE);
/** A page that keeps changing would otherwise be remembered without end. */
const REMEMBERED = 100_000;
const REDRAWS = 30;

const meanings = new Map<string, string>();
/** The page's real contacts that lie in the ranges that decoys are drawn from. */
const taken = new Set<string>();

function reservedContacts(text: string): string[] {
  if (!/example|[6\uff16]/i.test(text)) return [];
  const plain = text.normalize("NFKC").toLowerCase();
  const digitsJoined = plain.replace(/(\d)\W{1,3}(?=\d)/g, "$1");
  return [plain.match(/[\w.+-]{1,64}@example\.\w{3}/g), digitsJoined.match(/960\d{3}/g)].flatMap(
    (found) => found ?? [],
  );
}

/** No later decoy will equal a contact in `text`. */
export function avoid(text: string): void {
  for (const contact of reservedContacts(text)) taken.add(contact);
}

export function draw(artist: Artist["decoy"], key: number, text: string): string {
  avoid(text);
  for (let redraw = 0; ; redraw++) {
    const decoy = artist(key + redraw, text);
    const isReal = taken.size && reservedContacts(decoy).some((contact) => taken.has(contact));
    if (!isReal || redraw === REDRAWS) return decoy;
  }
}

export function remember(marked: string, text: string): void {
  if (meanings.size > REMEMBERED) meanings.clear();
  meanings.set(marked, text);
}

/** Puts a decoy between its marks, and notes that it stands for `text`. */
export function mark(decoy: string, text: string): string {
  const marked = OPEN + decoy + CLOSE;
  // Short texts, such as prices, often draw the same decoy.
  if ((meanings.get(marked) ?? text) !== text) return mark(`${decoy} `, text);
  remember(marked, text);
  return marked;
}

/** Replaces each whole decoy of this load with its real text. */
export const readThrough = (text: string): string =>
  text.replace(/\u2064\u2063[^\u2063]*\u2063/g, (marked) => meanings.get(marked) ?? marked);

/** The real text behind a decoy of which only the start, or the end, is left. */
export function meaningOfPart(part: string): string {
  const sought = part.toLowerCase();
  return [...meanings].findLast(([marked]) => marked.toLowerCase().includes(sought))?.[1] ?? "";
}
