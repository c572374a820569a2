// What crates/site/wasm imports for builds. A server runs none, and may have no file system.

function refuse(): never {
  throw new Error("hedgerow/server reaches no files");
}

export {
  refuse as asset,
  refuse as copy,
  refuse as list,
  refuse as lock,
  refuse as makeFolder,
  refuse as progress,
  refuse as random,
  refuse as read,
  refuse as remove,
  refuse as resolve,
  refuse as unlock,
  refuse as write,
};
