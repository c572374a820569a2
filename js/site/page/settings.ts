// Reads the settings that a page gives, by the table in crates/site/settings. It checks only what
// it must to go on safely. A build and `hedgerow doctor` check the rest, and give hints.

import { ENDPOINT, NO, SETTINGS, YES } from "../shared.ts";
import type { Notice, Snapshot } from "../types.ts";
import type { Plan } from "./words.ts";

/** Later ones win. */
export interface Sources {
  /** From a build or a collector. Only a browser can tell whether its selectors are valid. */
  served?: Plan | undefined;
  /** From the npm package's caller. */
  given?: unknown;
  /** Brings `#hedgerow-config`, and then its own attributes. */
  script?: Element;
}

type Setting = (typeof SETTINGS)[number];
type Entries = Record<string, unknown>;

/** What frameworks, optimizers, tag managers and consent tools put on a script tag. */
const FOREIGN =
  /^data-(hedgerow($|-notice)|unveil|require(context|module)|cf|cookie|cmp|consent-|ot-|uc|usercentrics|categor|service|type|name|id|src|gtm|turbo|nscript|n-|hid$|rh|react|astro|svelte|v-|vite|wp|no-(opt|defer|mini)|minify|rocket|pagespeed|test)/;

const isObject = (value: unknown): value is Entries =>
  value === Object(value) && !Array.isArray(value);
const isText = (value: unknown): value is string => typeof value === "string" && !!value.trim();
const isList = (value: unknown, isItem: (item: never) => unknown): boolean =>
  Array.isArray(value) && (value as never[]).every(isItem);

const isNotice = (notice?: Notice): boolean =>
  [notice?.id, notice?.text, notice?.brief ?? notice?.text].every(isText) &&
  /^[\w.:-]{1,64}$/.test(`${notice?.id}`) &&
  Object.keys(notice ?? {}).every((key) => /^(id|text|brief|weight|lang|position)$/.test(key)) &&
  (notice?.weight ?? 1) >= 0;

const isSnapshot = ({ version = 1, control = 0, notices }: Snapshot): boolean =>
  version === 1 &&
  control <= 0.5 &&
  isList(notices, isNotice) &&
  notices.some(({ weight = 1 }) => weight);

function isSelector(value: unknown): boolean {
  try {
    // CSS closes a bracket that is left open at the end, but this selector will have others after it.
    globalThis.document?.documentElement.matches(`${value},a`);
    return isText(value);
  } catch {
    return false;
  }
}

function isValid({ kind, choices }: Setting, value: unknown): boolean {
  const isChoice = (item: unknown): boolean => !!choices?.includes(item as string);
  if (kind === "choice") return isChoice(value);
  if (kind === "choices") return isList(value, isChoice) && !!`${value}`;
  if (kind === "selector") return isSelector(value);
  if (kind === "paths") return isList(value, (path) => isText(path) && /^[/*]/.test(path));
  if (kind === "url") return isText(value) && RegExp(ENDPOINT, "i").test(value);
  if (kind === "notices") return isList(value, isNotice);
  return isObject(value) && isSnapshot(value as unknown as Snapshot);
}

function fromAttribute({ kind, choices }: Setting, text: string): unknown {
  const plain = choices ? text.trim().toLowerCase() : text.trim();
  return kind === "choices" || kind === "paths" ? (plain.match(/[^\s,]+/g) ?? []) : plain;
}

/** A wrong setting is named in `problems`, and the others still hold. */
export function readSettings(
  { served, given, script }: Sources,
  isFull: boolean,
): { plan: Plan; problems: string[] } {
  const { translations, ...settings } = served ?? {};
  const [plan, problems]: [Plan, string[]] = [{ translations }, []];

  function store({ key, adds }: Setting, value: unknown): void {
    const [first = "", inner] = key.split(".");
    const earlier = (plan as Entries)[first] as never;
    if (inner) value = { ...(earlier as Entries), [inner]: value };
    else if (adds && earlier)
      value = isText(value) ? `${earlier},${value}` : [earlier, value].flat();
    (plan as Entries)[first] = value;
  }

  function set(setting: Setting, value: unknown, spelling: string): void {
    const { kind, choices, needsFull } = setting;
    if (needsFull && !isFull)
      problems.push(`${spelling} needs hedgerow.js in place of hedgerow.notice.js`);
    else if (kind === "flag") {
      // An owner who wrote a flag at all most likely wants it set.
      const word = `${value}`.toLowerCase();
      store(setting, !NO.includes(word));
      if (![...YES, ...NO].includes(word))
        problems.push(`${spelling} must be true or false, and counts as true`);
    } else if (isValid(setting, value)) store(setting, value);
    else {
      const problem = choices ? `must be one of: ${choices.join(" ")}` : "is not valid";
      problems.push(`${spelling} ${problem}, and is ignored`);
    }
  }

  function refuse(spelling: string, name: string, field: "key" | "attribute"): void {
    const known = SETTINGS.flatMap((setting) => setting[field] ?? []);
    const mayMeanConsent = /(req|need).*cons/i.test(name);
    if (mayMeanConsent) plan.requireConsent = true;
    const held = mayMeanConsent ? ", so beacons wait for consent" : "";
    problems.push(`${spelling} is not a known key (${known.join(" ")})${held}`);
  }

  function readObject(object: unknown, prefix: string): void {
    if (!isObject(object)) problems.push(`${`config.${prefix}`.slice(0, -1)} must be an object`);
    else
      for (const [name, value] of Object.entries(object)) {
        // A key set to nothing is a key left out.
        if (value === undefined || value === null) continue;
        const path = prefix + name;
        const setting = SETTINGS.find(({ key }) => key === path);
        if (setting) set(setting, value, `config.${path}`);
        else if (SETTINGS.some(({ key }) => key.startsWith(`${path}.`)))
          readObject(value, `${path}.`);
        else refuse(`config.${path}`, name, "key");
      }
  }

  function readAttribute({ name, value }: Attr): void {
    const named = (wanted: string) => SETTINGS.find(({ attribute }) => attribute === wanted);
    const [setting, spelling] = [named(name), `${name}="${value}"`];
    if (setting) set(setting, fromAttribute(setting, value), spelling);
    else if (name.startsWith("data-") ? !FOREIGN.test(name) : named(`data-${name}`))
      refuse(spelling, name, "attribute");
  }

  readObject(settings, "");
  if (given !== undefined) readObject(given, "");
  const written = script && document.getElementById("hedgerow-config");
  try {
    // `trim` also takes the byte order mark of a file included here.
    if (written) readObject(JSON.parse(written.textContent.trim()), "");
  } catch (error) {
    // It may have asked for consent.
    plan.requireConsent = true;
    problems.push(`#hedgerow-config is not valid JSON: ${(error as Error).message}`);
  }
  for (const attribute of script?.attributes ?? []) readAttribute(attribute);
  return { plan, problems };
}
