import { verdictDiagnostics } from "../../admission/diagnostics.ts";
import { objectSizeFault } from "../../admission/size.ts";
import type { Judge, StorageLoss, ValidateOptions } from "../../admission/types.ts";
import { type Accepted, createCautions, serverWarnings } from "../../cluster/cautions.ts";
import { createJudge } from "../../cluster/judge.ts";
import { type Diagnostic, error } from "../../common/diagnostic.ts";
import { type Json, stringifyJson, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Config } from "../../config/types.ts";
import type { VersionModel } from "../../crd/model.ts";
import { formatJsonPath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import { createUseCheck, mayRestOn } from "../../karpenter/use.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { positionOf } from "../../report/parts.ts";
import type { Manifest } from "../../yaml/manifests.ts";
import type { JudgingCrds } from "./crds.ts";
import type { Kustomized } from "./kustomized.ts";
import type { Placeholders } from "./placeholders.ts";
import type { PolicyChecks } from "./policies.ts";
import { FileHistory } from "./resource-history.ts";
import {
  isNameUnknown,
  sharingStandIns,
  standInDiagnostics,
  type UnknownPlace,
  withStandIns,
} from "./unknown-values.ts";

export interface ResourceJudging extends Omit<ValidateOptions, "old">, Pick<JudgingCrds, "variants"> {
  crds: readonly Crd[];
  /** The CRDs of `--old`, under which the old objects were written. */
  earlierCrds?: readonly Json[] | undefined;
  kubernetes: Kubernetes;
  policies?: PolicyChecks | undefined;
  kustomized: Kustomized;
  placeholders?: Placeholders | undefined;
  config: Pick<Config, "domains" | "targets">;
}

/** A custom resource as the server would get it. */
interface Resource extends Accepted {
  /** The places whose values are not known, and have stand-ins. */
  unknown: readonly UnknownPlace[];
}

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
  const { old, subresource, apply, manager } = resource.request;
  const losses: StorageLoss[] = [];
  const verdict = judge.judge(value, { old, subresource, apply, manager, onLoss: (loss) => losses.push(loss) });
  const refusals =
    unknown.length > 0 ? standInDiagnostics(verdict, unknown, resource) : verdictDiagnostics(verdict, resource);
  if (refusals.length > 0) return { isAccepted: false, diagnostics: refusals };
  const diagnostics = losses
    .filter(({ path }) => valueAt(value, path) !== undefined)
    .map((loss) => lossError(loss, resource));
  const tooLarge = objectSizeFault(verdict.object, version.root, apply === "server" ? value : undefined);
  if (tooLarge) diagnostics.push(error("too-large", tooLarge, resource.locate()));
  if (verdict.warnings.length > 0) diagnostics.push(...serverWarnings(verdict.warnings, resource));
  return { isAccepted: true, diagnostics };
}

/** What the other forms of a resource's CRD hold against it, beyond what is `said`. */
function createVariantsCheck({
  variants,
  kubernetes,
  earlierCrds,
}: ResourceJudging): (resource: Resource, said: readonly Diagnostic[]) => Diagnostic[] {
  const judges = new Map<Crd, Judge>();
  return (resource, said) => {
    const found: Diagnostic[] = [];
    for (const { crd, origin } of variants.get(resource.version.crd.document) ?? []) {
      const judge = judges.get(crd) ?? createJudge([crd], { kubernetes, earlierCrds });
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

function asUpdateOf(earlier: Located, diagnostics: Diagnostic[]): Diagnostic[] {
  const note = `This manifest is sent after its namesake at ${positionOf(earlier.locate())}, and so updates it.`;
  return diagnostics.map((one) => ({ ...one, hint: one.hint ? `${one.hint}\n${note}` : note }));
}

/** The server's verdict on a custom resource and, if it is accepted, what the further checks find. */
export function createResourceJudge(
  judging: ResourceJudging,
): (version: VersionModel, manifest: Manifest, old: Json | undefined) => Diagnostic[] {
  const { crds, earlierCrds, variants, kubernetes, subresource, apply, manager } = judging;
  const judge = createJudge(crds, { kubernetes, earlierCrds });
  const history = new FileHistory(judging.policies ?? judge);
  const checkVariants = createVariantsCheck(judging);
  const [cautions, checkUse] = [
    createCautions(crds, judge, kubernetes),
    createUseCheck(judging.config, { crds, judge, kubernetes }),
  ];
  return (version, manifest, stored) => {
    const { value, locate, unknown } = withStandIns(manifest, version.schema, judging.placeholders);
    const old = stored && sharingStandIns(stored, value, unknown);
    if (subresource && old === undefined)
      return [error("no-old", "a subresource can only be updated, but --old lacks this object", locate())];
    const resource: Resource = { value, locate, version, unknown, request: { old, subresource, apply, manager } };
    const earlier = isNameUnknown(unknown) ? undefined : history.follow(manifest, version.crd, resource);
    const isCreate = resource.request.old === undefined && !apply && !manager;
    const isPlain = isCreate && unknown.length === 0 && judge.takesPlainly(value);
    const { isAccepted, diagnostics } = isPlain ? { isAccepted: true, diagnostics: [] } : verdictOf(judge, resource);
    if (!isAccepted) return earlier && resource.request.old !== old ? asUpdateOf(earlier, diagnostics) : diagnostics;
    if (judging.policies)
      diagnostics.push(...judging.policies.ofResource(resource, () => judging.kustomized.namespacesOf(manifest)));
    if (variants.has(version.crd.document)) diagnostics.push(...checkVariants(resource, diagnostics));
    const ofUse = subresource ? [] : checkUse(resource);
    if (unknown.length === 0) return diagnostics.concat(cautions(resource, isPlain), ofUse);
    // The further checks take a stand-in for the value.
    return diagnostics.concat(ofUse.filter((one) => !unknown.some(({ path }) => mayRestOn(one, path))));
  };
}
