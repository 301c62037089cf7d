import { badRequest } from "../admission/causes.ts";
import type { LocatedCause } from "../admission/types.ts";
import type { JsonObject, JsonPath } from "../common/json.ts";
import { NO_OWNERS } from "./managed-fields.ts";
import type { Outcome } from "./types.ts";

/** Thrown to end a request. It is no `Error`, since a stack would cost more than most requests do. */
export class Refusal {
  readonly code: number;
  readonly causes: LocatedCause[];
  /** The object that was judged, if the request got that far. */
  readonly object: JsonObject | undefined;

  constructor(code: number, causes: LocatedCause[], object?: JsonObject) {
    this.code = code;
    this.causes = causes;
    this.object = object;
  }
}

/** `sent` stands for the object of a request that did not get as far as being judged. */
export function refused({ code, causes, object }: Refusal, sent: JsonObject): Outcome {
  return {
    code,
    causes,
    unknownFields: [],
    warnings: [],
    object: object ?? sent,
    owners: NO_OWNERS,
    isUnconverted: false,
  };
}

/** The refusals to which the server gives only a message, by the reason of the cause that stands for it here. */
export const BARE_REFUSALS = {
  Forbidden: 403,
  NotFound: 404,
  MethodNotAllowed: 405,
  AlreadyExists: 409,
  Conflict: 409,
};

export function bareRefusal(reason: keyof typeof BARE_REFUSALS, message: string, path: JsonPath = []): Refusal {
  return new Refusal(BARE_REFUSALS[reason], [{ field: "", reason, message, path }]);
}

export function unreadable(message: string, path: JsonPath = [], code = 400): Refusal {
  return new Refusal(code, [badRequest(path, message)]);
}

/** The status of an answer that only a real cluster could give. */
export const UNKNOWABLE = 501;

export function unknowable(message: string, hint: string): Refusal {
  return new Refusal(UNKNOWABLE, [{ field: "", reason: "Unknowable", message, path: [], hint }]);
}

export function needsWebhook(from: string, to: string): Refusal {
  return unknowable(
    `only the conversion webhook can turn ${from} into ${to}, and it cannot be run here`,
    "Use one version for all requests to this object, or ask a real cluster.",
  );
}
