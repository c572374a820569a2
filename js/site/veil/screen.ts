// Finds what is on screen, wherever the page is scrolled to.

/** After this many siblings below the screen, the rest are taken to be below it too. */
const BELOW = 50;

export function onScreen(elements: Iterable<Element>): Element[] {
  const found: Element[] = [];
  let below = 0;
  for (const element of elements) {
    const { top, bottom, height } = element.getBoundingClientRect();
    if (top > innerHeight) below++;
    else if (bottom > 0)
      found.push(...(height > 2 * innerHeight ? onScreen(element.children) : [element]));
    if (below === BELOW) break;
  }
  return found;
}
