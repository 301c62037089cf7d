import { isObject, type JsonPath, valueAt } from "../common/json.ts";
import { CrdModel, type VersionModel } from "../crd/model.ts";
import { documentPathOf, formatPath, type PathPattern, type PathStep } from "../crd/path.ts";
import { type SchemaSite, sitesAt, sitesIn } from "../crd/sites.ts";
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

/** A node that an entry is for. With `key`, it is a map's values, and the entry is for that one of them. */
export interface EntrySite extends SchemaSite {
  key?: string | undefined;
}

/** Where a path ends in one key of a map, as `spec.requests.storage` does. */
function keySites(crd: Crd, pattern: PathPattern): EntrySite[] {
  const last = pattern.at(-1);
  if (last?.kind !== "property" || pattern.at(-2)?.kind === "any") return [];
  return sitesAt(crd, [...pattern.slice(0, -1), { kind: "values" }]).map((site) => ({ ...site, key: last.name }));
}

export function entrySites(crd: Crd, pattern: PathPattern, versions: Versions, takesKeys = false): EntrySite[] {
  const sites = [...sitesAt(crd, pattern), ...(takesKeys ? keySites(crd, pattern) : [])];
  return sites.filter(({ version }) => versions?.includes(version.name) ?? true);
}

const inSchemas = (takesKeys: boolean): PathScope => ({
  find: (crd, path, versions) =>
    entrySites(crd, path as PathPattern, versions, takesKeys).map((site) =>
      documentPathOf(site.version.index, site.path),
    ),
  alternatives: (crd, _, versions) =>
    listed(crd, versions)
      .flatMap(sitesIn)
      .map(({ path }) => formatPath(path)),
});

function keysFor(node: unknown, step: PathStep): (string | number)[] {
  if (step.kind === "property") return isObject(node) && Object.hasOwn(node, step.name) ? [step.name] : [];
  if (step.kind === "values") return isObject(node) ? Object.keys(node) : [];
  if (!Array.isArray(node)) return [];
  const isPicked = (item: unknown): boolean =>
    step.kind !== "select" || String(valueAt(item, [step.field])) === step.value;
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

export const SCOPES = { schema: inSchemas(false), schemaOrKey: inSchemas(true), document };
