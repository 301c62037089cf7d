import type { Without } from "./define.ts";
import type { ObjectMeta } from "./metadata.ts";

/** In a merge patch, `null` removes a field and a list is replaced whole. */
type Changes<Model> = Model extends readonly unknown[]
  ? Model
  : Model extends object
    ? { [Name in keyof Model]?: Changes<Model[Name]> | null }
    : Model;

/** The type, the name, and any of the other fields. */
export type Patch<Model extends { apiVersion: string; kind: string }> = {
  apiVersion: Model["apiVersion"];
  kind: Model["kind"];
  metadata: ObjectMeta & { name: string };
} & Changes<Without<Model, "apiVersion" | "kind" | "metadata">>;
