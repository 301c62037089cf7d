import type { Judge, LocatedCause } from "../../admission/types.ts";
import { type Accepted, createCautions, serverWarnings } from "../../cluster/cautions.ts";
import { createJudge, serverWith } from "../../cluster/judge.ts";
import type { PolicySet } from "../../cluster/policies/set.ts";
import type { Server } from "../../cluster/server.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
import type { Located } from "../../common/located.ts";
import type { Config } from "../../config/types.ts";
import { createLookup, type Lookup } from "../../crd/lookup.ts";
import type { Crd } from "../../crd/types.ts";
import { createUseCheck } from "../../karpenter/use.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { topicOfObject } from "./fixture.ts";

/** What a project says of how its objects are judged, apart from the CRDs. */
export interface Setting {
  config: Config;
  policies?: PolicySet | undefined;
  /** Drops what the config's `ignore` silences. */
  heard(diagnostics: readonly Diagnostic[]): Diagnostic[];
}

/** The stand-in for a cluster that has the generated CRDs. */
export interface OfflineCluster {
  kubernetes: Kubernetes;
  crds: readonly Crd[];
  /** By the CRDs alone. */
  judge: Judge;
  /** By the policies too. */
  policed: Judge;
  heard: Setting["heard"];
  lookup(manifest: Located): Lookup;
  /** A server that has the CRDs and the policies, and no object yet. */
  newServer(): Server;
  /** What Karpenter holds against a resource that the server takes or, given what that `said`, all that `validate` does. */
  findings(resource: Accepted, said: readonly string[] | undefined): Diagnostic[];
}

/** A finding as a reason to refuse, which a case can expect like one of the server's. */
export function causeOf({ code, field = "", message, about }: Diagnostic): LocatedCause {
  return { reason: code, field, message, path: about?.[0]?.path ?? [] };
}

export function createOfflineCluster(crds: readonly Crd[], { config, policies, heard }: Setting): OfflineCluster {
  const { kubernetes } = config;
  const judge = createJudge(crds, { kubernetes });
  const server = serverWith(crds, kubernetes);
  server.policies = policies;
  const checkUse = createUseCheck(config, { crds, judge, kubernetes });
  const cautions = createCautions(crds, judge, kubernetes);
  return {
    kubernetes,
    crds,
    judge,
    policed: policies ? createJudge(crds, { kubernetes, policies }) : judge,
    heard,
    lookup: createLookup(crds),
    newServer: () => server.fork(),
    findings(given, said) {
      const locate: Located["locate"] = (path, part) => ({
        ...given.locate(path, part),
        about: [topicOfObject(given.value, path)],
      });
      const resource = { ...given, locate };
      const further = said ? [...serverWarnings(said, resource), ...cautions(resource)] : [];
      return heard([...further, ...(given.request.subresource ? [] : checkUse(resource))]);
    },
  };
}
