// Tells when a notice that is in place, whoever put it there, needs looking after.

/**
 * Calls `disturbed` once a copy has been removed, moved, emptied, stripped of an attribute or made
 * part of an editor. Dialog libraries, for one, set `inert` on every child of `<body>` and later
 * take it off them all.
 *
 * It watches only the copies and their ancestors, since a copy can leave only as the child of one.
 */
export function watch(copies: Element[], disturbed: () => void): MutationObserver {
  const checks = copies.map((copy) => {
    const [parent, names] = [copy.parentElement, copy.getAttributeNames()];
    return () => {
      // At once, since a browser loses what is typed beside an inert element.
      if (parent?.isContentEditable) copy.remove();
      return (
        copy.isConnected &&
        copy.parentNode === parent &&
        copy.firstChild &&
        names.every((name) => copy.hasAttribute(name))
      );
    };
  });
  const observer = new MutationObserver(() => {
    if (checks.every((isIntact) => isIntact())) return;
    observer.disconnect();
    disturbed();
  });
  for (const copy of copies)
    for (let node: Node | null = copy; node; node = node.parentNode)
      observer.observe(node, { childList: true, attributes: true });
  return observer;
}

/** A stylesheet that is still loading may hide a copy's host, or hold a rule that the copy disturbs. */
export function afterStyles(check: () => void, signal: AbortSignal): void {
  const links = document.querySelectorAll<HTMLLinkElement>("link[rel~=stylesheet]");
  if ([...links].some((link) => !link.sheet))
    document.addEventListener("readystatechange", check, { signal });
}
