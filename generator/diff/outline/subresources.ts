import { type ScaleField, scaleFieldsOf } from "../../admission/object/scale.ts";
import { canHold, sourcesOf } from "../../analysis/holding.ts";
import { jsonEquals } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import { type SchemaPath, startsWith } from "../../crd/path.ts";
import { ParsedRule } from "../../crd/rules.ts";
import { structuralAt } from "../../crd/walk.ts";
import { compatible, describe, suspected } from "../effects.ts";
import type { NodePair } from "../site.ts";
import type { Evidence, History, PartChange } from "../types.ts";
import { searchAround } from "../witness/histories.ts";
import type { Blame } from "../witness/trial.ts";

const STATUS: SchemaPath = [{ kind: "property", name: "status" }];

function status({ versions: { old, next }, trial }: NodePair): PartChange[] {
  if (old.hasStatus === next.hasStatus) return [];
  const at = ["subresources", "status"];
  const sample = trial.builder.withSample(STATUS) ?? trial.builder.withUndeclared(STATUS, {});
  if (old.hasStatus) {
    const object = canHold(old.root, STATUS) ? sample?.object : trial.builder.withSample([])?.object;
    const history: History | undefined = object && [
      { verb: "create", object: withField(object, "status", undefined) },
      "upgrade",
      { verb: "replace", object, subresource: "status" },
    ];
    const message = "the status subresource was removed: writes to it fail, and status is checked with the rest";
    return [suspected(history && trial.search([history], () => true), message, ...at)];
  }
  const message = "the status subresource was added, so status is now dropped from other writes";
  // The rules at the root may count on the default of a status that is new too, and a create drops that.
  const isCountedOn = next.root.properties.get("status")?.default !== undefined && next.root.rules.length > 0;
  if (!canHold(old.root, STATUS) && !isCountedOn) return [compatible(message, ...at)];
  const evidence = trial.judge(sample, ({ path }) => path.length === 0 || path[0] === "status");
  return [suspected(evidence ?? searchAround(trial, STATUS), message, ...at)];
}

const pathOf = ({ names }: ScaleField): SchemaPath => names.map((name) => ({ kind: "property", name }));

/** Whether every old object has nothing at a place that the scale reads, or a value that it can read. */
function suitsScale({ versions, premises }: NodePair, field: ScaleField): boolean {
  const path = pathOf(field);
  const sources = sourcesOf(versions.old);
  const mayBeOther = (at: SchemaPath): boolean =>
    sources.some(({ root }) => canHold(root, at) && structuralAt(root, at)?.type !== "object");
  if (path.slice(1).some((_, end) => mayBeOther(path.slice(0, end + 1)))) return false;
  if (!premises.old.isDescribed(path)) return true;
  const { type, nullable } = premises.old.nodeAt(path);
  if (nullable || type !== (field.type === "string" ? "string" : "integer")) return false;
  const isCount = new ParsedRule({ rule: "self >= 0 && self <= 2147483647" });
  return type === "string" || premises.old.proves(path, isCount, { isRatcheted: false });
}

function misfit({ trial }: NodePair, field: ScaleField): Evidence | undefined {
  const blame: Blame = ({ kind, path }) => kind === "cause" && startsWith(field.names, path);
  let evidence: Evidence | undefined;
  for (const value of [-1, 2 ** 31, null, 0.5, "a", 1, {}])
    evidence ??= trial.judge(trial.builder.withUndeclared(pathOf(field), value), blame);
  return evidence;
}

function scale(root: NodePair): PartChange[] {
  const { versions, trial } = root;
  const [before = [], after = []] = [versions.old, versions.next].map((version) => scaleFieldsOf(version.scale));
  if (jsonEquals(before, after)) return [];
  const [message, at] = [
    describe("the scale subresource", versions.old.scale, versions.next.scale),
    ["subresources", "scale"],
  ];
  const moved = before.filter((field, index) => !jsonEquals(field, after[index]));
  const unfit = after.filter((field, index) => !jsonEquals(field, before[index]) && !suitsScale(root, field));
  if (moved.length + unfit.length === 0) return [compatible(message, ...at)];
  let evidence: Evidence | undefined;
  for (const field of moved) {
    const { object } = trial.builder.withSample(pathOf(field)) ?? trial.builder.withSample([]) ?? {};
    const history: History = object
      ? [...trial.client.write("create", object), "upgrade", ...trial.client.scale(object)]
      : [];
    evidence ??= trial.search([history], () => true);
  }
  for (const field of unfit) evidence ??= misfit(root, field);
  return [suspected(evidence, message, ...at)];
}

export function subresourceChanges(root: NodePair): PartChange[] {
  return [...status(root), ...scale(root)];
}
