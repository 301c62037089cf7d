import { decodeCrd } from "../../admission/crd/codec.ts";
import { copyObject } from "../../admission/object/request.ts";
import { DecodeError } from "../../admission/wire/copy.ts";
import { requireLists } from "../../common/arguments.ts";
import { type Diagnostic, error, warning } from "../../common/diagnostic.ts";
import { type JsonPath, stringAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { topicOf } from "../../config/ignore.ts";
import { versionOption } from "../../config/kubernetes.ts";
import { outlineGap } from "../../crd/outline.ts";
import { formatJsonPath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import { xrdErrors, xrdUpdateErrors } from "../../crossplane/check.ts";
import { type InstalledCrd, installedCrds } from "../../crossplane/derive.ts";
import { compareCrds, crdName } from "../../diff/index.ts";
import type { Change, Sides } from "../../diff/types.ts";
import type { ClusterOptions, VersionOptions } from "../../kube/versions.ts";
import { policiesAmong } from "../../workspace/policies.ts";
import { policyChanges, unjudgedPolicyWarnings } from "./policies.ts";

export interface DiffCrdsResult {
  changes: Change[];
  /** An error for each CRD that is malformed, and warnings on what was not checked. */
  diagnostics: Diagnostic[];
}

interface Side {
  /** By name. They are copies, as the server would get them. */
  crds: Map<string, Located<Crd>>;
  /** The names of those too malformed to compare. */
  unfit: unknown[];
  errors: Diagnostic[];
}

function readSide(given: readonly Located<unknown>[], name: string): Side {
  const side: Side = { crds: new Map(), unfit: [], errors: [] };
  for (const [index, { value, locate }] of given.entries()) {
    const report = (code: "malformed-crd" | "duplicate-crd", reason: string, path: JsonPath): void => {
      const place = locate(path);
      const message = `the ${name} CRD${place.file ? "" : ` at index ${index}`}: ${reason}`;
      const details = { ...place, field: formatJsonPath(path) || undefined, about: [topicOf(value, path)] };
      side.errors.push(error(code, message, details));
    };
    const copy = copyObject(value);
    const gap = copy instanceof DecodeError ? undefined : outlineGap(copy);
    const decoded = copy instanceof DecodeError ? copy : decodeCrd(copy);
    if (gap) report("malformed-crd", `a CRD needs ${gap.wanted} here`, gap.path);
    else if (decoded instanceof DecodeError) report("malformed-crd", decoded.message, decoded.path);
    const crd = copy as unknown as Crd;
    if (gap || copy instanceof DecodeError) side.unfit.push(stringAt(value, ["metadata", "name"]));
    else if (!side.crds.has(crdName(crd))) side.crds.set(crdName(crd), { value: crd, locate });
    else report("duplicate-crd", `another is named ${crdName(crd)}`, ["metadata", "name"]);
  }
  return side;
}

type Given = Located<unknown> & Pick<InstalledCrd, "xrd">;

/** Crossplane must take the new XRD before its CRDs change at all. */
function xrdErrorsOf(given: Sides<readonly Given[]>): Diagnostic[] {
  const xrdsOf = (side: readonly Given[]): Located<Crd>[] => [...new Set(side.flatMap(({ xrd }) => xrd ?? []))];
  const before = new Map(xrdsOf(given.old).map((xrd) => [crdName(xrd.value), xrd]));
  return xrdsOf(given.next).flatMap((xrd) => {
    const old = before.get(crdName(xrd.value));
    return [...xrdErrors(xrd), ...(old ? xrdUpdateErrors(old, xrd) : [])];
  });
}

/** The front end of the command and the library. Each change comes with its CRD: the new one, unless that is gone. */
export function diffSides(
  given: Sides<readonly Given[]>,
  options: VersionOptions,
): { changes: { change: Change; crd: Located<Crd> }[]; diagnostics: Diagnostic[] } {
  const [old, next] = [readSide(given.old, "old"), readSide(given.next, "new")];
  const unfit = new Set([...old.unfit, ...next.unfit]);
  const fit = ({ crds }: Side): Crd[] => [...crds].flatMap(([name, { value }]) => (unfit.has(name) ? [] : value));
  const named = (name: string): Located<Crd> => (next.crds.get(name) ?? old.crds.get(name)) as Located<Crd>;
  const { changes, caveats } = compareCrds(fit(old), fit(next), options);
  const warnings = caveats.map(({ crd, code, message, at }) =>
    warning(code, `${message} (${crd})`, { ...named(crd).locate(at), about: [topicOf(named(crd).value, at)] }),
  );
  return {
    changes: changes.map((change) => ({ change, crd: named(change.crd) })),
    diagnostics: [...old.errors, ...next.errors, ...xrdErrorsOf(given), ...warnings],
  };
}

/** What going from one set of CRDs to another does to their users. A CRD too malformed to compare is left out. */
export function diffCrds(
  oldCrds: readonly unknown[],
  newCrds: readonly unknown[],
  options: ClusterOptions = {},
): DiffCrdsResult {
  requireLists({ oldCrds, newCrds });
  const cluster = versionOption(options);
  const unplaced = (crds: readonly unknown[]): Given[] =>
    crds.flatMap((value) => {
      const located = { value: value as Crd, locate: () => ({}) };
      return outlineGap(value) ? located : installedCrds(located);
    });
  const [before, after] = [policiesAmong(oldCrds), policiesAmong(newCrds)];
  const [old, next] = [unplaced(before.others), unplaced(after.others)];
  const outlined = (side: readonly Given[]): Located<Crd>[] =>
    side.filter((one): one is Located<Crd> => !outlineGap(one.value));
  const parts = [
    policyChanges(before.documents, { old: outlined(old), next: outlined(next) }, cluster.kubernetes),
    diffSides({ old, next }, cluster),
  ];
  const crds = outlined(old).map(({ value }) => value);
  const diagnostics = [
    ...parts.flatMap((part) => part.diagnostics),
    ...unjudgedPolicyWarnings([...before.documents, ...after.documents], crds, cluster.kubernetes),
  ];
  return {
    changes: parts.flatMap(({ changes }) => changes.map(({ change }) => change)),
    diagnostics: [
      ...cluster.diagnostics,
      ...diagnostics.map(({ about: _forIgnore, file: _none, ...diagnostic }) => diagnostic),
    ],
  };
}
