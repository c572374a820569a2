// How lift.ts hands the copies that it has taken out to the page module.

/** An empty element of this name is in each copy that is to be lifted. */
export const LIFT = "hedgerow-lift";

export type Lifter = CustomElementConstructor & { lifted: [parent: HTMLElement, copy: Element][] };
