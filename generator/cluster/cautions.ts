import { isRulesNotCheckedNote } from "../admission/causes.ts";
import { prune } from "../admission/object/prune.ts";
import type { Judge, LocatedCause, ValidateOptions } from "../admission/types.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { cloneJson } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatJsonPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { createLaterCheck } from "./later-versions.ts";

/** A custom resource that the server takes. */
export interface Accepted extends Located {
  version: VersionModel;
  request: ValidateOptions;
}

type Check = (resource: Accepted) => Diagnostic[];

function applyWarning({ path, field, message, hint }: LocatedCause, { locate }: Located): Diagnostic {
  return warning("apply-refused", `server-side apply would refuse this manifest: ${message}`, {
    ...locate(path),
    field: field || formatJsonPath(path),
    hint: hint ?? "Helm 4 and Flux deploy by server-side apply. With `--apply server`, this is an error.",
  });
}

export function serverWarnings(said: readonly string[], { locate }: Located): Diagnostic[] {
  return said.map((message) => warning("server-warning", message, { ...locate(), brief: { foldKey: message } }));
}

function createApplyCheck(judge: Judge): Check {
  return (resource) =>
    judge
      .serverApplyCauses(resource.value, resource.request)
      .filter((cause) => !isRulesNotCheckedNote(cause))
      .map((cause) => applyWarning(cause, resource));
}

function createLaterVersionsCheck(crds: readonly Crd[], kubernetes: Kubernetes): Check {
  const check = createLaterCheck(crds, { kubernetes });
  return ({ value, request, locate }) => {
    const causes = check(value, request);
    if (causes.length === 0) return [];
    return causes.map(({ message, field, path }) => warning("later-kubernetes", message, { ...locate(path), field }));
  };
}

/** Warns, once for a resource, if it has a field that only the conversion webhook can keep. */
function trustedConversion({ version: { crd, isStorage }, value, locate }: Accepted): Diagnostic[] {
  const storage = crd.hasConversionWebhook && crd.storage;
  if (!storage || isStorage) return [];
  const [first] = prune(cloneJson(value), storage.root, true);
  if (!first) return [];
  const message = `the storage version, ${storage.name}, lacks this field; the conversion webhook is taken on trust to keep it`;
  return [warning("trusted-conversion", message, { ...locate(first.path, "key"), field: first.field })];
}

/**
 * Warns of what may go wrong for an accepted resource: under another client, on a later server, or in conversion.
 * Of one that the judge takes plainly, only a later server is in doubt.
 */
export function createCautions(
  crds: readonly Crd[],
  judge: Judge,
  kubernetes: Kubernetes,
): (resource: Accepted, isPlain?: boolean) => Diagnostic[] {
  const [checkApply, checkLater] = [createApplyCheck(judge), createLaterVersionsCheck(crds, kubernetes)];
  return (resource, isPlain) => {
    if (isPlain) return checkLater(resource);
    const { apply, subresource } = resource.request;
    return [
      ...(apply ? [] : checkApply(resource)),
      ...checkLater(resource),
      ...(subresource ? [] : trustedConversion(resource)),
    ];
  };
}
