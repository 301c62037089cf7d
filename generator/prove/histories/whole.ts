import { isObject, type Json, type JsonObject, type JsonPath, valueAt } from "../../common/json.ts";
import { nodeAt } from "../../crd/documents.ts";
import type { CrdModel, VersionModel } from "../../crd/model.ts";
import type { SchemaPath } from "../../crd/path.ts";
import { structuralAt } from "../../crd/walk.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { present } from "../../synthesis/field-goals.ts";
import { type ObjectBuilder, objectBuilder } from "../../synthesis/objects.ts";
import type { Claim } from "./claims.ts";
import { placeOf } from "./sketch.ts";
import type { Made, Stage } from "./stage.ts";

/** The place at which a case stops saying how the way of a read goes on, and what it has there. */
function endOf(value: Json, read: SchemaPath): [JsonPath, Json | undefined] {
  const place: string[] = [];
  for (const step of read) {
    if (step.kind !== "property" || !isObject(valueAt(value, place))) break;
    place.push(step.name);
  }
  return [place, valueAt(value, place)];
}

/** The real CRD, whose objects a search makes valid. */
export class WholeCrd implements Stage {
  readonly crd: CrdModel;
  readonly #kubernetes: Kubernetes;
  readonly #builders = new Map<VersionModel, ObjectBuilder>();

  constructor(crd: CrdModel, kubernetes: Kubernetes) {
    this.crd = crd;
    this.#kubernetes = kubernetes;
  }

  builder(version: VersionModel): ObjectBuilder {
    const builder = this.#builders.get(version) ?? objectBuilder(version, { kubernetes: this.#kubernetes });
    this.#builders.set(version, builder);
    return builder;
  }

  /** The place that its objects have a node at. */
  placeOf(version: VersionModel, path: SchemaPath): JsonPath {
    const { root, solver } = this.builder(version);
    return placeOf(path, (depth) => {
      const map = structuralAt(root, path.slice(0, depth));
      return map ? solver.keyFor(map) : "key";
    });
  }

  /** An object with a case in it, which may not be valid. */
  drafted(version: VersionModel, { meaning }: Claim, value: Json, from?: Made): Made {
    const builder = this.builder(version);
    const { root, solver } = builder;
    const at = from?.at ?? this.placeOf(version, meaning.path);
    let object: Json = from?.object ?? builder.withSample([])?.object ?? {};
    for (const read of meaning.reads) {
      const [place, end] = endOf(value, read);
      const node = nodeAt(root, [...at, ...place]);
      // Only a null keeps a field with a default from being set.
      const blank = node.nullable && node.default !== undefined ? null : undefined;
      object = solver.samples.put(root, object, [...at, ...place], end === undefined ? blank : end) as Json;
    }
    return { object: object as JsonObject, at };
  }

  make(
    version: VersionModel,
    claim: Claim,
    value: Json,
    isAlike: (value: Json) => boolean,
    from?: Made,
  ): Made | undefined {
    const { root, solver } = this.builder(version);
    const { object, at } = this.drafted(version, claim, value, from);
    const held = [{ ...present(at), holds: (found: Json | undefined) => found !== undefined && isAlike(found) }];
    const repaired = solver.repair(root, object, { held });
    return isObject(repaired) ? { object: repaired, at } : undefined;
  }
}
