import { refusalCauses } from "../admission/diagnostics.ts";
import type { Judge } from "../admission/types.ts";
import { type Json, type JsonObject, type JsonPath, withValueAt } from "../common/json.ts";
import { childSchema } from "../crd/path.ts";
import type { ValidationRule } from "../crd/types.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { objectBuilder } from "../synthesis/objects.ts";
import { plainValues } from "../synthesis/typed-values.ts";
import type { LabelSite } from "./label-sites.ts";

/** A valid object with one place in it, the target, that takes any value. */
export interface Skeleton {
  at: JsonPath;
  object: JsonObject;
  /** The value of each key, where the target is a map. */
  filler: Json;
  holding: (value: Json) => JsonObject;
}

const HARMLESS_KEYS = ["example.com/team", "team", "example.net/team"];
const MAX_KEYS_TRIED = 8;

/** Keys that the config allows at a site, those of no domain first. */
export function harmlessKeys(site: LabelSite): string[] {
  const listed = site.demands.flatMap(({ entry }) => ("labels" in entry ? entry.labels.map(({ key }) => key) : []));
  const enumerated = site.schema.enum?.filter((value) => typeof value === "string") ?? [];
  const keys: string[] = [];
  for (const key of [...enumerated, ...HARMLESS_KEYS, ...listed]) {
    if (site.demands.every(({ allows }) => allows(key)) && keys.push(key) === MAX_KEYS_TRIED) break;
  }
  return keys;
}

/** None if no object could be built that is valid, leaving aside the rules under test and the named rules. */
export function buildSkeleton(site: LabelSite, judge: Judge, options: VersionOptions): Skeleton | undefined {
  const builder = objectBuilder(site.version, options);
  const values = site.shape === "map" ? childSchema(site.schema, { kind: "values" }) : undefined;
  const fillers = values ? plainValues(values) : ["a"];
  const underTest = new Set(site.demands.map(({ rule }) => rule));
  // One key cannot meet a `requiredKeys` or `confinedTo` at the target, and rules do not keep each other from running.
  const isLeftAside = (rule: ValidationRule): boolean =>
    underTest.has(rule) || site.origins.get(rule)?.kind === "named";
  for (const key of harmlessKeys(site)) {
    for (const filler of fillers) {
      const built = builder.withValue(site.path, site.shape === "map" ? { [key]: filler } : key);
      if (!built) continue;
      const { object, at } = built;
      if (refusalCauses(judge.judge(object)).every(({ rule }) => rule && isLeftAside(rule))) {
        return { at, object, filler, holding: (value) => withValueAt(object, at, value) as JsonObject };
      }
    }
  }
  return undefined;
}
