import { Life, type Sent } from "../../cluster/life.ts";
import { type Json, type JsonObject, valueAt } from "../../common/json.ts";
import { valuesAt } from "../../crd/documents.ts";
import type { VersionModel } from "../../crd/model.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { Claim } from "./claims.ts";
import { type Plan, plansAgainst, spread } from "./plans.ts";
import type { Sketch } from "./sketch.ts";
import type { Made, Stage } from "./stage.ts";

/** Writes that are all taken, and leave an object of which a claim is false. */
export interface Detour {
  history: readonly Sent[];
  /** The object as the claim's version then reads it. */
  result: JsonObject;
}

/** Whether a value of a whole object can stand for a case: the claim says the same of it, after those before. */
function likeness({ meaning }: Claim, wanted: Json, earlier: readonly [Json, Json][]): (value: Json) => boolean {
  const { holds, reads, isAboutUpdates } = meaning;
  if (!isAboutUpdates) return (value) => holds({ value }) === holds({ value: wanted });
  return (value) =>
    reads.every((read) => valuesAt(value, read).length === valuesAt(wanted, read).length) &&
    earlier.every(([planned, old]) => holds({ old, value }) === holds({ old: planned, value: wanted }));
}

/** Plays a plan, and after each request asks whether the claim is true of what its version reads. */
function play(plan: Plan, claim: Claim, stage: Stage, kubernetes: Kubernetes): Detour | undefined {
  const { holds, isAboutUpdates } = claim.meaning;
  const own = stage.crd.version(claim.site.version.name) as VersionModel;
  const life = new Life(stage.crd, kubernetes);
  const [written, seen]: [[Json, Json][], Json[]] = [[], []];
  let made: Made | undefined;
  for (const step of plan) {
    const version = stage.crd.version(step.version) as VersionModel;
    const stored = made && life.read(version);
    const from = made && stored && { ...made, object: stored };
    made =
      step.value === undefined
        ? from
        : stage.make(version, claim, step.value, likeness(claim, step.value, written), from);
    if (!made) return undefined;
    if (step.value !== undefined) written.push([step.value, valueAt(made.object, made.at) ?? null]);
    for (const request of life.writesOf(made.object, version)) {
      const result = life.send(request) && life.read(own);
      if (!result) return undefined;
      const value = valueAt(result, made.at) ?? null;
      // A whole item or entry may come and go.
      if (value === null) seen.length = 0;
      else if (isAboutUpdates ? seen.every((old) => holds({ old, value })) : holds({ value })) seen.push(value);
      else return { history: life.history, result };
    }
  }
  return undefined;
}

const PLANS_ON_WHOLE_CRD = 8;

/**
 * Searches the sketch, and plays what gets through there on the real CRD. A detour that is not `isReal` may be stopped
 * by the checks that the sketch leaves out.
 */
export function findDetour(
  claim: Claim,
  sketch: Sketch,
  whole: Stage,
  kubernetes: Kubernetes,
): (Detour & { isReal: boolean }) | undefined {
  const own = sketch.crd.version(claim.site.version.name) as VersionModel;
  let doubt: Detour | undefined;
  for (const writer of sketch.writers(own)) {
    const open = plansAgainst(claim, own, writer).flatMap((plan) => {
      const detour = play(plan, claim, sketch, kubernetes);
      return detour ? { plan, detour } : [];
    });
    for (const { plan } of spread(open, PLANS_ON_WHOLE_CRD)) {
      const detour = play(plan, claim, whole, kubernetes);
      if (detour) return { ...detour, isReal: true };
    }
    doubt ??= open[0]?.detour;
  }
  return doubt && { ...doubt, isReal: false };
}
