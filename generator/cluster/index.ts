import { describeCause, serverFields } from "../admission/causes.ts";
import { checkOptions, refuseText } from "../common/arguments.ts";
import { cloneJson, type JsonObject } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import type { CrdModel } from "../crd/model.ts";
import { type ClusterOptions, Kubernetes } from "../kube/versions.ts";
import { crdKind } from "./crds.ts";
import { printOwners } from "./managed-fields.ts";
import { STORED_POLICIES } from "./policies/dispatch.ts";
import { policyKinds } from "./policies/kinds.ts";
import { BARE_REFUSALS } from "./refusal.ts";
import { Server } from "./server.ts";
import type { Cluster, ClusterAnswer, ClusterRequest, Outcome } from "./types.ts";
import { asHeaders } from "./warnings.ts";

const UNCONVERTED =
  "crdsmith cannot run the conversion webhook, so it keeps this object in the version that it was written in";

/** A server with the built-in kinds, and with these CRDs installed unchecked. */
export function createServer(kubernetes: Kubernetes, crds: Iterable<CrdModel> = []): Server {
  const server = new Server(kubernetes, [crdKind(), ...policyKinds()]);
  server.policies = STORED_POLICIES;
  for (const crd of crds) server.install(crd);
  return server;
}

function answerOf({ code, causes, unknownFields, warnings, object, owners, isUnconverted }: Outcome): ClusterAnswer {
  const unknown = unknownFields.map(({ field }) => `unknown field "${field}"`);
  const said = [...asHeaders([...unknown, ...warnings]), ...(isUnconverted ? [UNCONVERTED] : [])];
  if (causes.length > 0) {
    // Of the policies that deny, the server names one.
    if (causes[0]?.policy) causes.length = 1;
    const message = causes.map((cause) => (cause.field ? describeCause(cause) : cause.message)).join(", ");
    const listed = causes.filter(({ reason }) => !Object.hasOwn(BARE_REFUSALS, reason));
    return { code, causes: listed.map(serverFields), warnings: said, message };
  }
  const copy = cloneJson(object);
  if (owners().length > 0) (copy.metadata as JsonObject).managedFields = printOwners(owners());
  return { code, causes: [], warnings: said, object: copy };
}

const KEYS = {
  verb: "a string",
  object: "anything",
  subresource: "a string",
  manager: "a string",
  force: "true or false",
} as const;

/** A request may carry other keys, such as the answer that is expected, but no misspelt one. */
function checked(request: ClusterRequest): ClusterRequest {
  refuseText({ request });
  const isMeant = (key: string): boolean => key in KEYS || didYouMean(key, Object.keys(KEYS)) !== "";
  const meant = Object.fromEntries(
    Object.entries(request ?? {}).filter(([key, value]) => value !== null && isMeant(key)),
  );
  checkOptions(meant, KEYS);
  refuseText({ object: meant.object });
  return meant as ClusterRequest;
}

/** An API server for custom resources, in memory. It starts empty: send it the CRDs first. */
export function createCluster(options: ClusterOptions = {}): Cluster {
  checkOptions(options, { kubernetes: "anything" });
  const server = createServer(Kubernetes.named(options.kubernetes));
  return {
    send: (request) => answerOf(server.send(checked(request))),
  };
}
