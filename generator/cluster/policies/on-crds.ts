import { salvageMetadata } from "../../admission/metadata/coerce.ts";
import type { Resource } from "../../admission/object/request.ts";
import type { PolicyOutcome } from "../../admission/types.ts";
import { type JsonObject, jsonEquals } from "../../common/json.ts";
import { crdKind, fillIn } from "../crds.ts";
import { Exchange } from "../exchange.ts";
import { Kind } from "../kind.ts";
import { Refusal } from "../refusal.ts";
import { CRD_TYPE } from "../server.ts";
import { rulingsOn } from "./dispatch.ts";
import type { PolicySet } from "./set.ts";

function asAdmitted(crd: JsonObject, old: Resource | undefined): Resource {
  const object = { ...crd, ...CRD_TYPE, metadata: { generation: 1, ...salvageMetadata(crd.metadata) } } as Resource;
  fillIn(object, old);
  if (old) object.metadata.generation = Number(old.metadata.generation) + (jsonEquals(object.spec, old.spec) ? 0 : 1);
  return object;
}

/**
 * What policies make of a CRD's creation, or of its upgrade from `old`. The CRD's own checks, which cost far
 * more, are left to the caller.
 */
export function outcomesOnCrd(policies: PolicySet, crd: unknown, old?: unknown): PolicyOutcome[] {
  const kind = new Kind(crdKind().crd, { isBuiltIn: true });
  const endpoint = kind.endpoint(CRD_TYPE.apiVersion);
  if (!endpoint || policies.on(kind.crd).length === 0) return [];
  try {
    const stored = old as Resource | undefined;
    const oldObject = stored && asAdmitted(stored, stored.status ? stored : undefined);
    const object = asAdmitted(crd as JsonObject, oldObject);
    const exchange = new Exchange(
      policies.server,
      { verb: old ? "replace" : "create", object },
      object,
      kind,
      endpoint,
    );
    return rulingsOn({ operation: old ? "UPDATE" : "CREATE", object, oldObject }, exchange, policies);
  } catch (thrown) {
    if (thrown instanceof Refusal) return [];
    throw thrown;
  }
}
