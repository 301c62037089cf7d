import * as z from "zod/mini";
import type { Code } from "../common/codes/index.ts";
import { type Diagnostic, error, InputError } from "../common/diagnostic.ts";
import { isObject, type JsonPath, stringifyJson, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { formatJsonPath } from "../crd/path.ts";

type ZodIssue = z.core.$ZodIssue;

const EDITOR_HINT = "Correct it. With the JSON Schemas in crdsmith/schemas, an editor shows what each key takes.";

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (value === null) return "empty";
  return isObject(value) ? "a mapping" : stringifyJson(value);
}

/** The keys that a shape takes at a path, through every branch of a union. */
function knownKeys(shape: z.core.$ZodType, path: JsonPath): string[] {
  const def = (shape as z.core.$ZodTypes)._zod.def;
  const [step, ...rest] = path;
  if (def.type === "optional") return knownKeys(def.innerType, path);
  if (def.type === "lazy") return knownKeys(def.getter(), path);
  if (def.type === "union") return def.options.flatMap((option) => knownKeys(option, path));
  if (def.type === "object" && step === undefined) return Object.keys(def.shape);
  if (step === undefined) return [];
  if (def.type === "array") return knownKeys(def.element, rest);
  if (def.type === "record") return knownKeys(def.valueType, rest);
  const field = def.type === "object" ? def.shape[step] : undefined;
  return field ? knownKeys(field, rest) : [];
}

function expectation(issue: ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case "invalid_value":
      return `${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "invalid_union":
      return [...new Set(issue.errors.flatMap((branch) => branch.slice(0, 1).map(expectation)))].join(" or ");
    case "too_small":
      return `at least ${issue.minimum}`;
    case "too_big":
      return `at most ${issue.maximum}`;
    default:
      return "valid";
  }
}

/** Of a union's branches, the one that the value's type selects explains the failure best. */
function flatten(issues: readonly ZodIssue[], prefix: JsonPath): [ZodIssue, JsonPath][] {
  const isMismatch = (issue: ZodIssue): boolean =>
    issue.path.length === 0 && (issue.code === "invalid_type" || issue.code === "invalid_value");
  return issues.flatMap((issue): [ZodIssue, JsonPath][] => {
    const path = [...prefix, ...(issue.path as JsonPath)];
    const branch = issue.code === "invalid_union" && issue.errors.find((errors) => !errors.some(isMismatch));
    return branch ? flatten(branch, path) : [[issue, path]];
  });
}

function describeIssue(issue: ZodIssue, path: JsonPath, value: unknown): string {
  const subject = formatJsonPath(path) || "the document";
  if (issue.code === "custom") return `${subject}: ${issue.message}`;
  if (value === undefined) return `${subject} is required`;
  if (issue.code === "too_small" && typeof value !== "number") return `${subject} cannot be empty`;
  const choices = issue.code === "invalid_value" ? issue.values.filter((choice) => typeof choice === "string") : [];
  const suggestion = typeof value === "string" ? didYouMean(value, choices) : "";
  return `${subject} must be ${expectation(issue)}, but is ${describeValue(value)}${suggestion}`;
}

/** Checks data against a zod shape. Throws an `InputError` with every fault at its line, under `code`. */
export function checkShape<T extends z.ZodMiniType>(shape: T, source: Located<unknown>, code: Code): z.infer<T> {
  const result = z.safeParse(shape, source.value, { jitless: true });
  // zod's own copy would drop a key named __proto__.
  if (result.success) return source.value as z.infer<T>;
  const diagnostics = flatten(result.error.issues, []).flatMap(([issue, path]): Diagnostic[] => {
    if (issue.code !== "unrecognized_keys") {
      const message = describeIssue(issue, path, valueAt(source.value, path));
      return [error(code, message, { ...source.locate(path), field: formatJsonPath(path), hint: EDITOR_HINT })];
    }
    return issue.keys.map((key) =>
      error(code, `unknown key ${JSON.stringify(key)}${didYouMean(key, knownKeys(shape, path))}`, {
        ...source.locate([...path, key], "key"),
        field: formatJsonPath([...path, key]),
        hint: `The keys here are ${knownKeys(shape, path).join(", ")}.`,
      }),
    );
  });
  throw new InputError(...diagnostics);
}
