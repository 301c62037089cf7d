import type { Json, JsonPath } from "../../common/json.ts";
import { escapeProperty, unescapeProperty } from "../../crd/cel-names.ts";
import type { Schema } from "../../crd/types.ts";
import { propertyNames, schemaNodes } from "../../crd/walk.ts";
import { firstVersionWith } from "../../kube/versions.ts";
import { lookalikesOf, valueOfType } from "../../synthesis/typed-values.ts";
import { type Subject, UnfitRuleError } from "./kind.ts";
import { warnOfMisreading } from "./misread.ts";

function whyNeverEqual(schema: Schema): string | undefined {
  const listType = schema["x-kubernetes-list-type"];
  if (listType === "set" && /^(?:object|array)$/.test(schema.items?.type ?? "")) return "a set of objects or lists";
  const garbled = propertyNames(schema).find((name) => unescapeProperty(name) !== name);
  if (garbled) return `an object with the field ${JSON.stringify(garbled)}, which CEL takes for an escaped name`;
  const keys = listType === "map" ? schema["x-kubernetes-list-map-keys"] : undefined;
  const key = Array.isArray(keys) ? keys.find((name) => (escapeProperty(name) ?? name) !== name) : undefined;
  return key && `a list keyed by ${JSON.stringify(key)}, a name that CEL must escape`;
}

/** Values for cases that compare a node's values. A null inside one is left out where the server mishandles it. */
export function comparands({ kubernetes }: Subject, schema: Schema): Json[] {
  const lookalikes = kubernetes.has("celNullFieldEquality") ? lookalikesOf(schema) : [];
  return [valueOfType(schema, 1), valueOfType(schema, 2), ...lookalikes];
}

/** Says where the server's `==` goes wrong on a node's values. True if they must be compared both ways. */
export function checkComparable(subject: Subject, name: string, schema: Schema, at: JsonPath): boolean {
  const nodes = schemaNodes(schema);
  const [reason] = nodes.flatMap((node) => whyNeverEqual(node.schema) ?? []);
  if (reason) throw new UnfitRuleError(at, `the server cannot compare ${name}, since it is or holds ${reason}`);
  warnOfMisreading(subject, name, schema);
  const hasNullField = nodes.some((node) => node.schema.nullable && node.path.at(-1)?.kind === "property");
  if (hasNullField && !subject.kubernetes.has("celNullFieldEquality")) {
    const version = firstVersionWith("celNullFieldEquality");
    subject.warn(
      `${name} has a nullable field, and before Kubernetes ${version} the rule refuses any value with a null there`,
    );
  }
  return lookalikesOf(schema).length > 0;
}
