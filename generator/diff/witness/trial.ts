import { isRulesNotCheckedNote, type Judge, type LocatedCause, type LocatedVerdict } from "../../admission/index.ts";
import { createJudge } from "../../cluster/judge.ts";
import { type Json, type JsonObject, type JsonPath, jsonEquals, valueAt } from "../../common/json.ts";
import type { VersionModel } from "../../crd/model.ts";
import { formatJsonPath, type SchemaPath, startsWith } from "../../crd/path.ts";
import { type Structural, structuralOf } from "../../crd/structural.ts";
import { structuralAt } from "../../crd/walk.ts";
import type { VersionOptions } from "../../kube/versions.ts";
import { type ObjectBuilder, objectBuilder } from "../../synthesis/objects.ts";
import { type Example, type Request, requestsOf } from "../../synthesis/requests.ts";
import { show } from "../effects.ts";
import type { Sides, Witness } from "../types.ts";

/** A cause, or an unknown field. */
type Refusal = Pick<LocatedCause, "path" | "field" | "message" | "rule"> & {
  isUnknownField?: boolean;
  isNote?: boolean;
};

/** Whether a refusal comes from the change at hand, and not from some other. `at` is the place that was set up. */
export type Blame = (refusal: Refusal, at: JsonPath) => boolean;

const MAX_OBJECTS = 40;

export const blameWithin: Blame = ({ path, isNote }, at) => !isNote && startsWith(path, at);

/** Puts objects of one version before both CRDs. Every witness comes from here. */
export class Trial {
  readonly builder: ObjectBuilder;
  readonly options: VersionOptions;
  readonly #judges: Sides<Judge>;
  readonly #hasStatus: boolean;

  constructor({ old, next }: Sides<VersionModel>, options: VersionOptions) {
    this.options = options;
    this.builder = objectBuilder(old, options);
    this.#judges = { old: createJudge([old.crd.document], options), next: createJudge([next.crd.document], options) };
    this.#hasStatus = old.hasStatus && next.hasStatus;
  }

  /** The old schema's node as objects are built from it. */
  nodeAt(path: SchemaPath): Structural {
    return structuralAt(this.builder.root, path) ?? structuralOf(undefined);
  }

  /** The first of some values that makes a witness at a path. One may be adjusted as long as it passes `test`. */
  withValues(
    path: SchemaPath,
    values: Iterable<Json>,
    blame = blameWithin,
    test = (_value: Json): boolean => true,
  ): Witness | undefined {
    let tried = 0;
    for (const value of values) {
      const witness = this.judge(this.builder.withValueLike(path, value, test), blame);
      if (witness || ++tried === MAX_OBJECTS) return witness;
    }
    return undefined;
  }

  judge(example: Example | undefined, blame = blameWithin): Witness | undefined {
    if (!example) return undefined;
    const { at } = example;
    for (const request of requestsOf(example, this.#hasStatus)) {
      // The main endpoint drops a status unchecked, though it does complain of unknown fields in it.
      const isUnchecked = this.#hasStatus && at[0] === "status" && !request.subresource;
      const witness = this.#verdict(
        request,
        (refusal) => (!isUnchecked || refusal.isUnknownField === true) && blame(refusal, at),
      );
      if (witness && (!request.old || this.#canBeStored(request.old))) return witness;
    }
    return undefined;
  }

  /** An example that both CRDs accept, but give back with another value at its place. */
  judgeLoss(example: Example): Witness | undefined {
    const { old, next } = this.#judges;
    for (const request of requestsOf(example, this.#hasStatus)) {
      if ([old, next].some((judge) => refusalsOf(judge, request).length > 0)) continue;
      const [before, after] = [old, next].map(({ judge }) =>
        valueAt(judge(request.object, request).object, example.at),
      );
      if (!jsonEquals(before, after) && (!request.old || this.#canBeStored(request.old)))
        return witnessOf(request, lossText(example.at, before, after));
    }
    return undefined;
  }

  #canBeStored(object: JsonObject): boolean {
    const writesStatus = this.#hasStatus && valueAt(object, ["status"]) !== undefined;
    const requests: Request[] = [{ object }, ...(writesStatus ? [{ object, subresource: "status" as const }] : [])];
    return requests.every((request) => refusalsOf(this.#judges.old, request).length === 0);
  }

  #verdict(request: Request, isBlamed: (refusal: Refusal) => boolean): Witness | undefined {
    const refusals = refusalsOf(this.#judges.next, request);
    const blamed = refusals.find(isBlamed);
    if (!blamed || refusalsOf(this.#judges.old, request).length > 0) return undefined;
    return witnessOf(request, refusalText(blamed.isNote ? (refusals[0] as Refusal) : blamed));
  }
}

function witnessOf({ object, ...rest }: Request, refusal: string): Witness {
  return { witness: object, ...rest, refusal };
}

export function refusalText({ field, message }: Pick<Refusal, "field" | "message">): string {
  return field && field !== "<nil>" ? `${field}: ${message}` : message;
}

export function lossText(at: JsonPath, before: Json | undefined, after: Json | undefined): string {
  const was = before === undefined ? "was left unset" : `was ${show(before)}`;
  return `${formatJsonPath(at)}: ${was}, and ${after === undefined ? "is lost" : `comes back as ${show(after)}`}`;
}

function refusalsOf(judge: Judge, { object, old, subresource }: Request): Refusal[] {
  return refusalsIn(judge.judge(object, { old, subresource }));
}

export function refusalsIn({ causes, unknownFields }: LocatedVerdict): Refusal[] {
  return [
    ...causes.map((cause) => ({ ...cause, isNote: isRulesNotCheckedNote(cause) })),
    ...unknownFields.map((field) => ({ ...field, message: "unknown field", isUnknownField: true })),
  ];
}
