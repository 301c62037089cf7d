import { isObject, stringAt } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import type { VersionModel } from "../crd/model.ts";
import { isResourceField, type Structural, structuralOf } from "../crd/structural.ts";
import type { LintCheck, LintWarning } from "./check.ts";
import { type ColumnStep, parseColumnPath } from "./column-path.ts";

const TEXT = { type: "string" };
const TEXTS = { type: "object", additionalProperties: TEXT };
const OPEN_LIST = { type: "array", items: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
const TEXT_FIELDS = "name generateName namespace selfLink uid resourceVersion creationTimestamp deletionTimestamp";

/** What the server keeps of a resource's `metadata`, whatever the schema says. */
function metadataNode(): Structural {
  return structuralOf({
    type: "object",
    properties: {
      ...Object.fromEntries(TEXT_FIELDS.split(" ").map((name) => [name, TEXT])),
      generation: { type: "integer" },
      deletionGracePeriodSeconds: { type: "integer" },
      labels: TEXTS,
      annotations: TEXTS,
      finalizers: { type: "array", items: TEXT },
      ownerReferences: OPEN_LIST,
      managedFields: OPEN_LIST,
    },
  });
}

/** The types of value that a column shows. One of type `string` prints anything. */
const SHOWN = new Map([
  ["integer", ["integer", "number"]],
  ["number", ["integer", "number"]],
  ["boolean", ["boolean"]],
  ["date", ["string"]],
]);

/** The node that the steps lead to, or why they lead to none. Nothing, if the schema leaves that open. */
function follow(start: Structural, steps: readonly ColumnStep[], from: string): Structural | string | undefined {
  let [node, place, isOpen] = [start, from, start.preservesUnknown];
  for (const step of steps) {
    let next: Structural | undefined;
    if (node.type === "" && !node.intOrString) return undefined;
    if (step.kind === "items") {
      if (node.type !== "array") return `${place || "the object"} is no list`;
      next = node.items;
      place += "[]";
      const tested = next && !isOpen ? follow(next, step.tested, place) : undefined;
      if (typeof tested === "string") return tested;
    } else {
      if (node.type === "array") return `${place} is a list, so an index or a filter must follow it`;
      const isOwn = (place === "" || node.embedded) && isResourceField(step.name);
      if (isOwn) next = step.name === "metadata" ? metadataNode() : structuralOf(TEXT);
      else next = node.properties.get(step.name) ?? node.values;
      if (!next && !isOpen && !node.allowsOtherKeys)
        return `${place || "the object"} has no field ${JSON.stringify(step.name)}${didYouMean(step.name, node.properties.keys())}`;
      place += `.${step.name}`;
    }
    if (!next) return undefined;
    // A list hands the preserving on to its items.
    isOpen = next.preservesUnknown || (isOpen && step.kind === "items");
    node = next;
  }
  return node;
}

function faultOf(root: Structural, jsonPath: string, type: string): Pick<LintWarning, "message" | "hint"> | undefined {
  const parsed = parseColumnPath(jsonPath);
  if (!parsed) {
    return {
      message: "is never shown, nor is any after it: the server cannot read its jsonPath",
      hint: String.raw`Write a key after a dot, with a backslash before each dot of its own: .metadata.labels.example\.com/team.`,
    };
  }
  const end = follow(root, parsed.steps, "");
  if (typeof end === "string")
    return { message: `is always blank: ${end}`, hint: "Correct its jsonPath, or remove the column." };
  if (!end?.type || !parsed.isWhole || SHOWN.get(type)?.includes(end.type) !== false) return undefined;
  return {
    message: `is always blank: its type is ${type}, and that of ${jsonPath} is ${end.type}`,
    hint: `Give it the type ${SHOWN.has(end.type) ? end.type : "string"}.`,
  };
}

function warnings({ written, index, root }: VersionModel): LintWarning[] {
  const columns = Array.isArray(written.additionalPrinterColumns) ? written.additionalPrinterColumns : [];
  return columns.filter(isObject).flatMap((column) => {
    const [name = "", type = "", jsonPath = ""] = ["name", "type", "jsonPath"].map((key) => stringAt(column, [key]));
    // The server refuses any other path, which is an error already.
    const fault = jsonPath.startsWith(".") && faultOf(root, jsonPath, type);
    if (!fault) return [];
    return {
      ...fault,
      message: `the column ${JSON.stringify(name)} ${fault.message}`,
      path: ["spec", "versions", index, "additionalPrinterColumns", columns.indexOf(column), "jsonPath"],
      marker: `the marker +kubebuilder:printcolumn:name=${JSON.stringify(name)} on the kind's type`,
    };
  });
}

export const blankColumn: LintCheck = {
  code: "blank-column",
  run: ({ crd }) => crd.served.filter(({ hasSchema }) => hasSchema).flatMap(warnings),
};
