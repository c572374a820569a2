// Turns the veil of a build back into text, just before the page module veils that anew.
// The markup is described in crates/site/build/src/page/veil.rs. This needs no WebAssembly, so
// people get the text under any CSP that lets the script run.

function unscramble(scrambled: string): string {
  const [key = 0, ...bytes] = Array.from(atob(scrambled), (byte) => byte.charCodeAt(0));
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte, at) => byte ^ (key + at * 167)));
}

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
          this.parentElement?.setAttribute("href", unscramble(href));
          this.remove();
        } else {
          this.replaceWith(text ? unscramble(text) : this.textContent);
        }
      }
    },
  );
}
