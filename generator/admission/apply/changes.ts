import { isObject, type Json, jsonEquals } from "../../common/json.ts";
import { type FieldSet, fieldStep, itemStep, LEAF, NO_FIELDS, setOf, union } from "./field-set.ts";
import { DEDUCED, type MergeType, partFor } from "./merge-type.ts";

/** How one value differs from another, in the fields that can be owned. */
export interface Changes {
  /** Added or altered. */
  written: FieldSet;
  removed: FieldSet;
}

const NONE: Changes = { written: NO_FIELDS, removed: NO_FIELDS };
const WRITTEN: Changes = { written: LEAF, removed: NO_FIELDS };
const REMOVED: Changes = { written: NO_FIELDS, removed: LEAF };

const both = (a: Changes, b: Changes): Changes => ({
  written: union(a.written, b.written),
  removed: union(a.removed, b.removed),
});

/** The values under each step. Only a list can have several under one. */
function partsOf(value: Json | undefined, { list, map }: MergeType): Map<string, Json[]> {
  const parts = new Map<string, Json[]>();
  if (map && !map.isAtomic && isObject(value)) {
    for (const key of Object.keys(value)) parts.set(fieldStep(key), [value[key] as Json]);
  } else if (list?.keys && Array.isArray(value)) {
    for (const item of value) {
      const step = itemStep(item, list);
      parts.set(step, [...(parts.get(step) ?? []), item]);
    }
  }
  return parts;
}

/** Items that share a key are owned as one, with nothing under them. */
function changesOfRepeats(before: Json[], after: Json[], type: MergeType): Changes {
  if (before.length > 1 && after.length > 1) return jsonEquals(before, after) ? NONE : WRITTEN;
  if (before.length > 1) return both(REMOVED, changesBetween(undefined, after[0], type));
  if (after.length > 1) return both(WRITTEN, changesBetween(before[0], undefined, type));
  return changesBetween(before[0], after[0], type);
}

/** Compares as one kind of value: a scalar, a list or an object. */
function changesAs(part: MergeType, before: Json | undefined, after: Json | undefined): Changes {
  const [was, is] = [partsOf(before, part), partsOf(after, part)];
  const itself = before === undefined ? WRITTEN : after === undefined ? REMOVED : undefined;
  if (was.size + is.size === 0) return itself ?? WRITTEN;
  const inside = [...new Set([...was.keys(), ...is.keys()])].map((step) => {
    const type = part.list?.item() ?? part.map?.child(step.slice(2)) ?? DEDUCED;
    return { step, changes: changesOfRepeats(was.get(step) ?? [], is.get(step) ?? [], type) };
  });
  const gather = (side: keyof Changes): FieldSet =>
    setOf(
      itself?.[side] === LEAF,
      inside.map(({ step, changes }) => [step, changes[side]]),
    );
  return { written: gather("written"), removed: gather("removed") };
}

/** Both values must fit the type. `undefined` is an absent one. */
export function changesBetween(before: Json | undefined, after: Json | undefined, type: MergeType): Changes {
  if (jsonEquals(before, after)) return NONE;
  const [was, is] = [before, after].map((value) => (value === undefined ? undefined : partFor(type, value)));
  const changes = changesAs(is ?? (was as MergeType), before, after);
  // A node with no type may change from one kind of value to another.
  const changesKind = was && is && (was.list !== is.list || was.map !== is.map);
  return changesKind ? both(changes, changesAs(was, before, after)) : changes;
}
