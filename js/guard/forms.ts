// WebMCP's declarative tools: forms with a `toolname`. The browser runs these itself, past
// `registerTool`.

import type { Reporter } from "./report.ts";
import type { ToolOptions } from "./types.ts";

const PINNED = ["toolname", "tooltitle", "tooldescription"];
/** Of a form and its fields, what says where it goes and what it asks for. */
const WORK = ["action", "formaction", "method", "name", "toolparamdescription"];

/**
 * A form that is not pinned stops being a tool. One that is pinned waits for a person to submit it.
 * Returns a test of whether the document has such a form of some name.
 */
export function watchForms(
  { forms = [] }: ToolOptions,
  { refuse }: Reporter,
): (name: string) => boolean {
  // A field named `getAttribute` would stand in for the form's own method.
  const { getAttribute, removeAttribute } = Element.prototype;
  const all = document.getElementsByTagName("form");
  const withhold = (form: HTMLFormElement, tool: string, reason: string): void => {
    removeAttribute.call(form, "toolname");
    refuse({ tool, rule: "untrusted-tool", reason });
  };
  const workOf = (form: HTMLFormElement): string => {
    const fields = Reflect.get(HTMLFormElement.prototype, "elements", form);
    const read = (element: Element): unknown[] =>
      WORK.map((name) => getAttribute.call(element, name));
    return JSON.stringify([form, ...fields].map(read));
  };
  const sweep = (): void => {
    const pinned = new Map<string, HTMLFormElement[]>();
    for (const form of all) {
      const [tool, title, description] = PINNED.map(
        (name) => getAttribute.call(form, name) ?? undefined,
      );
      if (tool === undefined) continue;
      removeAttribute.call(form, "toolautosubmit");
      const isPinned = forms.some(
        (pin) => pin.name === tool && pin.title === title && pin.description === description,
      );
      if (isPinned) pinned.set(tool, [...(pinned.get(tool) ?? []), form]);
      else withhold(form, tool, "This form is not among the pinned ones.");
    }
    // Nothing says which of two is the owner's, so neither stays, unless they do the same.
    for (const [tool, twins] of pinned) {
      if (new Set(twins.map(workOf)).size === 1) continue;
      for (const form of twins) withhold(form, tool, "Two different forms have this name.");
    }
  };
  const attributeFilter = [...PINNED, "toolautosubmit"];
  new MutationObserver(sweep).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter,
  });
  sweep();
  return (name) => [...all].some((form) => getAttribute.call(form, "toolname") === name);
}
