// Shrinks the JavaScript that wasm-bindgen writes. That text is no stable interface, so every
// pattern here stops the build when it no longer matches.

import assert from "node:assert/strict";

type Replacement = string | ((whole: string, ...groups: string[]) => string);

const stale = (pattern: RegExp): string => `the tools' output no longer matches ${pattern}`;

export function matches(text: string, pattern: RegExp): RegExpExecArray[] {
  const found = [...text.matchAll(pattern)];
  assert.ok(found.length > 0, stale(pattern));
  return found;
}

/** Replaces in each text, of which at least one must match. */
function replaceInSome(texts: string[], pattern: RegExp, replacement: Replacement): string[] {
  assert.ok(
    texts.some((text) => text.search(pattern) >= 0),
    stale(pattern),
  );
  const replacer = typeof replacement === "string" ? () => replacement : replacement;
  return texts.map((text) => text.replace(pattern, replacer));
}

export function replace(text: string, pattern: RegExp, replacement: Replacement): string {
  return replaceInSome([text], pattern, replacement).join("");
}

const SHIM = /^ {8}(__wb\w+): function.*\n((?: {12}.*\n)*) {8}\}.*\n/gm;

/** Spells every shim alike, so that gzip finds little in each but the name of the DOM's method. */
const SHORTER: [RegExp, Replacement][] = [
  [
    /const ret = (.*);\s*return addHeapObject\(ret\);/,
    (_, value) => `return addHeapObject(${value});`,
  ],
  [/const ret = (.*);\s*return ret;/, (_, value) => `return ${value};`],
  [/^\s*(?!return|throw)(\S.*;)\s*$/, (_, statement) => `return ${statement}`],
];

/** The shims of these imports, as arrow functions in the same order. */
function shims(glue: string, imports: string[]): string[] {
  const written = new Map(matches(glue, SHIM).map((shim) => [shim[1], shim]));
  const used = imports.map((name) => written.get(name) ?? assert.fail(`no shim for ${name}`));
  let bodies = replaceInSome(
    used.map(([, , body = ""]) => body),
    /\/\/.*/g,
    "",
  );
  for (const [pattern, replacement] of SHORTER)
    bodies = replaceInSome(bodies, pattern, replacement);
  return bodies.map((body) => {
    assert.doesNotMatch(body, /arg[5-9]|handleError/);
    return `(arg0, arg1, arg2, arg3, arg4) => {${body}}`;
  });
}

/**
 * Keeps the exported functions, and an array called `imports`. `helpers.ts` stands in for the rest.
 * `imports` are the module's, by wasm-bindgen's names.
 */
export function shrinkGlue(glue: string, imports: string[]): { code: string; functions: string[] } {
  const functions = matches(glue, /^export function (\w+)/gm).map(([, name = ""]) => name);
  const list = `const imports = [${shims(glue, imports)}];`;
  let code = replace(glue, /^function __wbg_get_imports[\s\S]*?^\}/m, list);
  code = replace(code, /^export function/gm, "function");
  code = replace(code, /^function addHeapObject[\s\S]*/m, "");
  code = replace(code, /, wasm\.__wbindgen_realloc/g, "");
  return { code, functions };
}

/** wasm-bindgen's JavaScript has room for one instance. This gives each call an instance of its own. */
export function instantiable(glue: string): string {
  const exported = /^export ((?:class|function) (\w+))/gm;
  const names = matches(glue, exported).map(([, , name]) => name);
  const code = replace(
    replace(glue, exported, (_, start = "") => start),
    /^export \{.*/gm,
    "",
  );
  return `export default function instantiate(module) {
    ${code}
    initSync({ module });
    return { ${names} };
  }`;
}
