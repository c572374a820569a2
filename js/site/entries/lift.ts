// Takes the early copies of the notice out of a page as it is parsed, so that no framework meets an
// element that it did not render. The page module puts them back, hidden from the page's scripts.
// The markup is described in crates/site/html/src/notice.rs.
//
// Cached pages of any age load this file, so it must read the markup of every release since its own.

import { LIFT, type Lifter } from "../page/lifted.ts";

document.querySelector('script[data-hedgerow][type="text/plain"]')?.remove();

if (!customElements.get(LIFT)) {
  const lifter: Lifter = class extends HTMLElement {
    static lifted: Lifter["lifted"] = [];

    // This runs as the parser or a router inserts the copy, before any other script can.
    connectedCallback(): void {
      const copy = this.parentElement;
      if (!copy?.matches("[data-pagefind-ignore][popover]")) return;
      // A page that a router has fetched gets its notices from the module.
      if (document.readyState === "loading")
        lifter.lifted.push([copy.parentNode as HTMLElement, copy]);
      this.remove();
      copy.remove();
    }
  };
  customElements.define(LIFT, lifter);
}
