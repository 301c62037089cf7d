import { scale } from "../cost/size.ts";
import { BOOL, type CelType, STRING } from "../types.ts";
import { method, type Overload, type Price, unreachable } from "./declare.ts";
import { PER_CHAR, sizeOf } from "./prices.ts";

// Only a policy has an `authorizer`, and its value is unknown here, so none of these is ever run.

const opaque = (name: string): CelType => ({ kind: "opaque", name: `kubernetes.authorization.${name}` });

export const AUTHORIZER = opaque("Authorizer");
export const RESOURCE_CHECK = opaque("ResourceCheck");
const [PATH, GROUP, DECISION] = [opaque("PathCheck"), opaque("GroupCheck"), opaque("Decision")];

const CHECK: Price = { byName: true, estimate: () => ({ cost: 350_000n }), actual: () => 350_000 };
const selectorCost = (length: bigint): bigint => 10n + scale(length, PER_CHAR) + scale(scale(length, 0.5), 50);
const SELECTOR: Price = {
  estimate: ({ size }) => ({ cost: selectorCost(size(1).max) }),
  actual: (_, selector) => Number(selectorCost(BigInt(sizeOf(selector)))),
};

export const AUTHORIZATION: Overload[] = [
  method("path", [AUTHORIZER, STRING], PATH, unreachable),
  method("group", [AUTHORIZER, STRING], GROUP, unreachable),
  method("serviceAccount", [AUTHORIZER, STRING, STRING], AUTHORIZER, unreachable),
  method("resource", [GROUP, STRING], RESOURCE_CHECK, unreachable),
  ...["subresource", "namespace", "name"].map((name) =>
    method(name, [RESOURCE_CHECK, STRING], RESOURCE_CHECK, unreachable),
  ),
  ...["fieldSelector", "labelSelector"].map((name) =>
    method(name, [RESOURCE_CHECK, STRING], RESOURCE_CHECK, unreachable, {
      since: "celAuthorizationSelectors",
      price: SELECTOR,
    }),
  ),
  ...[PATH, RESOURCE_CHECK].map((target) => method("check", [target, STRING], DECISION, unreachable, { price: CHECK })),
  ...["allowed", "errored"].map((name) => method(name, [DECISION], BOOL, unreachable)),
  ...["reason", "error"].map((name) => method(name, [DECISION], STRING, unreachable)),
];
