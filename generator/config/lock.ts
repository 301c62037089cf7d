import * as z from "zod/mini";
import { error, InputError } from "../common/diagnostic.ts";
import { compareText, valueAt } from "../common/json.ts";
import { printYaml } from "../yaml/print.ts";
import { parseSource } from "../yaml/source.ts";
import { checkShape } from "./check-shape.ts";

const FORMAT_VERSION = 1;
const HEADER = "# Written by `crdsmith generate`. Commit it: it says which files and rules are crdsmith's to remove.\n";

const ownedRule = z.strictObject({ crd: z.string(), version: z.string(), path: z.string(), knownBy: z.string() });
const lockShape = z.strictObject({
  version: z.literal(FORMAT_VERSION),
  files: z.array(z.string()),
  rules: z.array(ownedRule),
});

/** A rule that crdsmith keeps in a CRD that is patched in place. */
export type OwnedRule = z.infer<typeof ownedRule>;

export interface Lock {
  /** Relative to the config, with any `${NAME}` of the output folder as written. */
  files: readonly string[];
  rules: readonly OwnedRule[];
}

export function ownedRuleKey({ crd, version, path, knownBy }: OwnedRule): string {
  return JSON.stringify([crd, version, path, knownBy]);
}

function readLock(file: string, text: string): Lock {
  const document = parseSource(file, text).documents.find(({ value }) => value !== null);
  if (!document) throw new InputError(error("lock", "the lock is empty", { file, line: 1 }));
  const version = valueAt(document.value, ["version"]);
  if (typeof version === "number" && version > FORMAT_VERSION) {
    const message = `the lock has format ${version}, from a later crdsmith: upgrade this one to read it`;
    throw new InputError(error("lock", message, document.locate(["version"])));
  }
  return checkShape(lockShape, document, "lock");
}

export function parseLock(file: string, text: string): Lock {
  try {
    return readLock(file, text);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    const hint =
      "Restore it from git (after a merge, take either side), or delete it and remove stale output yourself.";
    throw new InputError(...thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, hint })));
  }
}

export function printLock({ files, rules }: Lock): string {
  const sorted = rules
    .map(({ crd, version, path, knownBy }) => ({ crd, version, path, knownBy }))
    .sort((a, b) => compareText(ownedRuleKey(a), ownedRuleKey(b)));
  return HEADER + printYaml({ version: FORMAT_VERSION, files: [...new Set(files)].sort(compareText), rules: sorted });
}
