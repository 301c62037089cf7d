import type { JsonObject } from "../common/json.ts";
import type { Exchange } from "./exchange.ts";
import { bareRefusal } from "./refusal.ts";
import type { Owner } from "./types.ts";

/** A write as validating admission sees it: in the version that was asked for, and as a Scale for that subresource. */
export interface Review {
  operation: "CREATE" | "UPDATE" | "DELETE";
  object: JsonObject | undefined;
  oldObject: JsonObject | undefined;
  owners?: () => readonly Owner[];
}

/** ValidatingAdmissionPolicies. A server knows them only so, which keeps their engine out of the models' runtime. */
export interface Policies {
  review(write: Review, exchange: Exchange): void;
}

/** Validating admission, the last step before storage. It throws a `Refusal`, or adds to the exchange's warnings. */
export function review(write: Review, exchange: Exchange): void {
  const { kind, resource, name, request, server } = exchange;
  if (write.operation === "CREATE" && kind.isTerminating) {
    const reason = "create not allowed while custom resource definition is terminating";
    if (server.kubernetes.has("terminatingAdmission"))
      throw bareRefusal("Forbidden", `${resource} "${name}" is forbidden: ${reason}`);
    if (request.verb === "create") throw bareRefusal("MethodNotAllowed", reason);
  }
  (request.policies ?? server.policies)?.review(write, exchange);
}
