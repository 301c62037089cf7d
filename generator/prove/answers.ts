import { isRulesNotCheckedNote } from "../admission/causes.ts";
import { refusalCauses } from "../admission/diagnostics.ts";
import type { Cause, LocatedVerdict } from "../admission/types.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { compareText, stringAt, valueAt } from "../common/json.ts";
import type { Create } from "./creates.ts";

/** An API server's response, with its body parsed if it is JSON. */
export interface Answer {
  status: number;
  body: unknown;
}

export type Comparison =
  | { outcome: "agrees" }
  | { outcome: "disagrees"; diagnostic: Diagnostic }
  /** The answer says nothing of what the CRD makes of the object. */
  | { outcome: "not-checked"; reason: string };

const UNDECODABLE = /strict decoding error|cannot be handled as|error decoding|cannot unmarshal/;
const DENIED_BY_ANOTHER = /^admission webhook |is forbidden: ValidatingAdmissionPolicy /;
const NO_FIELD = "<nil>";

export function describeAnswer({ status, body }: Answer): string {
  return stringAt(body, ["message"]) ?? `HTTP status ${status}`;
}

function causesIn({ body }: Answer): Cause[] {
  const causes = valueAt(body, ["details", "causes"]);
  return (Array.isArray(causes) ? causes : []).map((cause) => ({
    field: stringAt(cause, ["field"]) ?? NO_FIELD,
    reason: stringAt(cause, ["reason"]) ?? "",
    message: stringAt(cause, ["message"]) ?? "",
  }));
}

/** Messages are left out, since their wording differs between versions of Kubernetes. */
function outline(causes: readonly Cause[]): string {
  const isNote = (cause: Cause): boolean =>
    isRulesNotCheckedNote(cause) || /rules were not checked/.test(cause.message);
  const fields = causes.filter((cause) => !isNote(cause)).map(({ field }) => field);
  return [...new Set(fields)].sort(compareText).join(", ");
}

function noVerdict(answer: Answer): string | undefined {
  const message = describeAnswer(answer);
  if (DENIED_BY_ANOTHER.test(message)) return "denied by a webhook or policy";
  const { status, body } = answer;
  if (status === 200 || status === 201 || status === 422 || (status === 400 && UNDECODABLE.test(message)))
    return undefined;
  return stringAt(body, ["reason"]) || `HTTP status ${status}`;
}

/** Compares a cluster's answer to a dry-run create, under strict field validation, with our verdict, which has the rules of `ownPolicy` in it. */
export function compareAnswer(
  { manifest, title }: Create,
  verdict: LocatedVerdict,
  answer: Answer,
  ownPolicy?: string,
): Comparison {
  const isOwnDenial = describeAnswer(answer).includes(`is forbidden: ValidatingAdmissionPolicy '${ownPolicy}' `);
  const reason = isOwnDenial ? undefined : noVerdict(answer);
  if (reason) return { outcome: "not-checked", reason };
  const [cause] = refusalCauses(verdict);
  const disagree = (report: typeof error, message: string): Comparison => ({
    outcome: "disagrees",
    diagnostic: report("cluster-disagrees", message, { ...manifest.locate(cause?.path), field: cause?.field }),
  });
  if (answer.status < 300) {
    if (!cause) return { outcome: "agrees" };
    return disagree(error, `the cluster accepts ${title}, which crdsmith refuses: ${cause.message}`);
  }
  if (!cause) return disagree(error, `the cluster refuses ${title}, which crdsmith accepts: ${describeAnswer(answer)}`);
  // A policy names only its first refusal, and no field.
  if (isOwnDenial) return { outcome: "agrees" };
  // What it cannot decode, the server refuses before it looks for any other cause.
  const isUndecodable = verdict.unknownFields.length > 0 || cause.reason === "BadRequest";
  const theirs = answer.status === 400 ? "the request as a whole" : outline(causesIn(answer));
  const ours = isUndecodable ? "the request as a whole" : outline(verdict.causes);
  if (theirs === ours) return { outcome: "agrees" };
  return disagree(warning, `both refuse ${title}, but the cluster blames ${theirs}, and crdsmith ${ours}`);
}
