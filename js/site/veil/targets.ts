// Makes events and hit tests name the page's element, where the browser found a wrapper in it.

import { own } from "../view/structure.ts";
import { CARRIERS } from "./saved.ts";

/** The events that are aimed by a hit test, or by the selection. */
export const aimedEvents = (): string =>
  Object.keys(window)
    .filter((key) => /^on(.*click|contextmenu|wheel|copy|drop|mouse|pointer|touch|drag)/.test(key))
    .filter((key) => !/enter|leave|raw/.test(key))
    .map((key) => key.slice(2))
    .join(" ");

export function outsideWrapper<T>(target: T): T | Element | null {
  const wrapper = target instanceof Element && target.closest(CARRIERS);
  return wrapper && own.has(wrapper) ? wrapper.parentElement : target;
}

export function retarget(event: Event): void {
  const { target, relatedTarget } = event as MouseEvent;
  const [to, from] = [outsideWrapper(target), outsideWrapper(relatedTarget)];
  if (to === target && from === relatedTarget) return;
  // For the page, the pointer has not left the element.
  if (to === from) {
    event.stopImmediatePropagation();
    return;
  }
  const path = event.composedPath();
  const seen = {
    target: to,
    srcElement: to,
    relatedTarget: from,
    composedPath: () => path.slice(path.indexOf(to as EventTarget)),
  };
  Object.defineProperties(event, Object.getOwnPropertyDescriptors(seen));
}
