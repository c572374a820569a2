// Leaves the notices that a build or a server has written where they are, until the page gives a
// reason to place others.

import { changeNothing } from "./layout.ts";
import { LIFT, type Lifter } from "./lifted.ts";
import { hideNotice, setAside } from "./view/structure.ts";

const WRITTEN = "span[data-nosnippet][data-pagefind-ignore][popover]";

/** A notice that the app has rendered itself has no class. */
const written = (): HTMLElement[] => [
  ...document.querySelectorAll<HTMLElement>(`${WRITTEN}[class]`),
];

/** Puts back the copies that were lifted, and takes all of them out of the page's way. */
export function receive(): void {
  const lifter = customElements.get(LIFT) as Lifter | undefined;
  for (const [parent, copy] of lifter?.lifted.splice(0) ?? [])
    parent.insertBefore(copy, parent === document.body ? parent.firstChild : null);
  const copies = written();
  for (const copy of copies) (copy === copies.at(-1) ? setAside : hideNotice)(copy);
}

/** For where the module cannot move them: removes the early copies if the page's CSS reacts. */
export function dropIfNoticed(): void {
  const early = written().slice(0, -1);
  if (!changeNothing(early)) for (const copy of early) copy.remove();
}

/**
 * Whether the written notices will do, of which the last must end with `words`. If so, `wake` is
 * called once one of them is disturbed or the page navigates.
 */
export function rest(script: HTMLScriptElement, words: string, wake: () => void): boolean {
  // A build knows nothing of the settings in the page.
  if (!script.hasAttribute("data-hedgerow") || document.getElementById("hedgerow-config"))
    return false;
  const copies = written();
  const last = copies.at(-1);
  const stand = (): boolean =>
    last?.parentNode === document.body && copies.every((copy) => copy.isConnected);
  // A copy has no box where its stylesheet has failed, or its paragraph is hidden.
  const fit = (): boolean => copies.every((copy) => copy.offsetWidth) && changeNothing(copies);
  const hasText = document.querySelector(`:not(body)>${WRITTEN}`);
  if (!(hasText && last?.textContent.endsWith(words) && stand() && fit())) return false;

  const life = new AbortController();
  const observer = new MutationObserver((records) => {
    if (!stand() || records.some(({ target }) => copies.includes(target as HTMLElement))) end();
  });
  function end(): void {
    life.abort();
    observer.disconnect();
    // A navigation's event fires inside the app's `pushState`, before it has rendered.
    setTimeout(wake);
  }
  for (const copy of copies)
    for (let node: Node | null = copy; node; node = node.parentNode)
      observer.observe(node, { childList: true, attributes: node === copy });
  const { navigation } = window as { navigation?: EventTarget };
  navigation?.addEventListener("currententrychange", end, life);
  addEventListener("popstate", end, life);
  const links = document.querySelectorAll<HTMLLinkElement>("link[rel~=stylesheet]");
  if ([...links].some((link) => !link.sheet))
    addEventListener("load", () => (stand() && fit()) || end(), life);
  return true;
}
