// WebMCP's declarative tools: forms with a `toolname`. The browser runs these itself, past
// `registerTool`.

import type { Reporter } from "./report.ts";
import type { ToolOptions } from "./types.ts";

const PINNED = ["toolname", "tooltitle", "tooldescription"];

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
  const sweep = (): void => {
    for (const form of all) {
      const [tool, title, description] = PINNED.map(
        (name) => getAttribute.call(form, name) ?? undefined,
      );
      if (tool === undefined) continue;
      removeAttribute.call(form, "toolautosubmit");
      const isPinned = forms.some(
        (pin) => pin.name === tool && pin.title === title && pin.description === description,
      );
      if (isPinned) continue;
      removeAttribute.call(form, "toolname");
      refuse({ tool, rule: "untrusted-tool", reason: "This form is not among the pinned ones." });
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
