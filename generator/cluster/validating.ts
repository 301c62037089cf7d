import type { Exchange, Review } from "./exchange.ts";
import { bareRefusal } from "./refusal.ts";

/** Validating admission, the last step before storage. It throws a `Refusal`, or adds to the exchange's warnings. */
export function review(write: Review, exchange: Exchange): void {
  const { kind, resource, name, request, server } = exchange;
  if (write.operation === "CREATE" && kind.isTerminating) {
    const reason = "create not allowed while custom resource definition is terminating";
    if (server.kubernetes.has("terminatingAdmission"))
      throw bareRefusal("Forbidden", `${resource} "${name}" is forbidden: ${reason}`);
    if (request.verb === "create") throw bareRefusal("MethodNotAllowed", reason);
  }
  exchange.policies?.review(write, exchange);
}
