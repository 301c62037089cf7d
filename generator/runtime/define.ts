import type { WrittenMeta } from "./metadata.ts";

interface Resource {
  apiVersion: string;
  kind: string;
}

/**
 * What every object inherits under a name such as `constructor`. An optional field of that name reads as this when it
 * is left out, and the compiler holds it against the field's type.
 */
// biome-ignore lint/complexity/noBannedTypes: the members of Object itself are meant.
export type Inherited<Name extends keyof Object> = Object[Name];

/** A model's type that also takes read-only lists, so that parts of an object can be kept `as const`. */
type Given<Model> = Model extends readonly (infer Item)[]
  ? readonly Given<Item>[]
  : Model extends Inherited<"constructor">
    ? Model
    : Model extends object
      ? Fields<Model>
      : Model;

type Fields<Model> = { [Name in keyof Model]: Given<Model[Name]> };

/** Unlike `Omit`, this keeps the named fields of an open object. */
export type Without<Model, Names> = { [Name in keyof Model as Name extends Names ? never : Name]: Model[Name] };

type Manifest<Model extends Resource> = Without<Model, keyof Resource | "metadata"> & {
  apiVersion?: Model["apiVersion"];
  kind?: Model["kind"];
  metadata?: WrittenMeta;
};

/** What `define<Kind>` takes: no need for `apiVersion` and `kind`, and no metadata that the server sets. */
export type Input<Model extends Resource> = { [Name in keyof Manifest<Model>]: Given<Manifest<Model>[Name]> };

/** What `define<Kind>` returns. */
export type Defined<Model extends Resource> = Without<Model, "metadata"> & { metadata: WrittenMeta };

/** The work of `define<Kind>`: a shallow copy that starts with its type and its metadata. */
export function define<Model extends Resource>(
  apiVersion: Model["apiVersion"],
  kind: Model["kind"],
  object: unknown,
): Defined<Model> {
  const { apiVersion: _apiVersion, kind: _kind, metadata = {}, ...rest } = object as Record<string, unknown>;
  return { apiVersion, kind, metadata, ...rest } as Defined<Model>;
}
