import picocolors from "picocolors";
import { lintLocated } from "../../generator/commands/lint/crds.ts";
import { parseSchemaPath, schemaAt } from "../../generator/crd/path.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";
import { textReport } from "../../generator/report/text.ts";
import { readData } from "../support/widgets.ts";

export const PAIRWISE = "self.all(x, self.exists_one(y, x == y))";

/** What lint prints for a CRD, with the length of each path in place of a line. */
export function lintText(crd) {
  const located = { value: crd, locate: (path = []) => ({ file: "f", line: path.join().length }) };
  const diagnostics = lintLocated([located], new Kubernetes(), { silences: () => false });
  return textReport({ diagnostics }, picocolors.createColors(false));
}

export const patchesIn = (hint) =>
  readData(hint.match(/^ {2}- .*$/gm).join("\n")) as { path: string; set: Record<string, number> }[];

/** A copy of the CRD with the patches that a hint gives. */
export function following(crd, hint) {
  const copy = JSON.parse(JSON.stringify(crd));
  const root = copy.spec.versions[0].schema.openAPIV3Schema;
  for (const { path, set } of patchesIn(hint)) Object.assign(schemaAt(root, parseSchemaPath(path)), set);
  return copy;
}

export const widgetWith = (spec) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec });
export const series = (length, make: (index: number) => unknown = (index) => index) =>
  Array.from({ length }, (_, index) => make(index));
