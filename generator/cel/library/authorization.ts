import { scale } from "../cost/size.ts";
import { BOOL, type CelType, STRING } from "../types.ts";
import { method, type Overload, type Price, unreachable } from "./declare.ts";
import { PER_CHAR } from "./prices.ts";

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

const CHECK: Price = { estimate: () => ({ cost: 350_000n }) };
const SELECTOR: Price = {
  estimate: ({ size }) => ({ cost: 10n + scale(size(1).max, PER_CHAR) + scale(scale(size(1).max, 0.5), 50) }),
};

export const AUTHORIZATION: Overload[] = [
  method("path", [AUTHORIZER, STRING], PATH, unreachable),
  method("group", [AUTHORIZER, STRING], GROUP, unreachable),
  method("serviceAccount", [AUTHORIZER, STRING, STRING], AUTHORIZER, unreachable),
  method("resource", [GROUP, STRING], RESOURCE, unreachable),
  ...["subresource", "namespace", "name"].map((name) => method(name, [RESOURCE, STRING], RESOURCE, unreachable)),
  ...["fieldSelector", "labelSelector"].map((name) =>
    method(name, [RESOURCE, STRING], RESOURCE, unreachable, { since: 32, price: SELECTOR }),
  ),
  ...[PATH, RESOURCE].map((target) => method("check", [target, STRING], DECISION, unreachable, { price: CHECK })),
  ...["allowed", "errored"].map((name) => method(name, [DECISION], BOOL, unreachable)),
  ...["reason", "error"].map((name) => method(name, [DECISION], STRING, unreachable)),
];
