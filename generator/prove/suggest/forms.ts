import { refusalCauses } from "../../admission/diagnostics.ts";
import type { LocatedCause } from "../../admission/types.ts";
import { hasErrors } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import {
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  jsonEquals,
  stringifyJson,
  valueAt,
} from "../../common/json.ts";
import { type Located, within } from "../../common/located.ts";
import type { WrittenCase } from "../../config/fixture-shape.ts";
import { withField } from "../../crd/documents.ts";
import { startsWith } from "../../crd/path.ts";
import { answerTo } from "../cases/answer.ts";
import { formatEditPath, withEdit } from "../cases/edits.ts";
import type { Fixture } from "../cases/fixture.ts";
import type { OfflineCluster } from "../cases/offline.ts";
import { fixturesOfCase } from "../cases/read.ts";
import { runFixture } from "../cases/run.ts";
import { checkName } from "../checks.ts";
import { describePlace } from "../wording.ts";
import type { Suggestion } from "./search.ts";

/** A case as it will be written, and as it will be read again. */
interface Case {
  written: WrittenCase;
  fixtures: Fixture[];
  suggestions: readonly Suggestion[];
}

/** It differs between versions of Kubernetes. */
const BEFORE_RULE_WORDS =
  /^(?:Forbidden|Required value|Invalid value(?:: (?:"(?:[^"\\]|\\.)*"|[-+.\de]+|true|false))?): /;

const unplaced = (value: unknown): Located => ({ value: value as Json, locate: () => ({}) });

function expectedCause({ field, message, rule }: LocatedCause): { field: string; message: string } {
  const words = rule ? message.replace(BEFORE_RULE_WORDS, "") : message.replace(/^.* in body /s, "");
  return { field: field === "<nil>" || field === "" ? "." : field, message: words };
}

/** The edits from one value to another. A new object with one field is written as a longer path. */
function editsBetween(from: Json | undefined, to: Json | undefined, at: JsonPath): [JsonPath, Json][] {
  if (jsonEquals(from, to)) return [];
  if (!isObject(to) || !(isObject(from) || (from === undefined && Object.keys(to).length === 1)))
    return [[at, to ?? null]];
  const keys = new Set([...Object.keys(to), ...Object.keys(from ?? {})]);
  return [...keys].flatMap((key) => editsBetween(getOwn(from, key), getOwn(to, key), [...at, key]));
}

/** An empty object or list on the way to `focus` needs no edit, since a table's values make it. */
function setOf(from: JsonObject, to: Json | undefined, focus?: JsonPath): Pick<WrittenCase, "set"> {
  const edits = editsBetween(from, to, []).filter(([at, value]) => {
    if (!focus || !startsWith(focus, at)) return true;
    const isEmpty = typeof value === "object" && Object.keys(value ?? {}).length === 0;
    return value === null ? at.length < focus.length : !isEmpty || valueAt(from, at) !== undefined;
  });
  return edits.length > 0 ? { set: Object.fromEntries(edits.map(([at, value]) => [formatEditPath(at), value])) } : {};
}

/** What a case must expect: the CRD's causes, or else a policy's, or else what the further checks of `validate` find. */
function outcomeOf(
  offline: OfflineCluster,
  { check, request, causes }: Suggestion,
): Pick<WrittenCase, "rejected" | "warnings"> {
  if (causes.length > 0) return { rejected: causes.map(expectedCause) };
  const { object, old, subresource } = request;
  const sent = { manifest: unplaced(object), edits: [], old, subresource, apply: undefined };
  const first = answerTo(sent, check.version, { offline });
  const denials = refusalCauses(first.verdict);
  if (denials.length > 0) return { rejected: denials.map(expectedCause) };
  if (first.causes.length + first.warnings.length === 0) return {};
  const { warnings } = answerTo(sent, check.version, { offline, warnings: first.causes.map(({ reason }) => reason) });
  return { warnings: [...new Set(warnings.map(({ code }) => code))] };
}

/** The ways to write one suggestion, the shortest first. The last says exactly what was sent. */
function formsOf(offline: OfflineCluster, suggestion: Suggestion): WrittenCase[] {
  const { check, passes, request, base } = suggestion;
  const { object, old, subresource } = request;
  const name = `${describePlace(check)} ${passes ? "passes" : "fails"} ${checkName(check)}`;
  const outcome = outcomeOf(offline, suggestion);
  const update = { ...(old && { old }), ...(subresource && { subresource }) };
  const plain = [
    { name, object: base, ...setOf(base, object), ...update, ...outcome },
    { name, object, ...update, ...outcome },
  ];
  if (!old) return plain;
  const created = check.version.hasStatus ? withField(old, "status", undefined) : old;
  const steps = [
    ...(jsonEquals(created, old) ? [] : [{ subresource: "status" as const, ...setOf(created, old) }]),
    { ...(subresource && { subresource }), ...setOf(old, object), ...outcome },
  ];
  return [{ name, object: base, ...setOf(base, created), steps }, ...plain];
}

/** What the rows of one table have in common. None for a suggestion that no row would show as well. */
function tableKey(offline: OfflineCluster, { check, request, focus, causes, base }: Suggestion): string | undefined {
  const { object, old } = request;
  if (old || focus.length < 2 || causes.length > 1 || check.rule?.messageExpression) return undefined;
  // A row names no cause, so it would pass without the rule if Karpenter refuses the value too.
  if (hasErrors(offline.findings({ ...unplaced(object), version: check.version, request: {} }, undefined)))
    return undefined;
  const around = setOf(base, withEdit(object, focus, undefined), focus);
  return stringifyJson([check.version.apiVersion, check.version.crd.kind, check.rule, focus, around]);
}

function tableOf(rows: readonly [Suggestion, ...Suggestion[]]): WrittenCase {
  const [{ check, request, focus, base }] = rows;
  const valuesOf = (key: string, isRefused: boolean): JsonObject => {
    const values = rows
      .filter(({ causes }) => causes.length > 0 === isRefused)
      .map((row) => valueAt(row.request.object, focus) ?? null);
    return values.length > 0 ? { [key]: [...new Map(values.map((one) => [stringifyJson(one), one])).values()] } : {};
  };
  const about = check.rule ? checkName(check) : [...new Set(rows.map((row) => row.check.keyword?.name))].join(", ");
  return {
    name: `${describePlace(check)}${check.keyword?.name === "required" ? `.${focus.at(-1)}` : ""} and ${about}`,
    object: base,
    ...setOf(base, withEdit(request.object, focus, undefined), focus),
    vary: { path: formatEditPath(focus), ...valuesOf("accepted", false), ...valuesOf("rejected", true) },
  };
}

/** The case, if it passes without a word and sends the objects that were found. */
function tried(offline: OfflineCluster, written: WrittenCase, suggestions: readonly Suggestion[]): Case | undefined {
  const source = unplaced(written);
  const fixtures = fixturesOfCase(written, source, [within(source, ["object"])]);
  const sent = fixtures.flatMap(({ requests }) => requests.map(({ manifest }) => manifest.value));
  if (!written.steps && !suggestions.every(({ request }) => sent.some((one) => jsonEquals(one, request.object))))
    return undefined;
  return fixtures.every((fixture) => runFixture(offline, fixture).explain().length === 0)
    ? { written, fixtures, suggestions }
    : undefined;
}

/** The shortest cases that show the same: a table for the values of one field, and steps for an update. */
export function shortCases(offline: OfflineCluster, suggestions: readonly Suggestion[]): Case[] {
  const alone = (suggestion: Suggestion): Case[] => {
    for (const form of formsOf(offline, suggestion)) {
      const found = tried(offline, form, [suggestion]);
      if (found) return [found];
    }
    return [];
  };
  const tables = groupBy(suggestions, (one): unknown => tableKey(offline, one) ?? one);
  return [...tables.values()].flatMap(
    (rows) => (rows.length > 1 && tried(offline, tableOf(rows as [Suggestion]), rows)) || rows.flatMap(alone),
  );
}
