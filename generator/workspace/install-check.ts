import { readCrd } from "../admission/crd/check.ts";
import { findUnknownCrdKeys } from "../admission/crd/codec.ts";
import { KEYWORDS } from "../admission/crd/decoded.ts";
import { findNameClashes } from "../admission/crd/name-clashes.ts";
import { findLaterRefusals } from "../admission/crd/other-versions.ts";
import { type CrdCause, findCrdCauses } from "../admission/index.ts";
import { crdSizeFault } from "../admission/size.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import type { Silencer } from "../config/ignore.ts";
import { groupKindOf } from "../config/selection.ts";
import { isXrd, outlineGap } from "../crd/outline.ts";
import { formatJsonPath, schemaPathOf } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { xrdErrors, xrdWarnings } from "../crossplane/check.ts";
import { installedCrds } from "../crossplane/derive.ts";
import { readXrd } from "../crossplane/read.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { createAdviser } from "../lint/advice.ts";
import { duplicateErrors, outlineError } from "./crds.ts";

/** The part of a `Silencer` that checks use. */
export type Silences = Pick<Silencer, "silences">;

/** Checks the CRDs that a CRD or an XRD stands for. What a claim has in common with its composite is said once. */
export function ofInstalled(
  definition: Located<Crd>,
  silencer: Silences,
  check: (crd: Located<Crd>, silencer: Silences) => Diagnostic[],
): Diagnostic[] {
  const forBoth: Silences = { silences: (_, finding) => silencer.silences(groupKindOf(definition.value), finding) };
  const [first = [], ofClaim = []] = installedCrds(definition).map((crd) => check(crd, forBoth));
  const keyOf = ({ code, line, column, field }: Diagnostic): string => JSON.stringify([code, line, column, field]);
  const said = new Set(first.map(keyOf));
  return [...first, ...ofClaim.filter((one) => !said.has(keyOf(one)))];
}

/** The server reads the schemas under `items` and `additionalProperties` without minding unknown keys. */
function escapesStrictValidation(path: JsonPath): boolean {
  for (let index = 0; index < path.length - 1; index++) {
    if (path[index] === "items" || path[index] === "additionalProperties") return true;
    if (path[index] === "properties") index++;
  }
  return false;
}

function unknownKeyDiagnostics(
  crd: Located<unknown>,
  kubernetes: Kubernetes,
  silencer: Silences,
  isStrict: boolean,
): Diagnostic[] {
  const code = "unknown-keyword";
  const inXrd = isXrd(crd.value);
  const keys = inXrd
    ? readXrd(crd.value).unknownKeys.map((path) => ({ path, field: formatJsonPath(path), step: path.at(-1) }))
    : findUnknownCrdKeys(crd.value, { kubernetes });
  const [noun, reader] = inXrd ? ["XRD", "Crossplane"] : ["CRD", "The server"];
  return keys
    .filter(({ path }) => !silencer.silences(groupKindOf(crd.value), { code, path }))
    .map(({ field, path, step }) => {
      const isKeyword = schemaPathOf(path) && path.at(-3) !== "x-kubernetes-validations";
      const suggestion = didYouMean(String(step), isKeyword ? KEYWORDS.map(([keyword]) => keyword) : []);
      const isRefused = inXrd ? !schemaPathOf(path) : !escapesStrictValidation(path);
      const hint = isRefused
        ? `kubectl refuses the ${noun} for it; with other clients the server drops it.`
        : `${reader} drops it without a word.`;
      const report = isRefused && isStrict ? error : warning;
      return report(code, `${inXrd ? "an" : "a"} ${noun} has no such key${suggestion}`, {
        ...crd.locate(path, "key"),
        field,
        hint,
      });
    });
}

