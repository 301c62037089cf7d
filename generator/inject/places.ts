import { isObject, type JsonPath, valueAt } from "../common/json.ts";
import { CrdModel, type VersionModel } from "../crd/model.ts";
import { documentPathOf, formatPath, type PathStep, type SchemaPath } from "../crd/path.ts";
import { siteAt, sitesIn } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";

type Versions = readonly string[] | undefined;

/** A way to read a path: through a CRD's schemas, or through its document. */
export interface PathScope {
  /** The places in the document that a path leads to. */
  find(crd: Crd, path: readonly PathStep[], versions: Versions): JsonPath[];
  /** Valid paths, to suggest one in place of `path`. */
  alternatives(crd: Crd, path: readonly PathStep[], versions: Versions): string[];
}

function listed(crd: Crd, versions: Versions): VersionModel[] {
  return new CrdModel(crd).versions.filter(({ name }) => versions?.includes(name) ?? true);
}

const schema: PathScope = {
  find: (crd, path, versions) =>
    listed(crd, versions)
      .filter((version) => siteAt(version, path as SchemaPath))
      .map(({ index }) => documentPathOf(index, path as SchemaPath)),
  alternatives: (crd, _, versions) =>
    listed(crd, versions)
      .flatMap(sitesIn)
      .map(({ path }) => formatPath(path)),
};

function keysFor(node: unknown, step: PathStep): (string | number)[] {
  if (step.kind === "property") return isObject(node) && Object.hasOwn(node, step.name) ? [step.name] : [];
  if (step.kind === "values") return isObject(node) ? Object.keys(node) : [];
  if (!Array.isArray(node)) return [];
  const isPicked = (item: unknown): boolean =>
    step.kind === "items" || String(valueAt(item, [step.field])) === step.value;
  return node.flatMap((item, index) => (isPicked(item) ? index : []));
}

/** Paths of the same form as `like`, and at most one step longer. */
function documentPaths(node: unknown, like: readonly PathStep[], done: PathStep[] = []): string[] {
  if (done.length > like.length || typeof node !== "object" || node === null) return [];
  const model = like[done.length];
  const stepTo = (key: string, child: unknown): PathStep => {
    if (!Array.isArray(node)) return { kind: "property", name: key };
    const value = model?.kind === "select" ? valueAt(child, [model.field]) : undefined;
    return model?.kind === "select" && value !== undefined ? { ...model, value: String(value) } : { kind: "items" };
  };
  return Object.entries(node).flatMap(([key, child]) => {
    const path = [...done, stepTo(key, child)];
    return [formatPath(path), ...documentPaths(child, like, path)];
  });
}

const document: PathScope = {
  find(crd, path, versions) {
    const isInListedVersion = ([top, list, index]: JsonPath): boolean =>
      !versions ||
      !(top === "spec" && list === "versions" && typeof index === "number") ||
      versions.includes(crd.spec.versions[index]?.name ?? "");
    return path
      .reduce<JsonPath[]>(
        (places, step) => places.flatMap((place) => keysFor(valueAt(crd, place), step).map((key) => [...place, key])),
        [[]],
      )
      .filter(isInListedVersion);
  },
  alternatives: (crd, path) => documentPaths(crd, path),
};

export const SCOPES = { schema, document };
