// Answers the page's own scripts in a node's place.
//
// A masked node gets other prototypes in the page's JavaScript world, and nothing else does. So the
// serialized document, other worlds and the DevTools protocol meet the DOM as it really is.

/** `native` does what the node would have done with no such rule. */
// biome-ignore lint/suspicious/noExplicitAny: one rule serves members of several types
export type Answer = (node: any, native: () => any, args: any[], name: string) => unknown;

export interface Rule {
  /** The interface whose nodes it is for. */
  on: "Node" | "Element" | "Text" | "Comment" | "HTMLAnchorElement";
  /** The members that it is for, separated by spaces. */
  names: string;
  get?: Answer;
  set?: Answer;
  call?: Answer;
}

/** A later rule stands in front of an earlier one. */
export const rules: Rule[] = [];
/** Each prototype's masked form. */
const masks = new WeakMap<object, object>();
let depth = 0;

/** Runs `work` on the DOM as it really is. */
export function raw<T>(work: () => T): T {
  depth++;
  try {
    return work();
  } finally {
    depth--;
  }
}

export const isRaw = (): boolean => depth > 0;

export function isMasked(node: Node): boolean {
  const prototype = Object.getPrototypeOf(node);
  return masks.get(prototype) === prototype;
}

export function mask(node: Node): void {
  const prototype = Object.getPrototypeOf(node);
  let masked = masks.get(prototype);
  if (!masked) {
    masked = rules
      .filter(({ on }) => node instanceof window[on])
      .reduce(layer, prototype) as object;
    masks.set(prototype, masked).set(masked, masked);
  }
  if (masked !== prototype) Object.setPrototypeOf(node, masked);
}

/** Masks a node and its ancestors, up to `<body>`. */
export function maskUpwards(start: Node | null): void {
  for (let node = start; node?.parentElement; node = node.parentElement) mask(node);
}

function layer(below: object, { names, get, set, call }: Rule): object {
  const members: PropertyDescriptorMap = {};
  for (const name of names.split(" ").filter((name) => name in below)) {
    const ask = (answer: Answer | undefined, node: Node, native: () => unknown, args: unknown[]) =>
      answer && !depth ? answer(node, native, args, name) : native();
    const accessors = {
      get(this: Node): unknown {
        const native = () => Reflect.get(below, name, this);
        return get && !depth ? raw(() => get(this, native, [], name)) : native();
      },
      set(this: Node, value: unknown): void {
        ask(set, this, () => Reflect.set(below, name, value, this), [value]);
      },
    };
    function value(this: Node, ...args: unknown[]): unknown {
      return ask(call, this, () => Reflect.get(below, name).apply(this, args), args);
    }
    members[name] = { configurable: true, ...(call ? { writable: true, value } : accessors) };
  }
  return Object.create(below, members);
}
