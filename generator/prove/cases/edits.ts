import { isObject, type Json, type JsonObject, type JsonPath, valueAt } from "../../common/json.ts";
import { type Located, within } from "../../common/located.ts";
import { counted } from "../../common/wording.ts";
import { withField } from "../../crd/documents.ts";
import { formatJsonPath, PLAIN_NAME, QUOTED, startsWith } from "../../crd/path.ts";
import { type Edit, type Edited, type EditStep, refuse } from "./fixture.ts";

const STEP = new RegExp(
  String.raw`(?:^|\.)(?<name>${PLAIN_NAME})|\.?\[(?:(?<index>\d+)|(?<key>${QUOTED})` +
    String.raw`|(?<field>${PLAIN_NAME}?)=(?<value>${QUOTED}|[^[\]"]*))\]`,
  "gy",
);
const IS_NAME = new RegExp(`^${PLAIN_NAME}$`);

export const KEY_ADVICE = 'a key with a dot is written ["a.b"], and an item [0]';

function stepOf({ name, index, key, field = "", value = "" }: Record<string, string | undefined>): EditStep {
  if (index) return Number(index);
  return name ?? (key ? JSON.parse(key) : { field, value: value.startsWith('"') ? JSON.parse(value) : value });
}

export function parseEditPath(text: string, source: Located): EditStep[] {
  const matches = [...text.matchAll(STEP)];
  if (text && matches.map(([match]) => match).join("") === text)
    return matches.map(({ groups = {} }) => stepOf(groups));
  return refuse(source, [], `cannot read the path ${JSON.stringify(text)}: expected .name, ["name"], [0] or [name=a]`);
}

/** The text that `parseEditPath` reads as this place. */
export function formatEditPath(path: JsonPath): string {
  const format = (step: string | number, index: number): string =>
    typeof step === "string" && IS_NAME.test(step) ? `${index ? "." : ""}${step}` : `[${JSON.stringify(step)}]`;
  return path.map(format).join("");
}

/** The entries of a case's or a step's `set`. */
export function readEdits(owner: Located): Edit[] {
  return Object.keys(valueAt(owner.value, ["set"]) ?? {}).map((text) => {
    const entry = within(owner, ["set", text]);
    return { ...entry, path: parseEditPath(text, entry) };
  });
}

function indexOf(step: Exclude<EditStep, string>, items: readonly Json[]): number {
  if (typeof step === "number") return step;
  return items.findIndex((item) => String(valueAt(item, [step.field])) === step.value);
}

/** The place that an edit names. What is missing on the way will be made, but a list grows only at its end. */
export function placeOf(edit: Edit, document: Json): JsonPath {
  const at: (string | number)[] = [];
  const fail = (fault: string): never => refuse(edit, [], `${formatJsonPath(at) || "the manifest"} ${fault}`);
  for (const step of edit.path) {
    const holder = valueAt(document, at) ?? (typeof step === "string" ? {} : []);
    if (typeof step === "string") {
      at.push(isObject(holder) ? step : fail(`is no mapping, so it has no ${JSON.stringify(step)}; ${KEY_ADVICE}`));
      continue;
    }
    const items = Array.isArray(holder) ? holder : fail("is no list");
    const index = indexOf(step, items);
    if (typeof step !== "number" && index < 0) fail(`has no item whose ${step.field} is ${JSON.stringify(step.value)}`);
    at.push(index > items.length ? fail(`has ${counted(items.length, "item")}, so [${index}] leaves a gap`) : index);
  }
  return at;
}

/** A copy with a value at a place, or with none there. */
export function withEdit(document: Json | undefined, path: JsonPath, value: Json | undefined): Json | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  if (value === undefined && valueAt(document, path) === undefined) return document;
  const child = withEdit(valueAt(document, [step]), rest, value);
  if (typeof step === "string") return withField((document ?? {}) as JsonObject, step, child);
  return ((document ?? []) as Json[]).toSpliced(step, 1, ...(child === undefined ? [] : [child]));
}

/** A manifest after some edits, in their order. A place in or above an edited one is found at that edit. */
export function applyEdits(base: Located, written: readonly Edit[]): { manifest: Located; edits: Edited[] } {
  let { value } = base;
  const edits = written.map((edit): Edited => {
    const at = placeOf(edit, value);
    const before = valueAt(value, at);
    value = withEdit(value, at, edit.value ?? undefined) as Json;
    return { value: edit.value, locate: edit.locate, at, before };
  });
  const locate: Located["locate"] = (path = [], part) => {
    const edit = edits.findLast(({ at }) => startsWith(path, at)) ?? edits.findLast(({ at }) => startsWith(at, path));
    return edit ? edit.locate(path.slice(edit.at.length), part) : base.locate(path, part);
  };
  return { manifest: { value, locate }, edits };
}
