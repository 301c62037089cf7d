import { judgeValue } from "../../admission/index.ts";
import { NO_CLUES } from "../../analysis/clues.ts";
import { usesOldSelf } from "../../analysis/reads.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import { isObject, type Json } from "../../common/json.ts";
import { childNode, startsWith, withField } from "../../schema/documents.ts";
import type { SchemaPath } from "../../schema/path.ts";
import { HAS_DEFAULTS, type Structural } from "../../schema/structural.ts";
import { compatible, show, suspected } from "../effects.ts";
import type { Check, NodeSite, PartChange, Witness } from "../types.ts";
import { keywordsAboveSee, unsetWitness } from "../witness/side-effects.ts";
import { fieldsOf, keepsUndeclared } from "./children.ts";
import { OF_EVERY_TYPE } from "./type.ts";

/** An object of the old schema with some value under a key, which the new one refuses there. */
export function keyWitness({ old, path, trial }: NodeSite, key: string): Witness | undefined {
  const { samples } = trial.builder.solver;
  const holder = samples.of(trial.nodeAt(path));
  const values: Json[] = [
    ...OF_EVERY_TYPE,
    { undeclared: "a" },
    ["a"],
    [1],
    ...samples.candidates(childNode(old, key), NO_CLUES, undefined),
  ];
  const holders = values.map((value) => withField(isObject(holder) ? holder : {}, key, value));
  return trial.withValues(path, holders, (refusal, at) => startsWith(refusal.path, [...at, key]));
}

/** A default turns up in objects that never named the field, and in stored ones as they are read. */
function isDefaultUnseen({ roots, options, isStorageVersion }: NodeSite, path: SchemaPath, node: Structural): boolean {
  const value = node.default as Json;
  const isValid = [undefined, value].every((old) => judgeValue(node.schema, value, { ...options, old }).length === 0);
  const isRead = rulesReading(roots.next, path).some(
    ({ rule, depth, isIndirect }) => depth < path.length && (!isIndirect || (!isStorageVersion && usesOldSelf(rule))),
  );
  return isValid && !isRead && !keywordsAboveSee(roots.next, path);
}

function added(site: NodeSite, name: string, node: Structural): PartChange[] {
  const { old, next, path, roots } = site;
  const at = ["properties", name];
  if (keepsUndeclared(roots.old, path)) {
    return [suspected(keyWitness(site, name), "field was added where fields of any name were accepted", ...at)];
  }
  if (node.default === undefined) {
    const isNewlyRequired = next.required.includes(name) && !old.required.includes(name);
    return isNewlyRequired ? [] : [compatible("optional field was added", ...at)];
  }
  const message = `field was added, with the default ${show(node.default)}`;
  if (isDefaultUnseen(site, [...path, { kind: "property", name }], node)) return [compatible(message, ...at)];
  return [suspected(unsetWitness(site, path, name), `${message}, which other checks can see`, ...at)];
}

function removed(site: NodeSite, name: string, node: Structural): PartChange {
  const { next, path, roots, trial } = site;
  const field: SchemaPath = [...path, { kind: "property", name }];
  const isKept = next.preservesUnknown && next.allowsOtherKeys === undefined;
  const isPlain =
    !(node.contents & HAS_DEFAULTS) && rulesReading(roots.old, field).every(({ depth }) => depth > path.length);
  if (isKept && isPlain && !keywordsAboveSee(roots.next, field)) {
    return compatible("field was removed, but is kept as an unknown field", "properties");
  }
  const witness = trial.judge(trial.builder.withSample(field)) ?? keyWitness(site, name);
  return suspected(witness, "field was removed", "properties");
}

export const fields: Check<NodeSite> = {
  keys: ["properties"],
  run: (site) => {
    const [old, next] = [fieldsOf(site.old, site.path), fieldsOf(site.next, site.path)];
    return [
      ...[...old].flatMap(([field, node]) => (next.has(field) ? [] : { ...removed(site, field, node), field })),
      ...[...next].flatMap(([field, node]) =>
        old.has(field) ? [] : added(site, field, node).map((change) => ({ ...change, field })),
      ),
    ];
  },
};
