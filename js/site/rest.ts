// Leaves the notices that a build or a server has written where they are, until the page gives a
// reason to place others.

import runningScript from "../../crates/site/core/data/running-script.txt";
import { changeNothing } from "./layout.ts";
import { hideNotice } from "./view/structure.ts";

const BUILT = "span[data-nosnippet][data-pagefind-ignore][popover][class]";

/**
 * Whether the written notices will do, of which the last must end with `words`. If so, `wake` is
 * called once one of them is disturbed or the page navigates.
 */
export function rest(script: HTMLScriptElement, words: string, wake: () => void): boolean {
  // A build knows nothing of the settings in the page.
  if (!script.hasAttribute("data-hedgerow") || document.getElementById("hedgerow-config"))
    return false;
  const copies = [...document.querySelectorAll<HTMLElement>(BUILT)];
  const last = copies.at(-1);
  const mayHydrate = !script.hasAttribute("data-static") && document.querySelector(runningScript);
  const stand = (): boolean =>
    last?.parentNode === document.body && copies.every((copy) => copy.isConnected);
  // A copy has no box where its stylesheet has failed, or its paragraph is hidden.
  const fit = (): boolean => copies.every((copy) => copy.offsetWidth) && changeNothing(copies);
  const areAll = copies.length === 2 || (copies.length === 1 && mayHydrate);
  if (!(areAll && last?.textContent.endsWith(words) && stand() && fit())) return false;
  copies.forEach(hideNotice);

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
