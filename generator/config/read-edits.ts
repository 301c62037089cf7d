import { parseDocumentPath, parseSchemaPath } from "../schema/path.ts";
import type { ValidationRule } from "../schema/types.ts";
import type { ConfigReader } from "./reader.ts";
import type { ConfigFile } from "./shape.ts";
import type { CustomRule, Ignore, Patch } from "./types.ts";

/** The order in which controller-gen writes a rule's fields. */
const RULE_FIELDS = ["fieldPath", "message", "messageExpression", "optionalOldSelf", "reason", "rule"] as const;

export function readRules(reader: ConfigReader, written: ConfigFile["rules"] = []): CustomRule[] {
  return written.map((entry, index) => {
    const at = ["rules", index];
    // A `|` or `>` block ends with a line break that is no part of the rule.
    const fields = RULE_FIELDS.map((field) => [field, entry[field]] as const)
      .filter(([, value]) => value !== undefined)
      .map(([field, value]) => [field, typeof value === "string" ? value.trim() : value]);
    return {
      kinds: entry.kinds,
      versions: entry.versions,
      paths: reader.paths(entry.path, [...at, "path"], parseSchemaPath),
      rule: Object.fromEntries(fields) as ValidationRule,
      replace: entry.replace ?? false,
      at,
    };
  });
}

export function readPatches(reader: ConfigReader, written: ConfigFile["patches"] = []): Patch[] {
  return written.map((entry, index) => {
    const at = ["patches", index];
    const { kinds, versions, set, append, remove } = entry;
    if ((entry.path === undefined) === (entry.at === undefined)) {
      reader.fail("config", at, 'a patch needs either "path", for a schema node, or "at", for a place in the document');
    }
    if (!set && !append && !remove) reader.fail("config", at, 'a patch needs "set", "append" or "remove"');
    if (remove === true && (set || append)) {
      reader.fail("config", at, '"remove: true" takes the node away, so it cannot go with "set" or "append"');
    }
    const paths =
      entry.at === undefined
        ? reader.paths(entry.path, [...at, "path"], parseSchemaPath)
        : reader.paths(entry.at, [...at, "at"], parseDocumentPath);
    if (remove === true && paths.some(({ value }) => value.length === 0)) {
      reader.fail("config", at, "the root cannot be removed");
    }
    const scope = entry.at === undefined ? "schema" : "document";
    return { kinds, versions, paths, scope, set: set ?? {}, append: append ?? {}, remove: remove ?? [], at };
  });
}

export function readIgnores(reader: ConfigReader, written: ConfigFile["ignore"] = []): Ignore[] {
  return written.map(({ code, kinds, path }, index) => {
    const at = ["ignore", index];
    return { code, kinds, path: reader.paths(path, [...at, "path"], parseSchemaPath)[0]?.value, at };
  });
}
