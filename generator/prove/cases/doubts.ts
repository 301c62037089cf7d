import { UNDECLARED } from "../../admission/apply/misfits.ts";
import { isRulesNotCheckedNote } from "../../admission/causes.ts";
import type { LocatedCause, LocatedVerdict } from "../../admission/types.ts";
import { type Diagnostic, error, hasErrors, warning } from "../../common/diagnostic.ts";
import { isObject, type Json, type JsonPath, jsonEquals, valueAt } from "../../common/json.ts";
import { type Located, within } from "../../common/located.ts";
import { didYouMean } from "../../common/nearest.ts";
import { nodeAt } from "../../crd/documents.ts";
import { isOneSlipFrom } from "../../crd/lookup.ts";
import { formatJsonPath, startsWith } from "../../crd/path.ts";
import { fieldSchema, isResourceField, type Structural } from "../../crd/structural.ts";
import { BuiltInKinds } from "../../kube/built-in-kinds.ts";
import type { Answer } from "./answer.ts";
import { KEY_ADVICE } from "./edits.ts";
import { type Edited, type Expectation, type Fixture, topicOfObject } from "./fixture.ts";
import type { OfflineCluster } from "./offline.ts";

// The ways in which a fixture comes out as it says, and yet shows nothing.

type UnknownField = LocatedVerdict["unknownFields"][number];

/** A skipped manifest is routine, unless its kind is loaded, or `isAwaited` since a case has nothing else to judge. */
export function skipErrors({ crds, kubernetes }: OfflineCluster, manifest: Located, isAwaited: boolean): Diagnostic[] {
  const topic = topicOfObject(manifest.value);
  const namesake = !new BuiltInKinds(kubernetes).has(topic) && crds.find(({ spec }) => spec.names.kind === topic.kind);
  if (!namesake && !isAwaited) return [];
  const cause = namesake
    ? `the loaded ${topic.kind} is in ${namesake.spec.group}`
    : "no loaded CRD defines its API group";
  const details = { ...manifest.locate(["apiVersion"]), field: "apiVersion", about: [topic] };
  return [error("skipped-case", `this ${topic.kind} is skipped and proves nothing, since ${cause}`, details)];
}

/** Whether a cause is that a field is missing, which an unknown field beside it is a misspelling of. */
function isMisspelt({ reason, field }: LocatedCause, { unknownFields }: LocatedVerdict): boolean {
  return reason === "FieldValueRequired" && unknownFields.some((unknown) => isOneSlipFrom(unknown.field, field));
}

function stray(object: Located, { field, path }: UnknownField, message: string): Diagnostic {
  return error("stray-field", `${message} ${JSON.stringify(field)}`, {
    ...object.locate(path, "key"),
    field,
    hint: "Correct its spelling or, if the case is about that field, name it under `rejected`.",
    about: [topicOfObject(object.value, path)],
  });
}

function unnamed({ unknownFields }: LocatedVerdict, { rejected }: Expectation): UnknownField[] {
  return unknownFields.filter(
    ({ field, path }) =>
      rejected === true || !rejected.some((one) => one.field === field || one.message.includes(String(path.at(-1)))),
  );
}

/** A server-side apply has a cause for each unknown field, where other requests list them apart. */
function withUndeclaredApart({ causes, unknownFields, object }: LocatedVerdict): LocatedVerdict {
  const undeclared = causes.filter(({ message }) => message.endsWith(UNDECLARED));
  return {
    causes: causes.filter((cause) => !undeclared.includes(cause)),
    unknownFields: [...unknownFields, ...undeclared.map(({ path }) => ({ field: formatJsonPath(path), path }))],
    object,
  };
}

/** The unknown fields that a case does not name, if its refusal rests on them or its edits wrote them. */
function strayFields(expectation: Expectation, { request, verdict: given }: Answer): Diagnostic[] {
  const verdict = expectation.rejected === true ? withUndeclaredApart(given) : given;
  const hasOtherCause =
    expectation.rejected === true &&
    verdict.causes.some((cause) => !isRulesNotCheckedNote(cause) && !isMisspelt(cause, verdict));
  return unnamed(verdict, expectation).flatMap((one) => {
    if (!hasOtherCause) return stray(request.manifest, one, "the refusal rests on the unknown field");
    const isEdited = request.edits.some(({ at }) => startsWith(at, one.path) || startsWith(one.path, at));
    return isEdited ? stray(request.manifest, one, "the case sets the unknown field") : [];
  });
}

export function strayOldFields(offline: OfflineCluster, expectation: Expectation): Diagnostic[] {
  const old = within(expectation.source, ["old"]);
  if (offline.lookup(old).outcome !== "judge") return [];
  return unnamed(offline.judge.judge(old.value), expectation).map((one) =>
    stray(old, one, "old has the unknown field"),
  );
}

