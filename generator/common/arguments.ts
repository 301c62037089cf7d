// The library's functions are also called from JavaScript, where nothing checks what they are given.
import { didYouMean } from "./nearest.ts";

const KINDS = {
  anything: () => true,
  "a string": (value) => typeof value === "string",
  "a list": Array.isArray,
  "a list of strings": (value) => Array.isArray(value) && value.every((item) => typeof item === "string"),
  "true or false": (value) => typeof value === "boolean",
} satisfies Record<string, (value: unknown) => boolean>;

/** Throws a `RangeError` for an option that is unknown or of the wrong kind, which would else be passed over. */
export function checkOptions<Options extends object>(
  options: Options,
  kinds: Record<keyof Options, keyof typeof KINDS>,
): void {
  const names = Object.keys(kinds);
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new RangeError(`the options must be an object, such as { ${names[0]}: … }`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!names.includes(name)) throw new RangeError(`there is no option "${name}"${didYouMean(name, names)}`);
    const kind = kinds[name as keyof Options];
    if (!KINDS[kind](value)) throw new RangeError(`${name} must be ${kind}`);
  }
}

/** Says so if a value is text, or a file's bytes, in place of what they hold. */
export function textFault(name: string, value: unknown): string | undefined {
  const isText = typeof value === "string" || value instanceof Uint8Array;
  return isText ? `${name} is text, where objects are needed: read it with parseManifests first` : undefined;
}

/** Throws a `TypeError` if one of these arguments is text, or a list that holds some. */
export function refuseText(given: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(given)) {
    const fault = Array.isArray(value)
      ? value.map((item, index) => textFault(`${name}[${index}]`, item)).find(Boolean)
      : textFault(name, value);
    if (fault) throw new TypeError(fault);
  }
}

/** Throws a `TypeError` unless each of these arguments is a list, with no text in it. */
export function requireLists(given: Record<string, unknown>): void {
  refuseText(given);
  for (const [name, value] of Object.entries(given)) {
    if (!Array.isArray(value)) throw new TypeError(`${name} must be a list`);
  }
}
