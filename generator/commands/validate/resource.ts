import { isRulesNotCheckedNote } from "../../admission/causes.ts";
import { verdictDiagnostics } from "../../admission/diagnostics.ts";
import { prune } from "../../admission/object/prune.ts";
import { objectSizeFault } from "../../admission/size.ts";
import type { Judge, LocatedCause, StorageLoss, ValidateOptions } from "../../admission/types.ts";
import { createJudge } from "../../cluster/judge.ts";
import { createLaterCheck } from "../../cluster/later-versions.ts";
import { type Diagnostic, error, warning } from "../../common/diagnostic.ts";
import { cloneJson, type Json, type JsonPath, stringifyJson, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { createValueCheck } from "../../config/label-values.ts";
import { groupKindOf } from "../../config/selection.ts";
import type { Config } from "../../config/types.ts";
import type { VersionModel } from "../../crd/model.ts";
import { formatJsonPath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import { createKarpenterCheck } from "../../karpenter/checks.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { JudgingCrds } from "./crds.ts";
import { isSopsFile, standInDiagnostics, withStandIns } from "./sops.ts";

export interface ResourceJudging extends Omit<ValidateOptions, "old">, Pick<JudgingCrds, "variants"> {
  crds: readonly Crd[];
  kubernetes: Kubernetes;
  config: Pick<Config, "domains" | "targets">;
}

/** A custom resource as the server would get it. */
interface Resource extends Located {
  version: VersionModel;
  request: ValidateOptions;
  /** The places whose values are not known, and have stand-ins. */
  unknown: readonly JsonPath[];
}

/** For a resource that the server takes. */
type Check = (resource: Resource) => Diagnostic[];

function lossError({ path, stored, version }: StorageLoss, { locate }: Located): Diagnostic {
  const fate = stored === undefined ? "drops this field" : `changes this value to ${stringifyJson(stored)}`;
  return error("lost-in-storage", `the server accepts this manifest, but the storage version, ${version}, ${fate}`, {
    ...locate(path, "key"),
    field: formatJsonPath(path),
    hint: "Without a conversion webhook, every object is pruned and defaulted by the schema of the storage version.",
  });
}

/** Why the server refuses a resource, or else why it is not stored as written. */
function verdictOf(judge: Judge, resource: Resource): { isAccepted: boolean; diagnostics: Diagnostic[] } {
  const { value, version, unknown } = resource;
  const { old, subresource, apply } = resource.request;
  const losses: StorageLoss[] = [];
  const verdict = judge.judge(value, { old, subresource, apply, onLoss: (loss) => losses.push(loss) });
  const refusals =
    unknown.length > 0 ? standInDiagnostics(verdict, unknown, resource) : verdictDiagnostics(verdict, resource);
  if (refusals.length > 0) return { isAccepted: false, diagnostics: refusals };
  const diagnostics = losses
    .filter(({ path }) => valueAt(value, path) !== undefined)
    .map((loss) => lossError(loss, resource));
  const tooLarge = objectSizeFault(verdict.object, version.root, apply === "server" ? value : undefined);
  if (tooLarge) diagnostics.push(error("too-large", tooLarge, resource.locate()));
  return { isAccepted: true, diagnostics };
}

function applyWarning({ path, field, message, hint }: LocatedCause, { locate }: Located): Diagnostic {
  return warning("apply-refused", `server-side apply would refuse this manifest: ${message}`, {
    ...locate(path),
    field: field || formatJsonPath(path),
    hint: hint ?? "Helm 4 and Flux deploy by server-side apply. With `--apply server`, this is an error.",
  });
}

function createApplyCheck(judge: Judge): Check {
  return (resource) =>
    judge
      .serverApplyCauses(resource.value, resource.request)
      .filter((cause) => !isRulesNotCheckedNote(cause))
      .map((cause) => applyWarning(cause, resource));
}

function createLaterVersionsCheck({ crds, kubernetes }: ResourceJudging): Check {
  const check = createLaterCheck(crds, { kubernetes });
  return ({ value, request, locate }) =>
    check(value, request).map(({ message, field, path }) =>
      warning("later-kubernetes", message, { ...locate(path), field }),
    );
}

/** What the server takes but nothing can use. The config's word on a value yields to Karpenter's. */
function createUseCheck({ config }: ResourceJudging): Check {
  const checks = new Map<Crd, Check>();
  function checkFor(crd: Crd): Check {
    const checkKarpenter = createKarpenterCheck(crd, config.domains);
    const checkValues = createValueCheck(config, groupKindOf(crd));
    const check: Check = (resource) => {
      const found = checkKarpenter?.(resource) ?? [];
      return found.concat(checkValues(resource).filter(({ field }) => !found.some((one) => one.field === field)));
    };
    checks.set(crd, check);
    return check;
  }
  return (resource) => {
    const crd = resource.version.crd.document;
    return (checks.get(crd) ?? checkFor(crd))(resource);
  };
}

/** Warns, once for a resource, if it has a field that only the conversion webhook can keep. */
function trustedConversion({ version: { crd, isStorage }, value, locate }: Resource): Diagnostic[] {
  const storage = crd.hasConversionWebhook && crd.storage;
  if (!storage || isStorage) return [];
  const [first] = prune(cloneJson(value), storage.root, true);
  if (!first) return [];
  const message = `the storage version, ${storage.name}, lacks this field; the conversion webhook is taken on trust to keep it`;
  return [warning("trusted-conversion", message, { ...locate(first.path, "key"), field: first.field })];
}

/** What the other forms of a resource's CRD hold against it, beyond what is `said`. */
function createVariantsCheck({
  variants,
  kubernetes,
}: ResourceJudging): (resource: Resource, said: readonly Diagnostic[]) => Diagnostic[] {
  const judges = new Map<Crd, Judge>();
  return (resource, said) => {
    const found: Diagnostic[] = [];
    for (const { crd, origin } of variants.get(resource.version.crd.document) ?? []) {
      const judge = judges.get(crd) ?? createJudge([crd], { kubernetes });
      judges.set(crd, judge);
      for (const one of verdictOf(judge, resource).diagnostics) {
        const isSaid = [...said, ...found].some(
          ({ field, message }) => field === one.field && message.startsWith(one.message),
        );
        if (!isSaid) found.push({ ...one, message: `${one.message} (by ${origin})` });
      }
    }
    return found;
  };
}

/** The server's verdict on a custom resource and, if it is accepted, what the further checks find. */
export function createResourceJudge(
  judging: ResourceJudging,
): (version: VersionModel, manifest: Located, old: Json | undefined) => Diagnostic[] {
  const { crds, variants, kubernetes, subresource, apply } = judging;
  const judge = createJudge(crds, { kubernetes });
  const checkVariants = createVariantsCheck(judging);
  const checks = [
    ...(apply ? [] : [createApplyCheck(judge)]),
    createLaterVersionsCheck(judging),
    ...(subresource ? [] : [createUseCheck(judging), trustedConversion]),
  ];
  return (version, { value: written, locate }, old) => {
    if (subresource && old === undefined)
      return [error("no-old", "a subresource can only be updated, but --old lacks this object", locate())];
    const { value, encrypted: unknown } = isSopsFile(written)
      ? withStandIns(written, version.schema)
      : { value: written, encrypted: [] };
    const resource = { value, locate, version, unknown, request: { old, subresource, apply } };
    const { isAccepted, diagnostics } = verdictOf(judge, resource);
    if (!isAccepted) return diagnostics;
    if (variants.has(version.crd.document)) diagnostics.push(...checkVariants(resource, diagnostics));
    // The further checks would take a stand-in for the value.
    if (unknown.length > 0) return diagnostics;
    for (const check of checks) for (const diagnostic of check(resource)) diagnostics.push(diagnostic);
    return diagnostics;
  };
}
