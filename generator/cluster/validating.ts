import type { JsonObject } from "../common/json.ts";
import type { Exchange } from "./exchange.ts";
import { bareRefusal } from "./refusal.ts";

/** A write as validating admission sees it: in the version that was asked for, and as a Scale for that subresource. */
export interface Review {
  operation: "CREATE" | "UPDATE" | "DELETE";
  object: JsonObject | undefined;
  oldObject: JsonObject | undefined;
}

/** Validating admission, the last step before storage. It throws a `Refusal`, or adds to the exchange's warnings. */
export function review({ operation }: Review, { kind, resource, name, request, server }: Exchange): void {
  if (operation === "CREATE" && kind.isTerminating) {
    const reason = "create not allowed while custom resource definition is terminating";
    if (server.kubernetes.has("terminatingAdmission"))
      throw bareRefusal("Forbidden", `${resource} "${name}" is forbidden: ${reason}`);
    if (request.verb === "create") throw bareRefusal("MethodNotAllowed", reason);
  }
}
