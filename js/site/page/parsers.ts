// A script that fetches one of the site's pages and parses it must get that page as it was written.

/** Has `mend` called with each document that a script parses from text. */
export function afterParsing(mend: (parsed: Document) => void): void {
  const owners = { parseFromString: DOMParser.prototype, parseHTMLUnsafe: Document };
  for (const [name, owner] of Object.entries(owners)) {
    const parse = Reflect.get(owner, name);
    if (parse)
      Reflect.set(owner, name, function (this: unknown, ...given: unknown[]): Document {
        const parsed = parse.apply(this, given);
        mend(parsed);
        return parsed;
      });
  }
}
