import { isObject, type Json, stringifyJson } from "../../common/json.ts";
import { valuesAt, withField } from "../../crd/documents.ts";
import type { VersionModel } from "../../crd/model.ts";
import { childSchema, type SchemaPath, schemaAt } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { schemaNodes } from "../../crd/walk.ts";
import { unseenChangesOf, valueOfType } from "../../synthesis/typed-values.ts";
import type { Claim } from "./claims.ts";
import { holding } from "./sketch.ts";

/** A write of one value of the claim's node. With no value, the client writes back what it has read. */
interface Step {
  version: string;
  value?: Json;
}

export type Plan = readonly Step[];

/** The derived cases have tried the claim's own version on them all, so there a few show that the rules run. */
const CASES_IN_OWN_VERSION = 3;
const CASES_IN_OTHER_VERSION = 48;

/** Some of a list, from its start to its end. */
export function spread<T>(all: readonly T[], count: number): T[] {
  if (all.length <= count) return [...all];
  return Array.from({ length: count }, (_, index) => all[Math.round((index * (all.length - 1)) / (count - 1))] as T);
}

/** A value with another in place of each that it has at a path. */
function replacedAt(value: Json, [step, ...rest]: SchemaPath, end: Json): Json {
  if (!step) return end;
  if (Array.isArray(value)) return value.map((item) => replacedAt(item, rest, end));
  if (!isObject(value)) return value;
  const names = step.kind === "property" ? [step.name] : Object.keys(value);
  return names.reduce((copy, name) => withField(copy, name, replacedAt(copy[name] ?? {}, rest, end)), value);
}

/** The first nodes of one schema that another lacks. A write through that one drops them. */
function lacking(own: Schema, other: Schema | undefined): { path: SchemaPath; schema: Schema }[] {
  return schemaNodes(own).filter(({ path }) => {
    const [parent, step] = [other && schemaAt(other, path.slice(0, -1)), path.at(-1)];
    return parent && step && !childSchema(parent, step);
  });
}

function updatePlans(claim: Claim, own: VersionModel, writer: VersionModel, count: number): Plan[] {
  const { cases, meaning } = claim;
  const read = meaning.reads[0] ?? [];
  const [here, there] = [own, writer].map(({ schema }) => schemaAt(schema, [...meaning.path, ...read]));
  const forms = [...new Map(cases.map(({ value }) => [stringifyJson(value), value])).values()];
  const isSet = (value: Json): boolean => valuesAt(value, read).length > 0;
  const full = forms.find(isSet) ?? null;
  const withInner = (path: SchemaPath, inner: Json): Json => replacedAt(full, read, holding(path, inner));
  const refused = cases
    .filter((write) => !meaning.holds(write))
    .map(({ old = null, value }): [Json, Json] => [old, value]);
  const unseen = unseenChangesOf(here ?? {}).map(({ path, values }) => values.map((one) => withInner(path, one)));
  const [ours, theirs] = [
    (value: Json): Step => ({ version: own.name, value }),
    (value: Json): Step => ({ version: writer.name, value }),
  ];
  const changes = [...spread(refused, count), ...spread(unseen, count)] as [Json, Json][];
  const [from, to] = refused.find((pair) => pair.every(isSet)) ?? [full, full];
  const blanks = spread(
    forms.filter((form) => !isSet(form)),
    count,
  );
  const plans = [
    ...changes.map(([old, value]) => [ours(old), theirs(value)]),
    ...blanks.map((blank) => [ours(from), theirs(blank), ours(to)]),
  ];
  if (writer === own) return plans;
  const lost = spread(lacking(here ?? {}, there), count).map(({ path, schema }) =>
    withInner(path, valueOfType(schema, 1)),
  );
  return [
    ...[full, ...lost].map((value) => [ours(value), { version: writer.name }]),
    ...plans,
    ...changes.map(([old, value]) => [theirs(old), ours(value)]),
  ];
}

/** A value with `end` in place of each that it has at a path. What is absent stays so. */
function overwritten(value: Json, [step, ...rest]: SchemaPath, end: Json): Json {
  if (!step) return end;
  if (Array.isArray(value)) return value.map((item) => overwritten(item, rest, end));
  if (!isObject(value)) return value;
  const names = Object.keys(value).filter((name) => step.kind !== "property" || name === step.name);
  return names.reduce((copy, name) => withField(copy, name, overwritten(copy[name] ?? null, rest, end)), value);
}

/** Values that hold a default which the writer lacks, and so may clash with it once it is filled in elsewhere. */
function withOthersDefaults({ meaning }: Claim, values: readonly Json[], writer: VersionModel): Json[] {
  return meaning.reads.flatMap((read) => {
    const defaultIn = (version: VersionModel | undefined): Json | undefined =>
      version && schemaAt(version.schema, [...meaning.path, ...read])?.default;
    const filled = defaultIn(writer) === undefined ? defaultIn(writer.crd.storage) : undefined;
    return filled === undefined ? [] : values.map((value) => overwritten(value, read, filled));
  });
}

/** The histories that might get around a claim of the version `own` by writes through `writer`, the shortest first. */
export function plansAgainst(claim: Claim, own: VersionModel, writer: VersionModel): Plan[] {
  const count = writer === own && own.isStorage ? CASES_IN_OWN_VERSION : CASES_IN_OTHER_VERSION;
  if (claim.meaning.isAboutUpdates) return updatePlans(claim, own, writer, count);
  const those = (verdict: boolean): Json[] =>
    spread(
      claim.cases.filter((write) => claim.meaning.holds(write) === verdict),
      count,
    ).map(({ value }) => value);
  const [bad, good] = [those(false), those(true)];
  const creates = [...bad, ...good, ...withOthersDefaults(claim, good, writer)].map((value) => [
    { version: writer.name, value },
  ]);
  if (writer === own) return creates;
  return [...creates, ...good.map((value) => [{ version: own.name, value }, { version: writer.name }])];
}
