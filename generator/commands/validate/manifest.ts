import { createJudge } from "../../admission/index.ts";
import { createLaterCheck } from "../../admission/later-versions.ts";
import type { ValidateOptions } from "../../admission/types.ts";
import { type Diagnostic, error, hasErrors, warning } from "../../common/diagnostic.ts";
import { type Json, type JsonPath, stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { didYouMean } from "../../common/nearest.ts";
import type { Silencer } from "../../config/ignore.ts";
import { createValueCheck } from "../../config/label-values.ts";
import { type GroupKind, groupKindOf } from "../../config/selection.ts";
import type { Config } from "../../config/types.ts";
import { splitApiVersion } from "../../crd/kinds.ts";
import { createLookup, isOneSlipFrom } from "../../crd/lookup.ts";
import type { VersionModel } from "../../crd/model.ts";
import type { Crd } from "../../crd/types.ts";
import { createKarpenterCheck } from "../../karpenter/checks.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { Manifest } from "../../yaml/manifests.ts";
import { isBuiltInGroup } from "./built-in.ts";
import { trustedConversion } from "./conversion.ts";
import { withPlaceholderHint } from "./placeholders.ts";
import { manifestDiagnostics } from "./resource.ts";
import { isSopsFile, standInDiagnostics, withStandIns } from "./sops.ts";

export interface Judging extends Omit<ValidateOptions, "old"> {
  crds: readonly Crd[];
  kubernetes: Kubernetes;
  config: Pick<Config, "domains" | "targets">;
  silencer: Silencer;
  requireCrds: boolean;
  predecessorOf(object: Json): Json | undefined;
  /** Told of the CRD after each manifest that it judges. */
  onUse(crd: Crd): void;
}

export type Outcome = "valid" | "invalid" | "skipped";

interface Judged {
  outcome: Outcome;
  diagnostics: Diagnostic[];
  /** The CRD that judged it. */
  crd?: Crd;
}

type Check = (manifest: Located) => Diagnostic[];

function subjectOf(object: Json): GroupKind {
  return { group: splitApiVersion(stringAt(object, ["apiVersion"]) ?? "")[0], kind: stringAt(object, ["kind"]) ?? "" };
}

/** A map's key with a dot in it gives several steps, which an `ignore` entry for the map still covers. */
function pathOf(field = ""): JsonPath {
  return Array.from(field.matchAll(/\[(\d+)\]|[^.[\]]+/g), ([name, index]) => (index ? Number(index) : name));
}

/** Diagnostics as the user gets them: less those that the config ignores, and each with the object that it is about. */
export function about(object: Json, diagnostics: readonly Diagnostic[], silencer: Silencer): Diagnostic[] {
  const subject = subjectOf(object);
  const [name, namespace] = ["name", "namespace"].map((key) => stringAt(object, ["metadata", key]) || undefined);
  const named = subject.kind ? { object: { kind: subject.kind, name, namespace } } : {};
  return diagnostics
    .filter(
      ({ severity, code, field }) => severity === "error" || !silencer.silences(subject, { code, path: pathOf(field) }),
    )
    .map((diagnostic) => ({ ...withPlaceholderHint(diagnostic), ...named }));
}

/** The checks of what the server takes but nothing can use. The config's word on a value yields to Karpenter's. */
function createWarningCheck(crd: Crd, { config }: Judging): Check {
  const checkKarpenter = createKarpenterCheck(crd, config.domains);
  const checkValues = createValueCheck(config, groupKindOf(crd));
  return (manifest) => {
    const warnings = checkKarpenter?.(manifest) ?? [];
    return warnings.concat(checkValues(manifest).filter(({ field }) => !warnings.some((one) => one.field === field)));
  };
}

export function createManifestJudge(judging: Judging): (manifest: Manifest) => Judged {
  const { crds, kubernetes, silencer, subresource, apply } = judging;
  const [lookUp, judge] = [createLookup(crds), createJudge(crds, { kubernetes })];
  const checkLater = createLaterCheck(crds, { kubernetes });
  const warningChecks = new Map<Crd, Check>();
  const isSkippedFor = (code: string, { value }: Manifest): boolean =>
    silencer.silences(subjectOf(value), { code, path: [] });

  function withoutCrd(manifest: Manifest): Judged {
    const { group, kind } = subjectOf(manifest.value);
    if (isBuiltInGroup(group)) return { outcome: "skipped", diagnostics: [] };
    // Real groups can be one slip apart too, as sns and sqs are, but then their kinds mostly differ.
    const near = crds.filter(({ spec }) => isOneSlipFrom(kind, spec.names.kind) && isOneSlipFrom(group, spec.group));
    const suggestion = didYouMean(group, near[0] ? [near[0].spec.group] : []);
    const place = (): Partial<Diagnostic> => ({ ...manifest.locate(["apiVersion"]), field: "apiVersion" });
    if (judging.requireCrds && !isSkippedFor("missing-crd", manifest) && !isSkippedFor("unknown-kind", manifest)) {
      const hint = "Add its CRD. To skip it, `ignore` this code for the kind.";
      const message = `no loaded CRD defines ${kind} in ${group}${suggestion}`;
      return { outcome: "invalid", diagnostics: [error("missing-crd", message, { ...place(), hint })] };
    }
    const message = `skipped, since no loaded CRD has the group ${JSON.stringify(group)}${suggestion}`;
    return { outcome: "skipped", diagnostics: suggestion ? [warning("unknown-group", message, place())] : [] };
  }

  function judgeBy(version: VersionModel, manifest: Located, request: ValidateOptions): Diagnostic[] {
    const crd = version.crd.document;
    const diagnostics = manifestDiagnostics(judge, manifest, request);
    if (hasErrors(diagnostics)) return diagnostics;
    for (const { message, field, path } of checkLater(manifest.value, request)) {
      diagnostics.push(warning("later-kubernetes", message, { ...manifest.locate(path), field }));
    }
    if (subresource) return diagnostics;
    const check = warningChecks.get(crd) ?? createWarningCheck(crd, judging);
    warningChecks.set(crd, check);
    return [...diagnostics, ...check(manifest), ...trustedConversion(version, manifest)];
  }

  function judgeRequest(version: VersionModel, manifest: Manifest, old: Json | undefined): Diagnostic[] {
    if (subresource && old === undefined) {
      return [error("no-old", "a subresource can only be updated, but --old lacks this object", manifest.locate())];
    }
    const request = { old, subresource, apply };
    if (!isSopsFile(manifest.value)) return judgeBy(version, manifest, request);

    const { value, encrypted } = withStandIns(manifest.value, version.schema);
    return encrypted.length > 0
      ? standInDiagnostics(judge.judge(value, request), encrypted, manifest)
      : judgeBy(version, { ...manifest, value }, request);
  }

  function judgeManifest(manifest: Manifest): Judged {
    const old = judging.predecessorOf(manifest.value);
    const found = lookUp(manifest);
    if (found.outcome === "skipped") return withoutCrd(manifest);
    if (found.outcome === "judge") {
      const diagnostics = judgeRequest(found.version, manifest, old);
      return { outcome: hasErrors(diagnostics) ? "invalid" : "valid", diagnostics, crd: found.crd };
    }
    return found.outcome === "unknown" && isSkippedFor(found.diagnostic.code, manifest)
      ? { outcome: "skipped", diagnostics: [] }
      : { outcome: "invalid", diagnostics: [found.diagnostic] };
  }

  return (manifest) => {
    const judged = judgeManifest(manifest);
    if (judged.diagnostics.length > 0) judged.diagnostics = about(manifest.value, judged.diagnostics, silencer);
    return judged;
  };
}