function sizeErrors(crd: Located<unknown>, silencer: Silences): Diagnostic[] {
  const code = "too-large";
  const fault = crdSizeFault(crd.value);
  if (!fault || silencer.silences(groupKindOf(crd.value), { code, path: [] })) return [];
  const hint = "No way of applying it helps. Write it with `descriptions: false` in the config's output, or split it.";
  return [error(code, fault, { ...crd.locate(["metadata", "name"]), hint })];
}

function xrdDiagnostics(
  xrd: Located<Crd>,
  kubernetes: Kubernetes,
  silencer: Silences,
  isStrict: boolean,
): Diagnostic[] {
  const isHeard = ({ code, about }: Diagnostic): boolean =>
    !silencer.silences(groupKindOf(xrd.value), { code, path: about?.[0]?.path ?? [] });
  const errors = xrdErrors(xrd).filter(isHeard);
  const ofCrds =
    errors.length > 0 ? errors : ofInstalled(xrd, silencer, (crd, own) => installDiagnostics(crd, kubernetes, own));
  return [
    ...ofCrds,
    ...xrdWarnings(xrd).filter(isHeard),
    ...unknownKeyDiagnostics(xrd, kubernetes, silencer, isStrict),
  ];
}

/**
 * Why this server or a later one would refuse a CRD, or drop part of it, each at the line of its rule or keyword.
 * With `isStrict`, a key that kubectl's strict validation refuses is an error. With `old`, it is an upgrade.
 */
export function installDiagnostics(
  crd: Located<unknown>,
  kubernetes: Kubernetes,
  silencer: Silences,
  { isStrict = false, old }: { isStrict?: boolean; old?: unknown } = {},
): Diagnostic[] {
  if (isXrd(crd.value)) {
    const malformed = outlineError(crd);
    return malformed ? [malformed] : xrdDiagnostics(crd as Located<Crd>, kubernetes, silencer, isStrict);
  }
  const isHeard = (cause: CrdCause): boolean => !silencer.silences(groupKindOf(crd.value), cause);
  const advise = outlineGap(crd.value) ? undefined : createAdviser(crd.value as Crd, kubernetes);
  const decoded = readCrd(crd.value);
  const causes = findCrdCauses(crd.value, { kubernetes, old }, decoded);
  const errors = causes.filter(isHeard).map((cause) => {
    const { code, message, field, path } = cause;
    const advice = advise?.(cause);
    const hint = [cause.hint, advice?.hint].filter(Boolean).join("\n") || undefined;
    return error(code, message, { ...crd.locate(path), field, hint, brief: advice?.brief });
  });
  const later = (causes.length > 0 ? [] : findLaterRefusals(crd.value, { kubernetes }, decoded))
    .filter(isHeard)
    .map(({ code, message, field, path, hint }) =>
      warning(code, message, { ...crd.locate(path), field, hint, brief: { foldKey: message } }),
    );
  return [
    ...errors,
    ...sizeErrors(crd, silencer),
    ...later,
    ...unknownKeyDiagnostics(crd, kubernetes, silencer, isStrict),
  ];
}

/** Upstreams leave a conversion webhook's address and certificate to Crossplane, kustomize or a chart. */
export function isLeftToInstaller({ code, field }: Diagnostic): boolean {
  return code === "invalid-conversion" && Boolean(field?.startsWith("spec.conversion.webhookClientConfig"));
}

/** Why these CRDs could not all be installed in one cluster. */
export function clashErrors(definitions: readonly Located<Crd>[], silencer: Silences): Diagnostic[] {
  const crds = definitions.flatMap(installedCrds);
  const duplicates = duplicateErrors(crds);
  if (duplicates.length > 0) return duplicates;
  const code = "name-clash";
  return findNameClashes(crds.map(({ value }) => value)).flatMap(({ index, path, message }) => {
    const crd = crds[index] as Located<Crd>;
    if (silencer.silences(groupKindOf(crd.value), { code, path })) return [];
    return error(code, message, { ...crd.locate(path), field: formatJsonPath(path) });
  });
}
