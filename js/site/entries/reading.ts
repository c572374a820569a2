// For `hedgerow doctor`: a page as the text that a converter hands to an agent.
// crates/site/doctor/src/reading.rs reads the result.

const SKIPPED = "script, style, noscript, svg";
const LINES =
  "p, div, br, li, dt, dd, tr, pre, nav, header, main, footer, h1, h2, h3, h4, h5, h6, body > span";
/** Ends a line until the page's own white space has been folded. A parser lets none through. */
const BREAK = "\0";
/** What could steer a terminal, and the unseen marks around a stand-in. Joiners spell words. */
const UNSEEN = /(?![\0\s\u200c\u200d])[\p{Cc}\p{Cf}\p{Variation_Selector}]/gu;

const textOf = (element: Element): string =>
  element.textContent
    .replace(UNSEEN, "")
    .replace(/\s+/g, " ")
    .split(BREAK)
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");

export function read(html: string, marks: string): object {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const element of page.querySelectorAll(SKIPPED)) element.remove();
  for (const cell of page.querySelectorAll("td, th")) cell.append(" ");
  for (const block of page.querySelectorAll(LINES)) {
    block.before(BREAK);
    block.after(BREAK);
  }
  const heading = page.querySelector("h1");
  return {
    all: textOf(page.body),
    heading:
      heading &&
      textOf(heading)
        .slice(0, 200)
        .replace(/\p{Cs}$/u, ""),
    notices: Array.from(page.querySelectorAll(marks), textOf),
  };
}
