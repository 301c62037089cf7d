import type { ClusterOptions } from "../admission/index.ts";
import { cloneJson, isObject, type Json, type JsonObject, type JsonPath, valueAt } from "../common/json.ts";
import { childSchema, type SchemaPath, schemaAt } from "../schema/path.ts";
import { type Structural, structuralOf } from "../schema/structural.ts";
import type { Crd, Schema } from "../schema/types.ts";
import { versionSchemas } from "../schema/walk.ts";
import { readAt, withField } from "./documents.ts";
import { Solver } from "./solver.ts";
import { absent, equalTo, type Plan, present } from "./wishes.ts";

export interface Placed {
  object: JsonObject;
  /** Where the value stands in the object. */
  at: JsonPath;
}

/**
 * Builds small whole objects of one version of a CRD, the same on every run. All but the value that was asked for is
 * valid if the search could make it so; the caller judges the result. A path that the schema lacks gives nothing.
 */
export interface ObjectBuilder {
  withValue(path: SchemaPath, value: Json): Placed | undefined;
  /** With a value there that the schema accepts. */
  withSample(path: SchemaPath): Placed | undefined;
  /** With the parent of a field, but not the field. */
  without(path: SchemaPath): Placed | undefined;
  /** A value that the node at a path accepts. */
  sample(path: SchemaPath): Json | undefined;
  readonly solver: Solver;
  /** The version's schema, with what every object needs: `apiVersion`, `kind` and a name. */
  readonly root: Structural;
}

const NAME = { pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$", maxLength: 253 };

function resourceSchema(crd: Crd, version: string, root: Schema): Schema {
  const metadata = childSchema(root, { kind: "property", name: "metadata" }) ?? {};
  const name = childSchema(metadata, { kind: "property", name: "name" });
  const { required } = structuralOf(root);
  return {
    ...root,
    type: "object",
    required: [...new Set(["apiVersion", "kind", "metadata", ...required])],
    properties: {
      ...(isObject(root.properties) && root.properties),
      apiVersion: { type: "string", enum: [`${crd.spec.group}/${version}`] },
      kind: { type: "string", enum: [crd.spec.names.kind] },
      metadata: {
        type: "object",
        required: ["name"],
        properties: {
          generateName: { type: "string" },
          ...metadata.properties,
          name: { ...name, type: "string", allOf: [NAME, ...structuralOf(name).allOf.map(({ schema }) => schema)] },
        },
      },
    },
  };
}

export function objectBuilder(crd: Crd, version: string, options: ClusterOptions = {}): ObjectBuilder {
  const declared = versionSchemas(crd).find((entry) => entry.version.name === version)?.root ?? {};
  const root = structuralOf(resourceSchema(crd, version, declared));
  const solver = new Solver(options);
  const { samples } = solver;
  let base: Json | undefined;

  const start = (): Json => {
    const sample = samples.of(root);
    const named = samples.put(root, sample, ["metadata", "name"], "example") as Json;
    return solver.isValid(root, named) ? named : sample;
  };

  /** The way leads through the first item of each list, and through some key of each map. */
  const locate = (path: SchemaPath): JsonPath =>
    path.map((step, index) => {
      if (step.kind === "property") return step.name;
      return step.kind === "items" ? 0 : solver.keyFor(structuralOf(schemaAt(root.schema, path.slice(0, index))));
    });

  const build = (
    path: SchemaPath,
    value: Json | undefined,
    hold: (at: JsonPath) => Plan,
    isExempt: boolean,
  ): Placed | undefined => {
    if (!schemaAt(root.schema, value === undefined ? path.slice(0, -1) : path)) return undefined;
    base ??= start();
    const at = locate(path);
    const draft = samples.put(root, base, at, value) as Json;
    const held = hold(at).filter((wish) => wish.holds(readAt(root, draft, wish.path), () => undefined));
    const object = solver.repair(root, draft, { held, ...(isExempt && { exempt: at }) }) ?? draft;
    return isObject(object) ? { object: cloneJson(inNamespace(crd, object)), at } : undefined;
  };

  const sample = (path: SchemaPath): Json | undefined => {
    const schema = schemaAt(root.schema, path);
    return schema && cloneJson(samples.of(structuralOf(schema)));
  };

  return {
    solver,
    root,
    sample,
    withValue: (path, value) => build(path, value, (at) => [equalTo(at, value)], true),
    withSample: (path) => schemaAt(root.schema, path) && build(path, sample(path), (at) => [present(at)], false),
    without: (path) => build(path, undefined, (at) => [present(at.slice(0, -1)), absent(at)], false),
  };
}

function inNamespace(crd: Crd, object: JsonObject): JsonObject {
  const metadata = valueAt(object, ["metadata"]);
  if (crd.spec.scope !== "Namespaced" || !isObject(metadata)) return object;
  return withField(object, "metadata", { ...metadata, namespace: "default" });
}
