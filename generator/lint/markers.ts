import { stringAt, stringifyJson } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath, type SchemaPath } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";

/** How the Go type that every resource embeds describes `apiVersion`. */
const GO_DESCRIPTION = "APIVersion defines the versioned schema";

/** Some projects take controller-gen's annotation off, or have a generator of their own. */
export function isFromGoTypes({ schema }: VersionModel): boolean {
  return stringAt(schema, ["properties", "apiVersion", "description"])?.startsWith(GO_DESCRIPTION) === true;
}

export function isFromControllerGen(crd: Crd): boolean {
  return stringAt(crd, ["metadata", "annotations", "controller-gen.kubebuilder.io/version"]) !== undefined;
}

/** The line of a hint for a CRD that controller-gen wrote, where an edit of the YAML would be overwritten. */
export function markerLines(crd: Crd, marker: string | undefined): string[] {
  return marker && isFromControllerGen(crd) ? [`In Go: ${marker}`] : [];
}

/** How a keyword is set on a node. A field's markers reach the items of its list, but no deeper, and no map's values. */
export function keywordMarker(path: SchemaPath, keyword: string, value: unknown): string {
  const values = [value].flat().map((one) => stringifyJson(one));
  const setting = `${keyword.charAt(0).toUpperCase()}${keyword.slice(1)}=${values.join(";")}`;
  const [above, last] = [path.at(-2)?.kind, path.at(-1)?.kind];
  if (last === "items" && above === "property")
    return `+kubebuilder:validation:items:${setting} on ${formatPath(path.slice(0, -1))}`;
  return `+kubebuilder:validation:${setting} on ${last === "property" ? "" : "a named type for "}${formatPath(path)}`;
}

export function requiredMarker(path: SchemaPath): string {
  return `+kubebuilder:validation:Required on ${formatPath(path)}`;
}

export function ruleMarker(path: SchemaPath, rule: string): string {
  return `+kubebuilder:validation:XValidation:rule=${JSON.stringify(rule)} on ${path.length > 0 ? formatPath(path) : "the kind's type"}`;
}
