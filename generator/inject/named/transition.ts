import type { Json } from "../../common/json.ts";
import { formatPath, type SchemaPath, schemaAt } from "../../crd/path.ts";
import { isTyped } from "../../crd/walk.ts";
import { asStored, type Field, namesOf, pathOf } from "./fields.ts";
import { type Clause, type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { brokenOff, descentTo, nested, sureSteps, type Way } from "./ways.ts";

/** A field that a rule follows from one write to the next. */
export interface Followed {
  /** The item or map value that it lies in, or else the root. */
  start: SchemaPath;
  /** From there to the field. */
  fields: Way;
  /** From the rule's node to the field. */
  way: Way;
  /** How a message names it. */
  name: string;
}

function checkCorrelated({ root, path }: Subject): void {
  const isUnkeyed = (depth: number): boolean =>
    schemaAt(root, path.slice(0, depth))?.["x-kubernetes-list-type"] !== "map";
  const depth = path.findIndex((step, index) => step.kind === "items" && isUnkeyed(index));
  if (depth < 0) return;
  const list = formatPath(path.slice(0, depth));
  throw new UnfitRuleError(
    [],
    `the list ${list} has no keys, so the server cannot tell which old item a new one stands for`,
    `Make ${list} immutable as a whole, or patch in x-kubernetes-list-type: map and x-kubernetes-list-map-keys.`,
  );
}

/**
 * The server runs a rule with `oldSelf` only where both objects have its node. So the rule goes on the deepest node
 * that no update can add or remove, short of adding or removing a whole item of a list or entry of a map.
 */
export function follow(subject: Subject): Followed {
  checkCorrelated(subject);
  if (!isTyped(subject.schema))
    throw new UnfitRuleError([], "CEL cannot see a field that has no type", "Give it one by a patch.");
  const { start, fields } = descentTo(subject);
  if (fields.length === 0) {
    const hint = start.length > 0 ? "Name a field of the item, or a key of the map." : "Name one, such as spec.";
    throw new UnfitRuleError([], "this rule is for a field", hint);
  }
  const way = fields.slice(sureSteps(fields));
  return { start, fields, way, name: namesOf(way).join(".") || (fields.at(-1) as Field).name };
}

/** Its cases are the updates between some values of the field, and the ways for it to be absent. */
export function transition(
  { start, fields, way }: Followed,
  clause: Omit<Clause, "anchor" | "field">,
  samples: () => Json[],
  holds: Translation["holds"],
): Translation {
  const above = fields.slice(0, fields.length - way.length);
  return {
    path: start,
    isAboutUpdates: true,
    clauses: [{ ...clause, anchor: [...start, ...pathOf(above)], field: namesOf(way) }],
    reads: [pathOf(fields)],
    cases() {
      const forms = [
        ...samples().map((sample) => nested(fields, sample)),
        ...brokenOff(way.map(asStored)).map((form) => nested(above, form)),
      ];
      return forms.flatMap((old) => forms.map((value) => ({ old, value })));
    },
    holds,
  };
}
