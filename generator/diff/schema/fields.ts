import { NO_CLUES } from "../../analysis/clues.ts";
import { isWrittenByScale } from "../../analysis/guarantees.ts";
import {
  canHold,
  isSameSchema,
  keepsUndeclared,
  mayRelyOnRatcheting,
  NOTES,
  sourcesOf,
  storesOf,
} from "../../analysis/holding.ts";
import { isObject, type Json } from "../../common/json.ts";
import { childNode, withField } from "../../crd/documents.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { hasTransitionRules } from "../../crd/rules.ts";
import { HAS_DEFAULTS, HAS_RULES, type Structural } from "../../crd/structural.ts";
import { nodesOn, structuralAt } from "../../crd/walk.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { OF_EVERY_TYPE } from "../../synthesis/typed-values.ts";
import { compatible, loosening, show, suspected } from "../effects.ts";
import { fitsEveryOwner, isDefaultHarmless } from "../proof/defaults.ts";
import { isSeenFromAbove, mayBeEmptied, mayStrandNull } from "../proof/kept.ts";
import { isInsideAtomic, mergesAsUnnamed } from "../proof/merging.ts";
import type { NodePair } from "../site.ts";
import type { Check, Evidence, PartChange } from "../types.ts";
import { searchAround } from "../witness/histories.ts";
import { unsetBreak } from "../witness/side-effects.ts";
import { blameLoss } from "../witness/trial.ts";
import { fallsToValues, fieldsOf, takesAnything } from "./children.ts";

/** An object of the old schema with some value under a key, which the new one refuses there. */
export function keyWitness({ old, path, trial }: NodePair, key: string): Evidence | undefined {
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
  return trial.withValues(path, holders, (fault, at) => blameLoss(fault, [...at, key]));
}

/** Whether a value that another version stored in a field, and that this one used to prune, passes now that it shows. */
function isForeignValueHarmless({ versions, roots }: NodePair, path: SchemaPath, node: Structural): boolean {
  const holders = sourcesOf(versions.old).filter(({ root }) => canHold(root, path));
  if (holders.length === 0 || !storesOf(versions.old.crd).some(({ root }) => canHold(root, path))) return true;
  const stored = holders.map(({ root }) => structuralAt(root, path));
  // A write through this version used to erase the value, so that the next one met no transition rule.
  if ([node, ...stored].some((one) => one && hasTransitionRules(one))) return false;
  if (holders.some((holder) => holder.isServed && mayBeEmptied(holder, path.slice(0, -1)))) return false;
  const isValid = stored.every((other) => isSameSchema(other, node));
  // The server lets an unchanged value through, but only where it can tell which stored value it is.
  const isPaired = nodesOn(roots.next, path).every(({ items, listType }) => !items || listType === "map");
  const isAlike = stored.every((other) => other?.type === node.type && node.type !== "");
  const isRatcheted = isPaired && isAlike && isScalarNode(node) && !(node.contents & HAS_RULES);
  return (
    (isValid || isRatcheted) &&
    !isSeenFromAbove(versions, path) &&
    fitsEveryOwner(versions, path, node) &&
    // A client that does not know the field now changes what holds it, which is then no longer ratcheted.
    !mayRelyOnRatcheting(versions.next, path)
  );
}

function takesAnyCount({ type, schema }: Structural): boolean {
  return (
    type === "integer" && Object.keys(schema).every((key) => ["type", "format", "default", ...NOTES].includes(key))
  );
}

function added(site: NodePair, name: string, node: Structural): PartChange[] {
  const { old, next, path, roots, trial } = site;
  const at = ["properties", name];
  const field: SchemaPath = [...path, { kind: "property", name }];
  if (keepsUndeclared(roots.old, path)) {
    const evidence = keyWitness(site, name) ?? searchAround(trial, field);
    return [suspected(evidence, "field was added where fields of any name were accepted", ...at)];
  }
  if (!isForeignValueHarmless(site, field, node)) {
    const message = "field was added, and stored objects may have it already, from another version";
    return [suspected(searchAround(trial, field), message, ...at)];
  }
  if (isWrittenByScale(site.versions.old, field) && !takesAnyCount(node)) {
    const evidence = unsetBreak(site, field);
    return [suspected(evidence, "field was added, and writes to the scale must now pass its checks", ...at)];
  }
  if (node.default === undefined) {
    const isNewlyRequired = next.required.includes(name) && !old.required.includes(name);
    return isNewlyRequired ? [] : [compatible("optional field was added", ...at)];
  }
  const message = `field was added, with the default ${show(node.default)}`;
  if (isDefaultHarmless(site, field, node)) return [compatible(message, ...at)];
  return [suspected(unsetBreak(site, field), `${message}, which other checks can see`, ...at)];
}

/** What may differ for a value that is still kept, though the node that described it is gone. */
export function doubtOnUndeclared(site: NodePair, path: SchemaPath, node: Structural): string | undefined {
  const { next, roots, versions } = site;
  if (node.contents & HAS_DEFAULTS) return "without its defaults";
  if (node.nullable && next.values?.nullable === false) return "except for a null";
  if (isSeenFromAbove(versions, path)) return "where other checks see it";
  if (!node.nullable && mayStrandNull(site, path)) return "and so is a null, which may outlast the object around it";
  if (!mergesAsUnnamed(node, next.values) && !isInsideAtomic(roots, path))
    return "and server-side apply merges it in another way";
  return mayRelyOnRatcheting(versions.old, path) ? "and the server no longer ratchets what holds it" : undefined;
}

function removed(site: NodePair, name: string, node: Structural): PartChange {
  const { next, path, roots, trial } = site;
  const field: SchemaPath = [...path, { kind: "property", name }];
  const witness = (): Evidence | undefined =>
    trial.judge(trial.builder.withSample(field), blameLoss) ?? keyWitness(site, name) ?? unsetBreak(site, field);
  const isOpen = next.allowsOtherKeys === undefined ? keepsUndeclared(roots.next, path) : takesAnything(next.values);
  if (!isOpen && !fallsToValues(site, name))
    return suspected(witness(), next.values ? "field is now a value of the map" : "field was removed", "properties");
  const message = "field is no longer declared, but is still kept";
  // What the schema of a map's values does to it is a change of its own.
  if (!isOpen) return compatible(message, "properties");
  const doubt = doubtOnUndeclared(site, field, node);
  return doubt ? suspected(witness(), `${message}, ${doubt}`, "properties") : loosening(message, "properties");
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
