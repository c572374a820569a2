// `innerText`, for an element whose text the browser draws from somewhere else.
// https://html.spec.whatwg.org/multipage/dom.html#rendered-text-collection-steps

import { isUnread, textOf } from "../view/content.ts";

/** Noncharacters: white space that may collapse, and the need for one or two line breaks. */
const SPACE = "\ufdd0";
const LINE = "\ufdd1";
const PARAGRAPH = "\ufdd2";

const isDrawn = (element: Element): boolean =>
  element.getClientRects().length > 0 || getComputedStyle(element).display === "contents";

function ownText(node: Text): string {
  const { visibility, whiteSpace, textTransform } = getComputedStyle(node.parentElement as Element);
  let text = visibility === "visible" ? textOf(node) : "";
  if (/normal|nowrap/.test(whiteSpace)) text = text.replace(/[ \t\r\n]+/g, SPACE);
  if (whiteSpace === "pre-line") text = text.replace(/[ \t]+/g, SPACE);
  if (textTransform === "lowercase") return text.toLowerCase();
  const capitals = { uppercase: /.+/g, capitalize: /(^|[\s\ufdd0-])\p{L}/gu }[textTransform];
  return capitals ? text.replace(capitals, (letters) => letters.toUpperCase()) : text;
}

function gather(node: Node): string {
  if (node instanceof Text) return ownText(node);
  if (!(node instanceof Element) || isUnread(node) || node.localName === "textarea") return "";
  if (node.localName === "br") return "\n";
  if (!isDrawn(node)) return "";
  const { display } = getComputedStyle(node);
  const text = [...node.childNodes].map(gather).join("");
  if (display === "table-cell") return text + (node.nextElementSibling ? "\t" : "");
  const edge = node.localName === "p" ? PARAGRAPH : /^(inl|cont|ruby)/.test(display) ? "" : LINE;
  return edge + text + edge;
}

export function renderedText(element: Element): string {
  if (!isDrawn(element)) return textOf(element);
  // The ends are marked, so that each run is matched once, from its start.
  return `${LINE}${[...element.childNodes].map(gather).join("")}${LINE}`.replace(
    /[\ufdd0-\ufdd2]+/g,
    (run: string, at: number, all: string) => {
      const around = (all[at - 1] ?? "") + (all[at + run.length] ?? "");
      if (around.length < 2) return "";
      if (run.includes(PARAGRAPH)) return "\n\n";
      return run.includes(LINE) ? "\n" : /[\n\t]/.test(around) ? "" : " ";
    },
  );
}
