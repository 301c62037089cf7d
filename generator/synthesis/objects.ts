import { cloneJson, isObject, type Json, type JsonObject, type JsonPath, valueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import type { VersionModel } from "../crd/model.ts";
import { childSchema, type SchemaPath } from "../crd/path.ts";
import { type Structural, sharedStructuralOf, structuralOf } from "../crd/structural.ts";
import type { Crd, Schema } from "../crd/types.ts";
import { nodesOn, structuralAt } from "../crd/walk.ts";
import { type Kubernetes, kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { absent, equalTo, isMet, present } from "./field-goals.ts";
import { type Goal, readerOf, Solver } from "./solver.ts";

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
  /** With that value, or else with one that was changed to suit the rules above it and still passes the test. */
  withValueLike(path: SchemaPath, value: Json, test: (value: Json) => boolean): Placed | undefined;
  /** With a value there that the schema accepts. */
  withSample(path: SchemaPath): Placed | undefined;
  /** With the parent of a field, but not the field. */
  without(path: SchemaPath): Placed | undefined;
  /** With a value, or with none, at a path of which the schema may declare only the start. */
  withUndeclared(path: SchemaPath, value: Json | undefined): Placed | undefined;
  /** A value that the node at a path accepts. */
  sample(path: SchemaPath): Json | undefined;
  readonly solver: Solver;
  /** The version's schema, with what every object needs: `apiVersion`, `kind` and a name. */
  readonly root: Structural;
}

const NAME = { pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$", maxLength: 253 };

function resourceSchema({ crd, apiVersion, schema: root }: VersionModel, kubernetes: Kubernetes): Schema {
  const metadata = childSchema(root, { kind: "property", name: "metadata" }) ?? {};
  const name = childSchema(metadata, { kind: "property", name: "name" });
  const { required } = sharedStructuralOf(root, kubernetes);
  return {
    ...root,
    type: "object",
    required: [...new Set(["apiVersion", "kind", "metadata", ...required])],
    properties: {
      ...(isObject(root.properties) && root.properties),
      apiVersion: { type: "string", enum: [apiVersion] },
      kind: { type: "string", enum: [crd.kind] },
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

class Builder implements ObjectBuilder {
  readonly solver: Solver;
  readonly root: Structural;
  readonly #crd: Crd;
  readonly #frames = new Map<string, Json>();
  #base: Json | undefined;

  constructor(version: VersionModel, options: VersionOptions) {
    const kubernetes = kubernetesOf(options);
    this.root = sharedStructuralOf(resourceSchema(version, kubernetes), kubernetes);
    this.solver = new Solver(options);
    this.#crd = version.crd.document;
  }

  sample(path: SchemaPath): Json | undefined {
    const node = this.#nodeAt(path);
    return node && cloneJson(this.solver.samples.of(node));
  }

  withValue(path: SchemaPath, value: Json): Placed | undefined {
    const node = this.#nodeAt(path);
    if (!node) return undefined;
    const at = this.#locate(path);
    // What one free text needs around it mostly does for any other, which saves a search for each of many labels.
    const start = node.type === "string" && node.enum.length === 0 ? this.#frame(node, at) : this.#start();
    return this.#placed(this.#settle(start, at, value, { held: [equalTo(at, value)], exempt: at }), at);
  }

  withValueLike(path: SchemaPath, value: Json, test: (value: Json) => boolean): Placed | undefined {
    if (typeof value !== "object" || value === null) return this.withValue(path, value);
    if (!this.#nodeAt(path)) return undefined;
    const at = this.#locate(path);
    const pinned = this.#settle(this.#start(), at, value, { held: [equalTo(at, value)], exempt: at });
    const held = [{ ...present(at), holds: (found: Json | undefined): boolean => found !== undefined && test(found) }];
    return this.#placed(this.solver.repair(this.root, pinned, { held }) ?? pinned, at);
  }

  withSample(path: SchemaPath): Placed | undefined {
    const node = this.#nodeAt(path);
    const at = this.#locate(path);
    return node && this.#placed(this.#frame(node, at), at);
  }

  without(path: SchemaPath): Placed | undefined {
    if (!this.#nodeAt(path.slice(0, -1))) return undefined;
    const at = this.#locate(path);
    return this.#placed(
      this.#settle(this.#start(), at, undefined, { held: [present(at.slice(0, -1)), absent(at)] }),
      at,
    );
  }

  withUndeclared(path: SchemaPath, value: Json | undefined): Placed | undefined {
    const nodes = nodesOn(this.root, path);
    const known = path.slice(0, nodes.length - 1);
    if (known.length === path.length) return value === undefined ? this.without(path) : this.withValue(path, value);
    const node = nodes.at(-1) as Structural;
    const rest: JsonPath = path
      .slice(known.length)
      .map((step) => (step.kind === "property" ? step.name : step.kind === "items" ? 0 : this.solver.keyFor(node)));
    const holder = this.withValue(known, this.solver.samples.put(node, undefined, rest, value) as Json);
    return holder && { ...holder, at: [...holder.at, ...rest] };
  }

  #nodeAt(path: SchemaPath): Structural | undefined {
    return structuralAt(this.root, path);
  }

  /** The way leads through the first item of each list, and through some key of each map. */
  #locate(path: SchemaPath): JsonPath {
    return path.map((step, index) => {
      if (step.kind === "property") return step.name;
      return step.kind === "items"
        ? 0
        : this.solver.keyFor(this.#nodeAt(path.slice(0, index)) ?? structuralOf(undefined));
    });
  }

  #start(): Json {
    if (this.#base === undefined) {
      const sample = this.solver.samples.of(this.root);
      const named = this.solver.samples.put(this.root, sample, ["metadata", "name"], "example") as Json;
      this.#base = this.solver.isValid(this.root, named) ? named : sample;
    }
    return this.#base;
  }

  #frame(node: Structural, at: JsonPath): Json {
    const key = JSON.stringify(at);
    const frame =
      this.#frames.get(key) ?? this.#settle(this.#start(), at, this.solver.samples.of(node), { held: [present(at)] });
    this.#frames.set(key, frame);
    return frame;
  }

  #settle(start: Json, at: JsonPath, value: Json | undefined, goal: Goal): Json {
    const draft = this.solver.samples.put(this.root, start, at, value) as Json;
    // A field with a default cannot be kept absent.
    const held = goal.held?.filter((fieldGoal) => isMet(fieldGoal, readerOf(this.root, draft))) ?? [];
    return this.solver.repair(this.root, draft, { ...goal, held }) ?? draft;
  }

  #placed(object: Json, at: JsonPath): Placed | undefined {
    return isObject(object) ? { object: cloneJson(inNamespace(this.#crd, object)), at } : undefined;
  }
}

export function objectBuilder(version: VersionModel, options: VersionOptions = {}): ObjectBuilder {
  return new Builder(version, options);
}

function inNamespace(crd: Crd, object: JsonObject): JsonObject {
  const metadata = valueAt(object, ["metadata"]);
  if (crd.spec.scope !== "Namespaced" || !isObject(metadata)) return object;
  return withField(object, "metadata", { ...metadata, namespace: "default" });
}
