import { expect, test } from "vitest";
import { compilerFor, crdOf, list, modelsOf, NODENEXT, object, text, withSpec } from "./support.ts";

test("client-node creates a whole object and patches with a partial one", () => {
  const inner = object({ a: text, b: text }, { required: ["a", "b"] });
  const crd = crdOf("Disk", withSpec({ zone: text, inner, parts: list(inner) }, { required: ["zone"] }));
  const use = `
    import type { CustomObjectsApi, KubernetesObjectApi } from "@kubernetes/client-node";
    import { type Disk, type PartialDisk, resourceOfDisk, type StoredDisk } from "./example.com/v1/index.js";
    declare const api: KubernetesObjectApi, custom: CustomObjectsApi, disk: Disk, stored: StoredDisk;
    await api.create(disk);
    await api.replace(stored);
    await custom.listClusterCustomObject(resourceOfDisk);
    export const scope: "Cluster" = resourceOfDisk.scope;

    const type = { apiVersion: "example.com/v1", kind: "Disk" } as const;
    export const dumped: Disk = { ...type, metadata: { creationTimestamp: null, deletionTimestamp: "2020-01-01T00:00:00Z" } };
    const patch = (change: PartialDisk) => api.patch(change);
    const metadata = { name: "a" };
    await patch({ ...type, metadata, spec: { inner: { b: "x" }, parts: null } });
    // @ts-expect-error: a misspelt field
    await patch({ ...type, metadata, spec: { inner: { c: "x" } } });
    // @ts-expect-error: a list is replaced whole
    await patch({ ...type, metadata, spec: { parts: [{ b: "x" }] } });
    // @ts-expect-error: no name
    await patch({ ...type, metadata: {} });`;
  expect(compilerFor({ ...modelsOf([crd]), "use.ts": use }, { ...NODENEXT, types: ["node"] }).allErrors()).toEqual([]);
});
