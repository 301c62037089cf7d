import { judgeApply, serverApplyCauses } from "../admission/apply/index.ts";
import { unmergeable } from "../admission/apply/server.ts";
import { badRequest, serverFields } from "../admission/causes.ts";
import { Catalog } from "../admission/object/endpoint.ts";
import { copyObject } from "../admission/object/request.ts";
import type { Judge, JudgeOptions, LocatedVerdict, Validator } from "../admission/types.ts";
import { DecodeError } from "../admission/wire/copy.ts";
import { copyOld, judgeWhole, readOld, refuse, unreadableOld, type Write } from "../admission/write.ts";
import { checkOptions, refuseText, requireLists, textFault } from "../common/arguments.ts";
import { isObject, type Json, type JsonObject } from "../common/json.ts";
import { type ClusterOptions, Kubernetes, kubernetesOf, type VersionOptions } from "../kube/versions.ts";

/** Judges objects as a server with these CRDs would. It reads a schema when an object first needs it. */
export function createJudge(crds: readonly unknown[], options: VersionOptions = {}): Judge {
  const kubernetes = kubernetesOf(options);
  const catalog = new Catalog(crds);
  return {
    judge: (value, request = {}) => {
      const read = readRequest(value, request, catalog, kubernetes);
      if ("causes" in read) return read;
      const { object, old, write } = read;
      return write.apply
        ? judgeApply(object, old, write)
        : judgeWhole(object, old && readOld(old, write.endpoint), write);
    },
    serverApplyCauses: (value, request = {}) => {
      // A first apply differs from a create only by its types and its nulls, so most need no copy and no verdict.
      if (!request.old && !request.subresource && isObject(value) && !hasNull(value)) {
        const endpoint = catalog.find(value);
        return "reason" in endpoint ? [] : unmergeable(value, { endpoint, kubernetes });
      }
      const read = readRequest(value, request, catalog, kubernetes);
      return "causes" in read ? [] : serverApplyCauses(read.object, read.old, read.write);
    },
  };
}

/** Judges objects as a server with these CRDs, as they are now, would. */
export function createValidator(crds: readonly unknown[], options: ClusterOptions = {}): Validator {
  requireLists({ crds });
  checkOptions(options, { kubernetes: "anything" });
  // A schema is read late, and the caller may have changed it by then.
  const copies = crds.map((crd) => copyObject(crd));
  const { judge } = createJudge(copies, { kubernetes: Kubernetes.named(options.kubernetes) });
  return {
    validate: (value, request = {}) => {
      checkOptions(request, { old: "anything", subresource: "a string", apply: "a string" });
      refuseText({ old: request.old });
      // The value may be anybody's, so it gets a verdict whatever it is.
      const fault = textFault("the value", value);
      const { causes, unknownFields, object } = fault ? refuse(badRequest([], fault), {}) : judge(value, request);
      return {
        ok: causes.length === 0 && unknownFields.length === 0,
        causes: causes.map(serverFields),
        unknownFields: unknownFields.map(({ field }) => field),
        object,
      };
    },
  };
}

function hasNull(value: Json): boolean {
  if (typeof value !== "object" || value === null) return value === null;
  if (Array.isArray(value)) return value.some(hasNull);
  for (const key in value) if (hasNull(value[key] as Json)) return true;
  return false;
}

/** Private copies of a request's objects, and where it goes; or its refusal. */
function readRequest(
  value: unknown,
  options: JudgeOptions,
  catalog: Catalog,
  kubernetes: Kubernetes,
): { object: JsonObject; old: JsonObject | undefined; write: Write } | LocatedVerdict {
  const { subresource, apply, onRule, onLoss } = options;
  if (apply !== undefined && apply !== "server" && apply !== "client")
    throw new RangeError(`apply must be "server" or "client", not ${JSON.stringify(apply)}`);
  const object = copyObject(value);
  if (object instanceof DecodeError) return refuse(object, {});
  const endpoint = catalog.find(object);
  if ("reason" in endpoint) return refuse(endpoint, object);
  if (subresource && !(subresource === "status" && endpoint.hasStatus)) {
    const reason =
      subresource === "status"
        ? `${endpoint.kind} has no status subresource`
        : `cannot judge a write to the subresource "${subresource}"`;
    return refuse(badRequest([], reason), object);
  }
  const old = copyOld(object, options);
  if (old instanceof DecodeError) return refuse(unreadableOld(old), object);
  // Spelt out, since a spread with more fields after it takes V8 some microseconds.
  return { object, old, write: { old: options.old, subresource, apply, onRule, onLoss, endpoint, kubernetes } };
}
