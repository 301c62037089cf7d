import { causeDiagnostic } from "../../admission/diagnostics.ts";
import { builtInSizeFault } from "../../admission/size.ts";
import { type Diagnostic, error } from "../../common/diagnostic.ts";
import { type Json, type JsonPath, stringifyJson, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { didYouMean } from "../../common/nearest.ts";
import { isOneSlipFrom } from "../../crd/lookup.ts";
import { formatJsonPath, startsWith } from "../../crd/path.ts";
import type { BuiltInKinds, BuiltInType } from "../../kube/built-in-kinds.ts";
import { createShapeCheck, type ShapeFault } from "../../kube/built-in-shapes.ts";
import { metadataCauses } from "./built-in-metadata.ts";
import { pastTableWarning } from "./built-in-type.ts";
import type { ResourceJudging } from "./resource.ts";
import { isUnknownAt, withStandIns } from "./unknown-values.ts";

const LONGEST_SHOWN = 60;

function described(value: Json): string {
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a mapping";
  const text = stringifyJson(value);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
}

function faultDiagnostic(fault: ShapeFault, { locate }: Located, kinds: BuiltInKinds, isSecret: boolean): Diagnostic {
  const field = formatJsonPath(fault.path);
  if ("expected" in fault) {
    const { expected, found, path } = fault;
    const hint = expected === "a string" && typeof found !== "object" ? "Put it in quotes." : undefined;
    const message = isSecret ? `must be ${expected}` : `must be ${expected}, but is ${described(found)}`;
    return error("invalid", message, { ...locate(path), field, hint });
  }
  const { path, fields, span } = fault;
  const name = String(path.at(-1));
  const details = { ...locate(path, "key"), field };
  // A field does gain a plural beside it, as `podIP` did.
  const isSlip = fields.some((known) => name !== `${known}s` && isOneSlipFrom(name, known));
  if (kinds.isPastTable && !span && !isSlip) return pastTableWarning(kinds, "this field", details);
  let cause = didYouMean(name, fields);
  if (span && span.first > kinds.minor) cause = `; it needs Kubernetes 1.${span.first}, not 1.${kinds.minor}`;
  else if (span) cause = `; it was removed in Kubernetes 1.${span.last + 1}`;
  return error("unknown-field", `unknown field ${JSON.stringify(field)}${cause}`, details);
}

/** Checks a built-in object's field names, their types and its metadata. The table of fields is read at the first one. */
export function createBuiltInCheck(
  kinds: BuiltInKinds,
  { kubernetes, apply, placeholders }: Pick<ResourceJudging, "kubernetes" | "apply" | "placeholders">,
): (type: BuiltInType, manifest: Located) => Diagnostic[] {
  let checkShape: ReturnType<typeof createShapeCheck> | undefined;
  return (type, written) => {
    checkShape ??= createShapeCheck(kinds.minor);
    const manifest = withStandIns(written, undefined, placeholders);
    const { value, unknown } = manifest;
    const faults = checkShape(value, type.shape).filter((fault) => {
      if ("expected" in fault) return !isUnknownAt(unknown, fault.path, "value");
      // A client-side apply sends no field that is null.
      return !isUnknownAt(unknown, fault.path, "key") && (apply !== "client" || valueAt(value, fault.path) !== null);
    });
    // A name of the wrong type is not missing too.
    const isUnread = (path: JsonPath): boolean =>
      unknown.some((place) => startsWith(path, place.path)) ||
      faults.some((fault) => "expected" in fault && startsWith(path, fault.path));
    const causes = metadataCauses(value, type, kubernetes).filter(({ path }) => !isUnread(path));
    const isSecret = type.kind === "Secret";
    const tooLarge = builtInSizeFault(value);
    return [
      ...(tooLarge ? [error("too-large", tooLarge, manifest.locate())] : []),
      ...causes.map((cause) => causeDiagnostic(cause, manifest)),
      ...faults.map((fault) => faultDiagnostic(fault, manifest, kinds, isSecret)),
    ];
  };
}
