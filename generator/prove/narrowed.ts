import { groupBy } from "../common/group.ts";
import { childSchema, parseSchemaPath, type SchemaPath, type SchemaStep } from "../crd/path.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import { isTypedFormat, propertyNames } from "../crd/walk.ts";

/** What decides how a rule sees a value. The other keywords could only keep a case from reaching the rule. */
const SEEN_KEYWORDS = [
  "type",
  "nullable",
  "x-kubernetes-int-or-string",
  "x-kubernetes-preserve-unknown-fields",
  "x-kubernetes-list-type",
  "x-kubernetes-list-map-keys",
] as const;

export interface Narrowing {
  rulesOf(node: Schema): readonly ValidationRule[];
  /** Keeps what a server needs to store the values as it would: defaults, required fields and the keys of lists. */
  isForServer?: boolean;
}

const WHOLE: readonly SchemaPath[] = [[]];
/** Rules see the rest of a resource's metadata only if it declares these. */
const RESOURCE_FIELDS = ["apiVersion", "kind", "metadata.name", "metadata.generateName"].map(parseSchemaPath);

/**
 * A node with only the parts that are read, and only the rules that are given. What is a field in one version may be a
 * key of a map in another, so a step of either kind leads into both.
 */
export function narrowed(schema: Schema, given: readonly SchemaPath[], how: Narrowing): Schema {
  const isInMetadata = given.some(([step]) => step?.kind === "property" && step.name === "metadata");
  const reads = isInMetadata && how.isForServer ? [...given, ...RESOURCE_FIELDS] : given;
  const isWhole = reads.some((path) => path.length === 0);
  const below = (
    step: SchemaStep,
    paths: readonly SchemaPath[],
    more: readonly SchemaPath[] = [],
  ): Schema | undefined => {
    const child = childSchema(schema, step);
    return child && narrowed(child, isWhole ? WHOLE : [...paths.map((path) => path.slice(1)), ...more], how);
  };
  const byName = groupBy(reads, ([step]) => (step?.kind === "property" ? step.name : undefined));
  const ofAll = byName.get(undefined) ?? [];
  const wanted = ofAll.length > 0 ? propertyNames(schema) : ([...byName.keys()] as string[]);
  const fields = wanted.flatMap((name): [string, Schema][] => {
    const child = below({ kind: "property", name }, [...(byName.get(name) ?? []), ...ofAll]);
    return child ? [[name, child]] : [];
  });
  const keys = (how.isForServer && schema["x-kubernetes-list-map-keys"]) || [];
  const keyPaths = keys.map((name): SchemaPath => [{ kind: "property", name }]);
  const properties = Object.fromEntries(fields);
  return {
    ...Object.fromEntries(SEEN_KEYWORDS.map((keyword) => [keyword, schema[keyword]])),
    format: isTypedFormat(schema.format) ? schema.format : undefined,
    items: below({ kind: "items" }, reads, keyPaths),
    additionalProperties: below({ kind: "values" }, reads) ?? schema.additionalProperties,
    properties,
    ...(how.isForServer && {
      "x-kubernetes-embedded-resource": schema["x-kubernetes-embedded-resource"],
      default: schema.default,
      required: schema.required?.filter((name) => Object.hasOwn(properties, name)),
    }),
    "x-kubernetes-validations": how.rulesOf(schema),
  } as Schema;
}
