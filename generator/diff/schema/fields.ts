import { judgeValue } from "../../admission/index.ts";
import { NO_CLUES } from "../../analysis/clues.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import { isObject, type Json } from "../../common/json.ts";
import { childNode, withField } from "../../crd/documents.ts";
import { type SchemaPath, startsWith } from "../../crd/path.ts";
import { HAS_DEFAULTS, type Structural } from "../../crd/structural.ts";
import { structuralAt } from "../../crd/walk.ts";
import { OF_EVERY_TYPE } from "../../synthesis/typed-values.ts";
import { compatible, show, suspected, unknown } from "../effects.ts";
import type { Check, NodePair, PartChange, Witness } from "../types.ts";
import { keywordsAboveSee, unsetWitness } from "../witness/side-effects.ts";
import { fallsToValues, fieldsOf, keepsUndeclared, takesAnything } from "./children.ts";

/** An object of the old schema with some value under a key, which the new one refuses there. */
export function keyWitness({ old, path, trial }: NodePair, key: string): Witness | undefined {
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
function isDefaultUnseen({ roots, options, otherStores }: NodePair, path: SchemaPath, node: Structural): boolean {
  const value = node.default as Json;
  const stored = otherStores.map((root) => structuralAt(root, path)?.default);
  const isValid = [undefined, value, ...stored].every(
    (old) => judgeValue(node.schema, value, { ...options, old }).length === 0,
  );
  const isRead = rulesReading(roots.next, path).some(
    ({ rule, depth, isIndirect }) =>
      depth < path.length && (!isIndirect || (otherStores.length > 0 && rule.usesOldSelf)),
  );
  return isValid && !isRead && !keywordsAboveSee(roots.next, path);
}

/** Whether what one node stores has, all the way down, the types that another expects. */
function holdsAlike(stored: Structural | undefined, node: Structural | undefined): boolean {
  if (!stored || !node) return true;
  if (stored.type !== node.type) return false;
  const fields = [...node.properties].every(([name, child]) => holdsAlike(stored.properties.get(name), child));
  return fields && holdsAlike(stored.items, node.items) && holdsAlike(stored.values, node.values);
}

function added(site: NodePair, name: string, node: Structural): PartChange[] {
  const { old, next, path, roots } = site;
  const at = ["properties", name];
  if (keepsUndeclared(roots.old, path)) {
    return [suspected(keyWitness(site, name), "field was added where fields of any name were accepted", ...at)];
  }
  const field: SchemaPath = [...path, { kind: "property", name }];
  if (site.otherStores.some((root) => !holdsAlike(structuralAt(root, field), node))) {
    return [unknown("field was added, and stored objects may have it with another type, from another version", ...at)];
  }
  if (node.default === undefined) {
    const isNewlyRequired = next.required.includes(name) && !old.required.includes(name);
    return isNewlyRequired ? [] : [compatible("optional field was added", ...at)];
  }
  const message = `field was added, with the default ${show(node.default)}`;
  if (isDefaultUnseen(site, field, node)) return [compatible(message, ...at)];
  return [suspected(unsetWitness(site, path, name), `${message}, which other checks can see`, ...at)];
}

function removed(site: NodePair, name: string, node: Structural): PartChange {
  const { next, path, roots, trial } = site;
  const field: SchemaPath = [...path, { kind: "property", name }];
  const witness = (): Witness | undefined => trial.judge(trial.builder.withSample(field)) ?? keyWitness(site, name);
  const isOpen = next.allowsOtherKeys === undefined ? keepsUndeclared(roots.next, path) : takesAnything(next.values);
  if (!isOpen && !fallsToValues(site, name)) return suspected(witness(), "field was removed", "properties");
  const message = "field is no longer declared, but is still kept";
  // What the schema of a map's values does to it is a change of its own.
  if (!isOpen) return compatible(message, "properties");
  const doubt = [
    node.contents & HAS_DEFAULTS && "without its defaults",
    node.nullable && next.values?.nullable === false && "except for a null",
    (rulesReading(roots.next, field).length > 0 || keywordsAboveSee(roots.next, field)) && "where other checks see it",
  ].find(Boolean);
  if (!doubt) return compatible(message, "properties");
  return suspected(witness() ?? unsetWitness(site, path, name), `${message}, ${doubt}`, "properties");
}

export const fields: Check<NodePair> = {
  name: "fields",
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
