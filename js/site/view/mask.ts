// Answers the page's own scripts in a node's place.
//
// A masked node gets other prototypes in the page's JavaScript world, and nothing else does. So the
// serialized document, other worlds and the DevTools protocol meet the DOM as it really is.

/** `native` does what the node would have done with no such rule. */
// biome-ignore lint/suspicious/noExplicitAny: one rule serves members of several types
export type Answer = (node: any, native: () => any, args: any[], name: string) => unknown;

export interface Rule {
  /** The interface whose nodes it is for. */
  on: "Node" | "Element" | "Text" | "Comment" | "HTMLAnchorElement" | "HTMLOutputElement";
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
    const members: PropertyDescriptorMap = {};
    for (const rule of rules) if (node instanceof window[rule.on]) addMembers(rule, base, members);
    masked = Object.create(base, members) as object;
    masks.set(base, masked);
    bases.set(masked, base);
  }
  if (masked !== prototype) Object.setPrototypeOf(node, masked);
}

/** Masks a node and its ancestors, up to `<body>`. */
export function maskUpwards(start: Node | null): void {
  for (let node = start; node?.parentElement; node = node.parentElement) mask(node);
}

/** Puts a rule's answers into `members`, in front of those that are there and of `base`'s own. */
function addMembers(
  { names, get, set, call }: Rule,
  base: object,
  members: PropertyDescriptorMap,
): void {
  for (const name of names.split(" ")) {
    if (!(name in base)) continue;
    const below = Object.hasOwn(members, name) ? members[name] : undefined;
    const ask = (answer: Answer | undefined, node: Node, native: () => unknown, args: unknown[]) =>
      answer && !depth ? answer(node, native, args, name) : native();
    members[name] = call
      ? {
          configurable: true,
          writable: true,
          value(this: Node, ...args: unknown[]): unknown {
            const native = () => (below?.value ?? Reflect.get(base, name)).apply(this, args);
            return ask(call, this, native, args);
          },
        }
      : {
          configurable: true,
          get(this: Node): unknown {
            const native = () =>
              below?.get ? below.get.call(this) : Reflect.get(base, name, this);
            return get && !depth ? raw(() => get(this, native, [], name)) : native();
          },
          set(this: Node, value: unknown): void {
            const native = () =>
              below?.set ? below.set.call(this, value) : Reflect.set(base, name, value, this);
            ask(set, this, native, [value]);
          },
        };
  }
}
