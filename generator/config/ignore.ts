import * as z from "zod/mini";
import { type CheckName, DIFF_CHECKS, DIFF_CODES } from "../common/codes/diff.ts";
import { CODES } from "../common/codes/index.ts";
import { MANIFESTS_CODES } from "../common/codes/manifests.ts";
import { RETIRED_CODES } from "../common/codes/retired.ts";
import { VERDICT_CODES } from "../common/codes/verdict.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { type JsonPath, jsonEquals } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { parseSchemaPath, type SchemaPath, schemaPathOf } from "../crd/path.ts";
import type { ConfigReader } from "./reader.ts";
import { type CrdFilter, crdFilterShape, type GroupKind, selects } from "./selection.ts";
import { described, name, optional, schemaPath } from "./shape-parts.ts";
import type { Config } from "./types.ts";

export const ignoreShape = z.lazy(() =>
  z.strictObject({
    code: described(name, "The code of the finding to silence."),
    ...crdFilterShape,
    path: z.optional(schemaPath),
    check: optional(z.enum(DIFF_CHECKS), "For a change that diff reports: the check that found it."),
    reason: optional(name, "Why it is safe, for the next reader."),
  }),
);

export interface Ignore extends CrdFilter {
  code: string;
  path: SchemaPath | undefined;
  check: CheckName | undefined;
  reason: string | undefined;
  at: JsonPath;
}

export function readIgnores(reader: ConfigReader, written: z.infer<typeof ignoreShape>[] = []): Ignore[] {
  return written.map(({ code, kinds, groups, path, check, reason }, index) => {
    const at = ["ignore", index];
    return {
      code: RETIRED_CODES.get(code) ?? code,
      kinds,
      groups,
      check,
      reason,
      path: reader.paths(path, [...at, "path"], parseSchemaPath)[0]?.value,
      at,
    };
  });
}

/** A change or a diagnostic as an entry sees it. `node` is its field, unless it is about the whole CRD. */
interface Target {
  code: string;
  check?: CheckName;
  node: SchemaPath | undefined;
}

const ABOUT_OBJECTS = ["broken-object", "unjudged-object"];
/** Objects come and go, and `lint` cannot tell what only `generate` finds. */
const NEVER_UNUSED = [...ABOUT_OBJECTS, "literal-template", "release-too-large", "left-out"];

type Command = "lint" | "diff" | "validate";

/** The command that can tell whether an entry is of use. Each tells of a code that none knows. */
function commandFor(code: string): Command | undefined {
  if (Object.hasOwn(DIFF_CODES, code)) return "diff";
  if (Object.hasOwn(MANIFESTS_CODES, code) || Object.hasOwn(VERDICT_CODES, code)) return "validate";
  return allCodes().includes(code) ? "lint" : undefined;
}

function allCodes(): string[] {
  return Object.values(CODES).flatMap((topic) => Object.keys(topic));
}

function covers(prefix: SchemaPath, node: SchemaPath): boolean {
  return prefix.every((step, index) => {
    const other = node[index];
    // In an object, a map's key looks like a field.
    return step.kind === "values" ? other !== undefined && other.kind !== "items" : jsonEquals(step, other);
  });
}

function fieldPathOf(path: JsonPath): SchemaPath {
  return path.map((step) => (typeof step === "number" ? { kind: "items" } : { kind: "property", name: step }));
}

/** Applies the config's `ignore`, and remembers which entries did something. */
export class Silencer {
  readonly #config: Pick<Config, "ignore" | "locate">;
  readonly #used = new Set<Ignore>();

  constructor(config: Pick<Config, "ignore" | "locate">) {
    this.#config = config;
  }

  /** `path` is a place in the CRD document, or in the object if the code is about a manifest. */
  silences(subject: GroupKind, { code, path }: { code: string; path: JsonPath }): boolean {
    if (!this.#config.ignore.some((entry) => entry.code === code)) return false;
    const node =
      commandFor(code) === "validate" || ABOUT_OBJECTS.includes(code) ? fieldPathOf(path) : schemaPathOf(path);
    return this.entryFor(subject, { code, node }) !== undefined;
  }

  /** An entry's `path` covers its node and all that is under it. */
  entryFor(subject: GroupKind, { code, check, node }: Target): Ignore | undefined {
    const entries = this.#config.ignore.filter(
      (entry) =>
        entry.code === code &&
        (entry.check ?? check) === check &&
        selects(entry, subject) &&
        (!entry.path || (node !== undefined && covers(entry.path, node))),
    );
    for (const entry of entries) this.#used.add(entry);
    return entries[0];
  }

  /** For the entries that are the command's to use. `generate` uses those of `lint`. */
  unusedWarnings(command: Command = "lint"): Diagnostic[] {
    return this.#config.ignore
      .filter(({ code }) => !NEVER_UNUSED.includes(code))
      .filter((entry) => !this.#used.has(entry) && (commandFor(entry.code) ?? command) === command)
      .map(({ code, at }) => {
        const suggestion = commandFor(code) ? "" : didYouMean(code, allCodes());
        const noun = command === "diff" ? "change" : "finding";
        return warning("unused-ignore", `this entry for "${code}" matches no ${noun}${suggestion}`, {
          ...this.#config.locate(at),
          hint: "Remove it, or correct its code, kinds, groups or path.",
        });
      });
  }
}
