import { LAST_APPLIED } from "../admission/apply/last-applied.ts";
import { MAX_ANNOTATION_BYTES } from "../admission/metadata/check.ts";
import { crdSizeFault } from "../admission/size.ts";
import { isObject, type JsonObject, valueAt } from "../common/json.ts";
import { withField } from "../crd/documents.ts";
import { byteLength } from "../kube/formats/text.ts";
import { goJsonBytes } from "../kube/go-print.ts";
import type { LintCheck } from "./check.ts";

function objectAt(root: unknown, path: readonly string[]): JsonObject {
  const value = valueAt(root, path);
  return isObject(value) ? value : {};
}

/** The limit is on all the annotations together, keys included. */
function annotationBytes(crd: JsonObject): number {
  const annotations = withField(objectAt(crd, ["metadata", "annotations"]), LAST_APPLIED, undefined);
  const applied = goJsonBytes({ ...crd, metadata: { ...objectAt(crd, ["metadata"]), annotations } });
  // The copy ends with a line break.
  return byteLength([...Object.entries(annotations).flat(), LAST_APPLIED].join("")) + applied + 1;
}

export const tooLargeForApply: LintCheck = {
  code: "too-large-for-apply",
  run: ({ crd }) => {
    const bytes = annotationBytes(objectAt(crd.document, []));
    if (bytes <= MAX_ANNOTATION_BYTES || crdSizeFault(crd.document)) return [];
    return [
      {
        message: `the CRD is too large for client-side kubectl apply: its annotations would take ${bytes} bytes, and the limit is ${MAX_ANNOTATION_BYTES}`,
        path: ["metadata", "name"],
        hint: "Tell users to install it with kubectl apply --server-side, or write a copy with `descriptions: false` in the config's output.",
      },
    ];
  },
};
