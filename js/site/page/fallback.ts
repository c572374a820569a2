// What a page gets where WebAssembly may not run: one built-in notice, under <body>.

import type { Module } from "hedgerow:wasm";
import type { Notice } from "../types.ts";
import type { Run } from "./handle.ts";
import { keepNotice, type View } from "./keeper.ts";
import { builtIn, type Plan, together, wordsOf } from "./words.ts";

const place: Module["place"] = (body, { last }) => {
  if (last.parentNode !== body) body.append(last);
  return false;
};

export function keepFallback(plan: Plan, view: View, run: Run): void {
  const text = together(wordsOf(builtIn()[0] as Notice, plan, document.documentElement.lang));
  run.parts.push(keepNotice(plan, { text, brief: text }, { place }, view, run));
}