/** Why no object can have a place. */
function pathFault(root: Structural, at: JsonPath): string | undefined {
  const holder = (depth: number): string => formatJsonPath(at.slice(0, depth)) || "the object";
  if (isResourceField(String(at[0]))) {
    const isText = at.length > 3 && (at[1] === "labels" || at[1] === "annotations");
    return isText ? `${holder(3)} is of type string; ${KEY_ADVICE}` : undefined;
  }
  let node = root;
  for (const [depth, step] of at.entries()) {
    if (node.type && node.type !== (typeof step === "number" ? "array" : "object"))
      return `${holder(depth)} is of type ${node.type}; ${KEY_ADVICE}`;
    const child = typeof step === "number" ? node.items : fieldSchema(node, step);
    if (!child && (node.preservesUnknown || node.allowsOtherKeys || node.embedded)) return undefined;
    if (!child)
      return `${holder(depth)} has no field "${step}"${didYouMean(String(step), [...node.properties.keys()])}`;
    node = child;
  }
  return undefined;
}

/** Whether a server-side apply was taken, and left a field that it was to remove. */
function isKept({ at, value, before }: Omit<Edited, "locate">, { request, version, verdict, causes }: Answer): boolean {
  const isRemoval = value === null && before !== undefined && typeof at.at(-1) === "string";
  if (!isRemoval || request.apply !== "server" || causes.length > 0) return false;
  // A later edit may have put it back, and an earlier one may have moved the items on the way.
  if (valueAt(request.manifest.value, at) !== undefined || at.some((step) => typeof step === "number")) return false;
  return jsonEquals(valueAt(verdict.object, at), before) && !jsonEquals(nodeAt(version.root, at).default, before);
}

/** Why an edit does not do what it says. Where a case lists its causes or what is stored, those show what it did. */
function editFault({ at, value, before }: Edited, expectation: Expectation, answer: Answer): string | undefined {
  const { version, request } = answer;
  const { subresource } = request;
  if (subresource === "scale")
    return formatJsonPath(at) === "spec.replicas" ? undefined : "a write to the scale sets spec.replicas alone";
  const isUnseen = value === null ? before === undefined : expectation.rejected === true;
  const fault = isUnseen && pathFault(version.root, at);
  if (fault) return fault;
  if (!expectation.stored && isKept({ at, value, before }, answer))
    return "the field stays, since an apply removes only what no other manager owns; `stored` can expect that";
  const isIgnored = version.hasStatus && at[0] !== "apiVersion" && (at[0] === "status") !== (subresource === "status");
  if (!isIgnored || expectation.stored || (value === null && request.old === undefined)) return undefined;
  if (!subresource) return "the server ignores a status that is not written with `subresource: status`";
  return "a write to the status ignores every other field";
}

/** Whether an edit removes a key or an item that is not there. Unlike a field, no schema vouches for its spelling. */
function removesNothing({ at, value, before }: Edited, root: Structural): boolean {
  return value === null && before === undefined && !nodeAt(root, at.slice(0, -1)).properties.has(String(at.at(-1)));
}

function nullsIn(value: Json, at: JsonPath = []): JsonPath[] {
  if (value === null) return [at];
  const entries = Array.isArray(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  return entries.flatMap(([step, part]) => nullsIn(part, [...at, step]));
}

/** A null under `stored` always holds at a place that no object can have. */
function idleAbsences({ stored }: Expectation, { request, version }: Answer): Diagnostic[] {
  return (stored ? nullsIn(stored.value) : []).flatMap((at) => {
    const fault = valueAt(request.old, at) === undefined && pathFault(version.root, at);
    const details = { field: formatJsonPath(at), about: [topicOfObject(request.manifest.value, at)] };
    return fault ? warning("wrong-reason", fault, { ...stored?.locate(at, "key"), ...details }) : [];
  });
}

/** Where any refusal of a change will do, a rule that breaks down passes for one that works. */
function breakdowns({ rejected }: Expectation, { request, causes, unmet }: Answer): Diagnostic[] {
  if (rejected !== true || request.edits.length === 0 || !causes[0]) return [];
  const isBreakdown = ({ rule, policy }: LocatedCause): boolean => {
    const outcomes = policy ? [policy] : unmet.filter((one) => one.rule === rule);
    return outcomes.length > 0 && outcomes.every(({ result }) => result === "errored");
  };
  if (!causes.every(isBreakdown)) return [];
  const details = {
    ...request.edits.at(-1)?.locate(),
    hint: "Guard what the expression reads or, if the error is meant, list it under `rejected`.",
    about: [topicOfObject(request.manifest.value, causes[0].path)],
  };
  return [warning("wrong-reason", `the refusal rests on an error in CEL: ${causes[0].message}`, details)];
}

export function doubtsAbout(expectation: Expectation & Pick<Fixture, "row">, answer: Answer): Diagnostic[] {
  const { manifest, edits } = answer.request;
  const idle = edits.flatMap((edit) => {
    const report = (as: typeof error, message: string): Diagnostic =>
      as("wrong-reason", message, {
        ...edit.locate(),
        field: formatJsonPath(edit.at),
        about: [topicOfObject(manifest.value, edit.at)],
      });
    const fault = editFault(edit, expectation, answer);
    if (fault) return report(error, fault);
    const isRow = expectation.row !== undefined && edit === edits.at(-1);
    return !isRow && removesNothing(edit, answer.version.root)
      ? report(warning, "there is nothing here to remove")
      : [];
  });
  if (hasErrors(idle)) return idle;
  return [...[strayFields, idleAbsences, breakdowns].flatMap((find) => find(expectation, answer)), ...idle];
}
