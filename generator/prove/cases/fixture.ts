import type { ApplyMode } from "../../admission/types.ts";
import { error, InputError, type Topic } from "../../common/diagnostic.ts";
import type { Json, JsonPath } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { ExpectedCause, WrittenStep } from "../../config/fixture-shape.ts";
import { subjectOf } from "../../crd/kinds.ts";

/** A key, an index, or the item of a list that has a value in one of its fields. */
export type EditStep = string | number | { field: string; value: string };

/** An entry of `set`. A `value` of null removes. */
export interface Edit extends Located {
  path: readonly EditStep[];
}

/** An edit that was made. */
export interface Edited extends Located {
  at: JsonPath;
  before: Json | undefined;
}

/** One write to the API server. */
export interface Request {
  manifest: Located;
  /** How the manifest was made of its base. */
  edits: readonly Edited[];
  old: Json | undefined;
  subresource: string | undefined;
  apply: ApplyMode | undefined;
}

/** What the answer to a request must be. */
export interface Expectation {
  source: Located;
  /** True where any refusal will do. */
  rejected: readonly ExpectedCause[] | true;
  /** A part that the request must leave in storage. */
  stored: Located | undefined;
  /** The codes of all its warnings. Undefined where it may have any. */
  warnings: readonly string[] | undefined;
}

export interface Step
  extends Expectation,
    Pick<WrittenStep, "subresource" | "apply" | "manager" | "force" | "version"> {
  /** Such as "step 2". */
  title: string;
  edits: readonly Edit[];
}

/** One value of a `vary` table. */
interface Row {
  title: string;
  at: JsonPath;
  /** Manifests that differ in this field alone. A refusal is due to the value only if one of them is accepted. */
  controls: readonly Located[];
}

/** A manifest that must be accepted, a case of a `tests` list, or a row of a case's table. */
export interface Fixture extends Expectation {
  /** A plain manifest has none. */
  name: string | undefined;
  /** Several where a case's `file` holds several manifests. */
  requests: Request[];
  /** What `set` was made on, if the case has one. */
  base?: Located | undefined;
  row?: Row;
  /** What follows the one request. */
  steps?: readonly Step[];
  /** The folders of the outputs that it alone holds for. Undefined where it holds everywhere. */
  outputs?: readonly string[] | undefined;
}

export function isRefusal(rejected: Expectation["rejected"]): boolean {
  return rejected === true || rejected.length > 0;
}

export function topicOfObject(object: Json, path: JsonPath = []): Topic {
  return { ...subjectOf(object), path };
}

/** Ends the reading of a malformed case. */
export function refuse(source: Located<unknown>, path: JsonPath, message: string): never {
  throw new InputError(error("fixture", message, source.locate(path)));
}
