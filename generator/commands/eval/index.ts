import { type Diagnostic, error, InputError } from "../../common/diagnostic.ts";
import { stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { didYouMean } from "../../common/nearest.ts";
import { reportProgress } from "../../common/progress.ts";
import { splitApiVersion } from "../../crd/kinds.ts";
import { manifestError } from "../../crd/lookup.ts";
import { CrdModel } from "../../crd/model.ts";
import { formatPath, PathSyntaxError, parseSchemaPath, type SchemaPath } from "../../crd/path.ts";
import { nodeSiteAt, selfOf, sitesOf } from "../../crd/sites.ts";
import type { Crd } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { type Evaluation, TriedExpression } from "../../lint/try-expression.ts";
import { type CheckOptions, type CheckSettings, loadCheckSettings } from "../../workspace/check-settings.ts";
import { fullKindOf } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { loadNamedCrds } from "../../workspace/named-crds.ts";
import { loadOldObjects } from "../../workspace/old-objects.ts";
import { emptyFileWarnings, readArguments, refuseSecondStdin } from "../../workspace/read.ts";
import { type Manifest, manifestsOf } from "../../yaml/manifests.ts";

export interface EvalRequest extends CheckOptions {
  crds?: readonly string[] | undefined;
  /** `Kind`, or `Kind.group`. */
  kind: string;
  path?: string | undefined;
  old?: readonly string[] | undefined;
  optionalOldSelf?: boolean | undefined;
}

export interface EvalResult {
  diagnostics: Diagnostic[];
  /** For the storage version if that has the path, or else the first that has. None if the expression is wrong. */
  estimate?: TriedExpression["estimate"];
  results: (Evaluation & { file: string; name: string | undefined })[];
  /** Manifests of the kind with nothing at the path, and those of other kinds. */
  counts: { absent: number; skipped: number };
  /** A config whose rules were not applied, since it was only found and `--crds` names the CRDs. */
  unappliedConfig: string | undefined;
}

async function crdsFor(
  host: Host,
  patterns: readonly string[] | undefined,
  settings: CheckSettings,
): Promise<{ crds: Located<Crd>[]; unappliedConfig?: string | undefined }> {
  const { project, diagnostics } = settings;
  if (patterns) return loadNamedCrds(host, patterns, settings);
  if (!project) throw new InputError(error("usage", "name the CRDs with --crds, or run this beside a crdsmith.yaml"));
  const { buildCrds } = await import("../../workspace/build.ts");
  const build = await buildCrds(project);
  // A rule of the config that does not work yet may be just the one that is being tried.
  for (const one of build.diagnostics) if (one.severity === "error") diagnostics.push({ ...one, severity: "warning" });
  return build;
}

function crdOfKind(crds: readonly Crd[], wanted: string): Crd {
  const [crd, ...others] = crds.filter((one) => one.spec.names.kind === wanted || fullKindOf(one) === wanted);
  if (!crd) {
    const suggestion = didYouMean(
      wanted,
      crds.flatMap((one) => [one.spec.names.kind, fullKindOf(one)]),
    );
    throw new InputError(error("unknown-kind", `no CRD defines the kind ${wanted}${suggestion}`));
  }
  if (others.length === 0) return crd;
  const hint = `Write --kind ${[crd, ...others].map(fullKindOf).join(" or ")}.`;
  throw new InputError(error("usage", `several groups have the kind ${wanted}`, { hint }));
}

function readPath(text = "."): SchemaPath {
  try {
    return parseSchemaPath(text);
  } catch (thrown) {
    throw thrown instanceof PathSyntaxError ? new InputError(error("path-syntax", thrown.message)) : thrown;
  }
}

function unknownPath(crd: Crd, path: SchemaPath): InputError {
  const paths = sitesOf(crd).map((site) => formatPath(site.path));
  const text = formatPath(path);
  const message = paths.includes(text)
    ? `a rule cannot see ${text} of ${crd.spec.names.kind}, since it has no type`
    : `${crd.spec.names.kind} has no ${text}${didYouMean(text, new Set(paths))}`;
  return new InputError(error("unknown-path", message));
}

/** By the name of each version that has the path, the storage version first. */
function compileForVersions(
  crd: Crd,
  text: string,
  request: EvalRequest,
  kubernetes: Kubernetes,
): Map<string, TriedExpression | Diagnostic> {
  const path = readPath(request.path);
  const rule = { rule: text, optionalOldSelf: request.optionalOldSelf === true };
  const versions = new CrdModel(crd).versions.toSorted((a, b) => Number(b.isStorage) - Number(a.isStorage));
  const compiled = versions.flatMap((version) => {
    const site = nodeSiteAt(version, path);
    const self = site && selfOf(site);
    return site && self ? [[version.name, TriedExpression.compile(rule, site, self, kubernetes)] as const] : [];
  });
  if (compiled.length === 0) throw unknownPath(crd, path);
  return new Map(compiled);
}

/** Tries an expression as if it were a rule, on the manifests that `patterns` name. */
export async function evaluate(
  host: Host,
  text: string,
  patterns: readonly string[],
  request: EvalRequest,
): Promise<EvalResult> {
  refuseSecondStdin([request.config, ...(request.crds ?? []), ...(request.old ?? []), ...patterns]);
  const settings = await loadCheckSettings(host, request, request.crds ?? ["."]);
  const { kubernetes, silencer, diagnostics } = settings;
  const { crds, unappliedConfig } = await crdsFor(host, request.crds, settings);
  const crd = crdOfKind(
    crds.map(({ value }) => value),
    request.kind,
  );
  const { group, names, versions } = crd.spec;
  const byVersion = compileForVersions(crd, text, request, kubernetes);
  const result: EvalResult = { diagnostics, unappliedConfig, results: [], counts: { absent: 0, skipped: 0 } };
  const main = [...byVersion.values()].find((one) => one instanceof TriedExpression);
  if (!main)
    return { ...result, diagnostics: [...diagnostics, ...([...byVersion.values()] as Diagnostic[]).slice(0, 1)] };

  const olds = await loadOldObjects(host, request.old ?? [], [crd], silencer);
  const sources = await readArguments(host, patterns);

  function evaluateOn(manifest: Manifest): void {
    const { value, locate, document } = manifest;
    reportProgress(`Evaluating: ${document.file}`);
    const { old, doubt } = olds.pair(manifest);
    const [ownGroup, version] = splitApiVersion(stringAt(value, ["apiVersion"]) ?? "");
    const tried = byVersion.get(version);
    const malformed = manifestError(manifest);
    if (malformed) diagnostics.push(malformed);
    else if (ownGroup !== group || stringAt(value, ["kind"]) !== names.kind) result.counts.skipped++;
    else if (doubt) diagnostics.push(doubt);
    else if (!versions.some(({ name }) => name === version))
      diagnostics.push(error("unknown-version", `${names.kind} has no version "${version}"`, locate(["apiVersion"])));
    else if (tried && !(tried instanceof TriedExpression)) diagnostics.push({ ...tried, ...locate(["apiVersion"]) });
    else {
      const found = tried?.evaluate(value, old) ?? [];
      if (found.length === 0) result.counts.absent++;
      const name = stringAt(value, ["metadata", "name"]);
      for (const one of found) result.results.push({ file: document.file, name, ...one });
    }
  }

  for (const { documents } of sources) manifestsOf(documents).forEach(evaluateOn);
  diagnostics.push(...main.costWarnings(crd), ...emptyFileWarnings(sources), ...olds.diagnostics());
  return { ...result, estimate: main.estimate };
}
