import { scale } from "../cost/size.ts";
import { BOOL, type CelType, STRING } from "../types.ts";
import { method, type Overload, type Price, unreachable } from "./declare.ts";
import { PER_CHAR, sizeOf } from "./prices.ts";

// A CRD's rules have no `authorizer` to call these on. They are declared all the same, which shapes type errors.

const [AUTHORIZER, PATH, GROUP, RESOURCE, DECISION] = [
  "Authorizer",
  "PathCheck",
  "GroupCheck",
  "ResourceCheck",
  "Decision",
].map((name): CelType => ({ kind: "opaque", name: `kubernetes.authorization.${name}` })) as [
  CelType,
  CelType,
  CelType,
  CelType,
  CelType,
];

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
  method("resource", [GROUP, STRING], RESOURCE, unreachable),
  ...["subresource", "namespace", "name"].map((name) => method(name, [RESOURCE, STRING], RESOURCE, unreachable)),
  ...["fieldSelector", "labelSelector"].map((name) =>
    method(name, [RESOURCE, STRING], RESOURCE, unreachable, { since: "celAuthorizationSelectors", price: SELECTOR }),
  ),
  ...[PATH, RESOURCE].map((target) => method("check", [target, STRING], DECISION, unreachable, { price: CHECK })),
  ...["allowed", "errored"].map((name) => method(name, [DECISION], BOOL, unreachable)),
  ...["reason", "error"].map((name) => method(name, [DECISION], STRING, unreachable)),
];
