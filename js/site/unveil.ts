// Turns the veil of a build back into text, just before the page module veils that anew.
// The markup is described in crates/site/html/src/veil.rs. This needs no WebAssembly, so
// people get the text under any CSP that lets the script run.

import { unscramble } from "./scramble.ts";

// A custom element also covers the pages that a router fetches later. Any page of a build may be
// the first.
const name = document.currentScript?.dataset.unveil;
if (name && !customElements.get(name)) {
  customElements.define(
    name,
    class extends HTMLElement {
      connectedCallback(): void {
        const { t: text, h: href } = this.dataset;
        for (const filler of this.querySelectorAll("[popover]")) filler.remove();
        if (href) {
          const target = unscramble(href);
          // A sanitizer may let this element through in a visitor's comment.
          if (/^\s*(mailto|tel|sms):/i.test(target))
            this.parentElement?.setAttribute("href", target);
          this.remove();
        } else {
          this.replaceWith(text ? unscramble(text) : this.textContent);
        }
      }
    },
  );
}
