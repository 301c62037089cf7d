import type { ClusterOptions } from "../admission/index.ts";
import { compareText, type JsonObject, type JsonPath, jsonEquals } from "../common/json.ts";
import { documentPathOf, formatPath, type SchemaPath } from "../schema/path.ts";
import { structuralOf } from "../schema/structural.ts";
import type { Crd, CrdVersion } from "../schema/types.ts";
import { breaking, compatible, runChecks, unknown } from "./effects.ts";
import { METADATA_CHECKS } from "./outline/metadata.ts";
import { NAME_CHECKS } from "./outline/names.ts";
import { SPEC_CHECKS } from "./outline/spec.ts";
import { VERSION_CHECKS } from "./outline/version.ts";
import { compareNodes } from "./schema/index.ts";
import type { Change, Check, PartChange, Sides } from "./types.ts";
import { Trial } from "./witness/trial.ts";

type Unnamed = Omit<Change, "crd">;

/** The server writes a CRD's status itself. */
const TOP_CHECKS: readonly Check<unknown>[] = [{ keys: ["metadata", "spec", "status"], run: () => [] }];

export function crdName({ metadata, spec }: Crd): string {
  return typeof metadata.name === "string" && metadata.name ? metadata.name : `${spec.names.kind}.${spec.group}`;
}

function changeOf(
  { effect, message, evidence, at, field }: PartChange,
  version: string,
  origin: JsonPath,
  path: SchemaPath = [],
): Unnamed {
  const whole: SchemaPath = field === undefined ? path : [...path, { kind: "property", name: field }];
  return { version, path: formatPath(whole), effect, message, ...evidence, at: [...origin, ...at] };
}

function outlineChanges({ old, next }: Sides<Crd>): Unnamed[] {
  const part = <T extends object>(
    checks: readonly Check<Sides<T>>[],
    pick: (crd: Crd) => T,
    ...origin: JsonPath
  ): Unnamed[] => {
    const sides = { old: pick(old), next: pick(next) };
    return runChecks(checks, sides, sides).map((part) => changeOf(part, "", origin));
  };
  return [
    ...part(SPEC_CHECKS, (crd) => crd.spec, "spec"),
    ...part(NAME_CHECKS, (crd) => crd.spec.names, "spec", "names"),
    ...part(METADATA_CHECKS, (crd) => crd.metadata as JsonObject, "metadata"),
    ...part(TOP_CHECKS, (crd) => crd),
  ];
}

function schemaChanges(
  { old, next }: Sides<CrdVersion>,
  index: number,
  trial: Trial,
  options: ClusterOptions,
): Unnamed[] {
  const roots = { old: structuralOf(old.schema?.openAPIV3Schema), next: structuralOf(next.schema?.openAPIV3Schema) };
  if (jsonEquals(roots.old.schema, roots.next.schema)) return [];
  if (!old.served || !next.served) {
    const message = "the schema changed in a version that is not served on both sides";
    // Whatever version an object is sent in, it is pruned and defaulted by the one that it is stored in.
    return [changeOf((next.storage ? unknown : compatible)(message), next.name, documentPathOf(index, []))];
  }
  const site = { ...roots, path: [], roots, isStorageVersion: next.storage === true, options, trial };
  return compareNodes(site).map((part) => changeOf(part, next.name, documentPathOf(index, part.path), part.path));
}

function versionChanges(crds: Sides<Crd>, options: ClusterOptions): Unnamed[] {
  const [before, after] = [crds.old.spec.versions, crds.next.spec.versions];
  const removed = before
    .filter(({ name }) => !after.some((version) => version.name === name))
    .map(({ name, served }) => {
      const part = served
        ? breaking("the version was removed")
        : unknown(
            "the version, which was not served, was removed; a cluster refuses that while objects may be stored in it",
          );
      return changeOf(part, name, ["spec", "versions"]);
    });
  // Objects of another kind are judged under the new name, so that changes to the schema still show.
  const renamed = { ...crds.next, spec: { ...crds.next.spec, group: crds.old.spec.group, names: crds.old.spec.names } };
  const kept = after.flatMap((next, index) => {
    const origin = ["spec", "versions", index];
    const old = before.find(({ name }) => name === next.name);
    if (!old) return [changeOf(compatible("the version was added", "name"), next.name, origin)];
    if (jsonEquals(old, next)) return [];
    const trial = new Trial({ old: crds.old, next: renamed }, next.name, options);
    const own = runChecks(VERSION_CHECKS, { old, next, trial }, { old, next }).map((part) =>
      changeOf(part, next.name, origin),
    );
    return [...own, ...schemaChanges({ old, next }, index, trial, options)];
  });
  return [...removed, ...kept];
}

function crdChanges(old: Crd | undefined, next: Crd | undefined, options: ClusterOptions): Unnamed[] {
  if (old && next) return [...outlineChanges({ old, next }), ...versionChanges({ old, next }, options)];
  return [changeOf(old ? breaking("the CRD was removed") : compatible("the CRD was added"), "", ["metadata", "name"])];
}

/** What going from one set of CRDs to another does to their users. CRDs are matched by name. */
export function diffCrds(old: readonly Crd[], next: readonly Crd[], options: ClusterOptions = {}): Change[] {
  const [before, after] = [old, next].map((crds) => new Map(crds.map((crd) => [crdName(crd), crd])));
  const names = [...new Set([...old, ...next].map(crdName))].sort(compareText);
  return names.flatMap((crd) =>
    crdChanges(before?.get(crd), after?.get(crd), options).map((change) => ({ crd, ...change })),
  );
}
