import { describeCause } from "../../admission/causes.ts";
import type { LocatedCause } from "../../admission/types.ts";
import { type Diagnostic, error } from "../../common/diagnostic.ts";
import { valueAt } from "../../common/json.ts";
import { type Located, within } from "../../common/located.ts";
import { formatJsonPath, startsWith } from "../../crd/path.ts";
import { type Answer, answerTo, type Explanation } from "./answer.ts";
import type { Expectation, Fixture } from "./fixture.ts";
import type { OfflineCluster } from "./offline.ts";

// Where any refusal will do, it must be due to what the case changes.

function wrongReason(
  words: string,
  [cause]: readonly LocatedCause[],
  place: Located,
  details: Pick<Diagnostic, "field" | "hint"> = {},
): Explanation {
  const message = [words, cause?.field, cause?.message].filter(Boolean).join(": ");
  return () => [error("wrong-reason", message, { ...place.locate(), ...details })];
}

const areAmong = (causes: readonly LocatedCause[], others: readonly LocatedCause[]): boolean =>
  causes.every((cause) => others.some((one) => describeCause(one) === describeCause(cause)));

/** Why a step's refusal is not due to its `set`. `unchanged` is the answer to the same step without one. */
export function stepFault({ source }: Expectation, { causes }: Answer, unchanged: Answer): Explanation | undefined {
  if (!areAmong(causes, unchanged.causes)) return undefined;
  const hint = "If this is what the step shows, list the causes under `rejected`.";
  return wrongReason("the step is refused for the same reason without set", causes, within(source, ["set"]), { hint });
}

/** No request can name two objects, so that refusal is ours alone. */
function isAboutAnother({ request: { manifest, old }, causes }: Answer): boolean {
  return causes.every(({ field, path }) => {
    const [before, after] = [valueAt(old, path), valueAt(manifest.value, path)];
    return ["metadata.name", "metadata.namespace"].includes(field) && before && after && before !== after;
  });
}

/** Why a refusal is not due to a table's value, to a case's `set`, or to any check of the object. */
export function blameFault(
  offline: OfflineCluster,
  { row, base, source }: Fixture,
  answer: Answer,
): Explanation | undefined {
  const { request, version, causes } = answer;
  if (isAboutAnother(answer))
    return wrongReason("old is another object, so no rule is reached", causes, within(source, ["old"]));
  const causesOf = (manifest: Located): LocatedCause[] =>
    answerTo({ ...request, manifest }, version, { offline }).causes;
  if (row) {
    const { at, controls } = row;
    const field = formatJsonPath(at);
    if (!controls.some((control) => causesOf(control).length === 0)) {
      const others = causesOf(controls[0] as Located);
      return wrongReason("the object is refused without this value too", others, request.manifest, { field });
    }
    if (causes.some(({ path }) => startsWith(at, path) || startsWith(path, at))) return undefined;
    const hint = "Give this value a case of its own, with `set` and that cause under `rejected`.";
    return wrongReason("the refusal is neither at this field nor above it", causes, request.manifest, { field, hint });
  }
  if (!base || request.edits.some(({ at }) => at[0] === "apiVersion" || at[0] === "kind")) return undefined;
  if (!areAmong(causes, causesOf(base))) return undefined;
  const hint = "Correct the base or, if this is what the case shows, list the causes under `rejected`.";
  return wrongReason("the base is refused for the same reason without set", causes, within(source, ["set"]), { hint });
}
