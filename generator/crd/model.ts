import { isObject, type Json, stringAt, valueAt, withValueAt } from "../common/json.ts";
import { documentPathOf, type SchemaPath } from "./path.ts";
import { type Structural, structuralOf } from "./structural.ts";
import type { Crd, CrdVersion, Schema } from "./types.ts";

/** One version of a CRD. A key of the wrong JSON type reads as absent. */
export class VersionModel {
  readonly crd: CrdModel;
  readonly written: CrdVersion;
  /** Its place in `spec.versions`. */
  readonly index: number;
  readonly name: string;
  readonly isServed: boolean;
  readonly isStorage: boolean;
  /** Whether `status` is a subresource, and so is dropped from other writes. */
  readonly hasStatus: boolean;
  readonly scale: NonNullable<CrdVersion["subresources"]>["scale"];
  readonly hasSchema: boolean;
  /** Its `openAPIV3Schema`, or an empty one. */
  readonly schema: Schema;
  #root: Structural | undefined;

  constructor(crd: CrdModel, written: CrdVersion, index: number) {
    const [schema, scale] = [
      valueAt(written, ["schema", "openAPIV3Schema"]),
      valueAt(written, ["subresources", "scale"]),
    ];
    this.crd = crd;
    this.written = written;
    this.index = index;
    this.name = stringAt(written, ["name"]) ?? "";
    this.isServed = valueAt(written, ["served"]) === true;
    this.isStorage = valueAt(written, ["storage"]) === true;
    this.hasStatus = isObject(valueAt(written, ["subresources", "status"]));
    this.scale = isObject(scale) ? scale : undefined;
    this.hasSchema = isObject(schema);
    this.schema = isObject(schema) ? schema : {};
  }

  get apiVersion(): string {
    return this.crd.group ? `${this.crd.group}/${this.name}` : this.name;
  }

  /** Made when it is first asked for. Until then, the schema may still be edited. */
  get root(): Structural {
    this.#root ??= structuralOf(this.schema);
    return this.#root;
  }

  /** This version in a copy of its CRD that has another node at a path. */
  withSchemaAt(path: SchemaPath, schema: Schema): VersionModel {
    const copy = withValueAt(this.crd.document as unknown as Json, documentPathOf(this.index, path), schema as Json);
    return new CrdModel(copy as unknown as Crd).versions[this.index] as VersionModel;
  }
}

/** What is known of a CRD. Any document makes one, also one that the server would refuse. */
export class CrdModel {
  readonly document: Crd;
  readonly group: string;
  readonly kind: string;
  readonly isNamespaced: boolean;
  /** Without one, an object changes its version by the change of its `apiVersion` alone. */
  readonly hasConversionWebhook: boolean;
  readonly versions: readonly VersionModel[];
  readonly served: readonly VersionModel[];
  /** The version in which writes are stored. */
  readonly storage: VersionModel | undefined;

  constructor(document: Crd) {
    const listed: unknown = valueAt(document, ["spec", "versions"]);
    this.document = document;
    this.group = stringAt(document, ["spec", "group"]) ?? "";
    this.kind = stringAt(document, ["spec", "names", "kind"]) ?? "";
    this.isNamespaced = stringAt(document, ["spec", "scope"]) !== "Cluster";
    this.hasConversionWebhook = stringAt(document, ["spec", "conversion", "strategy"]) === "Webhook";
    this.versions = Array.isArray(listed) ? listed.map((written, index) => new VersionModel(this, written, index)) : [];
    this.served = this.versions.filter(({ isServed }) => isServed);
    this.storage = this.versions.find(({ isStorage }) => isStorage);
  }

  version(name: string): VersionModel | undefined {
    return this.versions.find((version) => version.name === name);
  }

  /** `status.storedVersions`, which only a CRD that was read from a cluster has filled in. */
  get recordedVersions(): string[] | undefined {
    const recorded = valueAt(this.document, ["status", "storedVersions"]);
    return Array.isArray(recorded) && recorded.length > 0 ? recorded.map(String) : undefined;
  }

  /** The names of the versions that objects are known to be stored in. */
  get storedVersions(): string[] {
    return [...new Set([...(this.storage ? [this.storage.name] : []), ...(this.recordedVersions ?? [])])];
  }
}
