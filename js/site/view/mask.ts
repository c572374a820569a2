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

const rules: Rule[] = [];
/** Each prototype's masked form, under the present rules. */
let masks = new WeakMap<object, object>();
/** The prototype that each mask stands on. */
const bases = new WeakMap<object, object>();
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

/** A later rule stands in front of an earlier one. It holds for the nodes that are masked after it. */
export function addRules(...added: Rule[]): void {
  rules.push(...added);
  masks = new WeakMap();
}

export const isMasked = (node: Node): boolean => bases.has(Object.getPrototypeOf(node));

export function mask(node: Node): void {
  const prototype = Object.getPrototypeOf(node);
  const base = bases.get(prototype) ?? prototype;
  let masked = masks.get(base);
  if (!masked) {
    masked = rules.filter(({ on }) => node instanceof window[on]).reduce(layer, base) as object;
    masks.set(base, masked);
    bases.set(masked, base);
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
