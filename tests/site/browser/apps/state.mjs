// What the Svelte, Solid and Preact apps show at first.

export const PROSE =
  "Hawthorn takes laying best, though hazel, blackthorn and field maple all come back well.";
export const START = { owner: "ada@larkspur.test", people: ["Ada", "Ben", "Cy"], shown: true };
