import type { Judge, LocatedVerdict } from "../admission/index.ts";
import { createJudge } from "../cluster/judge.ts";
import { isObject, type Json, type JsonObject, type JsonPath, jsonEquals, stringAt, valueAt } from "../common/json.ts";
import { indexKinds, type KindIndex, splitApiVersion } from "../crd/kinds.ts";
import type { CrdModel } from "../crd/model.ts";
import type { Crd } from "../crd/types.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { routesOf } from "./stored-versions.ts";
import type { Breakage, Sides } from "./types.ts";
import { lossText, refusalsIn, refusalText } from "./witness/trial.ts";

type ObjectOutcome =
  /** No old CRD defines its kind. */
  | { outcome: "skipped" | "fine" }
  /** The old CRDs refuse it too. */
  | { outcome: "unjudged"; refusal: string; at: JsonPath }
  | ({ outcome: "broken" } & Breakage);

/** The first place at which a value that was sent came back before, and does not now. */
function firstLoss(sent: Json, before: Json | undefined, after: Json | undefined, at: JsonPath): JsonPath | undefined {
  if (before === undefined || jsonEquals(before, after)) return undefined;
  if (typeof sent !== "object" || sent === null) return jsonEquals(sent, before) ? at : undefined;
  if (after === undefined) return at;
  for (const [key, value] of Array.isArray(sent) ? sent.entries() : Object.entries(sent)) {
    const lost = firstLoss(value, valueAt(before, [key]), valueAt(after, [key]), [...at, key]);
    if (lost) return lost;
  }
  return undefined;
}

function lossBetween(sent: JsonObject, { old, next }: Sides<LocatedVerdict>, when: string): ObjectOutcome | undefined {
  const at = firstLoss(sent, old.object, next.object, []);
  if (!at) return undefined;
  const refusal = `${lossText(at, valueAt(old.object, at), valueAt(next.object, at))} ${when}`;
  return { outcome: "broken", refusal, loss: true, at };
}

/** Tells what an upgrade does to each of a user's objects, judged as a create. */
export class ObjectComparer {
  readonly #kinds: Sides<KindIndex>;
  readonly #judges: Sides<Judge>;
  /** For each old CRD, the judges that read what was stored in another version than the next write's. */
  readonly #readers = new Map<CrdModel, Sides<Judge>[]>();
  readonly #options: VersionOptions;

  constructor({ old, next }: Sides<readonly Crd[]>, options: VersionOptions) {
    this.#kinds = { old: indexKinds(old), next: indexKinds(next) };
    this.#judges = { old: createJudge(old, options), next: createJudge(next, options) };
    this.#options = options;
  }

  compare(object: Json): ObjectOutcome {
    const [apiVersion = "", kind = ""] = [stringAt(object, ["apiVersion"]), stringAt(object, ["kind"])];
    const [group, version] = splitApiVersion(apiVersion);
    const [was, is] = [this.#kinds.old, this.#kinds.next].map((kinds) => kinds.get(group)?.get(kind));
    if (!was || !isObject(object)) return { outcome: "skipped" };
    const old = this.#judges.old.judge(object);
    const [known] = refusalsIn(old);
    if (known) return { outcome: "unjudged", refusal: refusalText(known), at: known.path };
    if (!is?.version(version)?.isServed)
      return { outcome: "broken", refusal: `${kind} is no longer served as ${apiVersion}`, at: ["apiVersion"] };
    const next = this.#judges.next.judge(object);
    const refusals = refusalsIn(next).filter(({ isNote }) => !isNote);
    if (refusals[0]) {
      const isRatcheted = refusalsIn(this.#judges.next.judge(object, { old: old.object })).length === 0;
      const refusal = refusals.map(refusalText).join("; ");
      return { outcome: "broken", refusal, ...(isRatcheted && { ratcheted: true }), at: refusals[0].path };
    }
    let loss = lossBetween(object, { old, next }, "when it is written");
    for (const reader of this.#readersOf({ old: was, next: is })) {
      const verdicts = { old: reader.old.judge(object), next: reader.next.judge(object) };
      loss ??= lossBetween(object, verdicts, "when a stored one is read");
    }
    return loss ?? { outcome: "fine" };
  }

  #readersOf(crds: Sides<CrdModel>): Sides<Judge>[] {
    const readers =
      this.#readers.get(crds.old) ??
      routesOf(crds)
        .filter(({ loss }) => loss === "read")
        .map(({ old, next }) => ({
          old: createJudge([old.document], this.#options),
          next: createJudge([next.document], this.#options),
        }));
    this.#readers.set(crds.old, readers);
    return readers;
  }
}
