// WebMCP's declarative tools: forms with a `toolname`. The browser runs these itself, past `registerTool`.

import type { Reporter } from "./report.ts";
import type { ToolOptions } from "./types.ts";

/** A form that is not pinned stops being a tool. One that is pinned waits for a person to submit it. */
export function watchForms({ forms = [] }: ToolOptions, { refuse }: Reporter): void {
  // A field named `getAttribute` would stand in for the form's own method.
  const { getAttribute, removeAttribute } = Element.prototype;
  const all = document.getElementsByTagName("form");
  const sweep = (): void => {
    for (const form of all) {
      const [tool, description] = [
        getAttribute.call(form, "toolname"),
        getAttribute.call(form, "tooldescription"),
      ];
      if (tool === null) continue;
      removeAttribute.call(form, "toolautosubmit");
      if (forms.some((it) => it.name === tool && it.description === description)) continue;
      removeAttribute.call(form, "toolname");
      refuse({ tool, rule: "untrusted-tool", reason: "This form is not among the pinned ones." });
    }
  };
  const attributeFilter = ["toolname", "tooldescription", "toolautosubmit"];
  new MutationObserver(sweep).observe(document, { subtree: true, childList: true, attributeFilter });
  sweep();
}
