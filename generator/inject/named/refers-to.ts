import type { Json } from "../../common/json.ts";
import { valuesAt } from "../../crd/documents.ts";
import { childSchema, formatPath, parseSchemaPath, type SchemaPath, schemaAt } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { isTypedFormat } from "../../crd/walk.ts";
import { valueOfType } from "../../synthesis/typed-values.ts";
import { merged, objectOf } from "./cases.ts";
import { asStored, checkCreatable, describeType, namesOf } from "./fields.ts";
import { type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { brokenOff, nested, nullTests, selection, type Way, wayThrough, whenSet, whenUnset } from "./ways.ts";

/** A path, cut at each list or map. */
interface Route {
  way: Way;
  /** The node at the end of `way`. */
  schema: Schema;
  /** The rest, from an item or a value of that node. */
  each?: { kind: "items" | "values"; isNullable: boolean; route: Route };
}

function routeOf(from: Subject, path: SchemaPath): Route {
  const cut = path.findIndex((step) => step.kind !== "property");
  const names = path.slice(0, cut < 0 ? undefined : cut).flatMap((step) => (step.kind === "property" ? step.name : []));
  const way = wayThrough(from, names, []);
  const schema = way.at(-1)?.schema ?? from.schema;
  const step = path[cut];
  if (!step || step.kind === "property") return { way, schema };
  const above = [...from.path, ...path.slice(0, cut)];
  const element = childSchema(schema, step);
  if (!element) {
    const wanted = step.kind === "items" ? "list" : "map";
    throw new UnfitRuleError([], `${formatPath(above)} is ${describeType(schema)}, not a ${wanted}`);
  }
  const route = routeOf({ ...from, path: [...above, step], schema: element }, path.slice(cut + 1));
  return { way, schema, each: { kind: step.kind, isNullable: element.nullable === true, route } };
}

function endOf({ schema, each }: Route): Schema {
  return each ? endOf(each.route) : schema;
}

/** Variables are named for their side and depth, so that none hides another. */
function loopOver(range: string, kind: "items" | "values", variable: string): string {
  return kind === "items" ? variable : `${range}[${variable}]`;
}

/** CEL that is true if the test is for each value on a route. */
function forEach(from: string, { way, each }: Route, test: (value: string) => string, variable = "r"): string {
  const value = selection(from, way);
  if (!each) return [...whenUnset(from, way), test(value)].join(" || ");
  const element = loopOver(value, each.kind, variable);
  const body = [
    ...(each.isNullable ? [nullTests(element)[1]] : []),
    forEach(element, each.route, test, `${variable}r`),
  ];
  return [...whenUnset(from, way), `${value}.all(${variable}, ${body.join(" || ")})`].join(" || ");
}

/** CEL that is true if a value is on a route. */
function isOn(from: string, { way, each }: Route, wanted: string, variable = "t"): string {
  const value = selection(from, way);
  const guarded = (test: string): string => [...whenSet(from, way), test].join(" && ");
  if (!each) return guarded(`${value} == ${wanted}`);
  const { kind, isNullable, route } = each;
  // This is priced by the number of items alone, and not by their length too.
  if (kind === "items" && !isNullable && !route.each && route.way.length === 0) return guarded(`${wanted} in ${value}`);
  const element = loopOver(value, kind, variable);
  const body = [...(isNullable ? [nullTests(element)[0]] : []), isOn(element, route, wanted, `${variable}t`)];
  return guarded(`${value}.exists(${variable}, ${body.join(" && ")})`);
}

/** Values with the first end, the second, both, or neither on a route. Both are tried side by side at each level. */
function formsOf({ way, each }: Route, ends: readonly Json[], side: string): Json[] {
  const broken = brokenOff(way.map(asStored));
  if (!each) return [...ends.map((end) => nested(way, end)), ...broken];
  const inner = [...formsOf(each.route, ends, side), ...(each.isNullable ? [null] : [])];
  const [first = null] = inner;
  const groups = [...inner.map((one) => [one]), ...inner.slice(1).map((one) => [one, first]), []];
  const collect = (group: Json[]): Json =>
    each.kind === "items" ? group : objectOf(group.map((one, index) => [`${side}${index}`, one]));
  return [...groups.map((group) => nested(way, collect(group))), ...broken];
}

function checkEnds(source: Schema, target: Schema, written: string): void {
  const isPlain = ({ type, format }: Schema): boolean =>
    type === "integer" || (type === "string" && !isTypedFormat(format));
  const describe = (schema: Schema): string =>
    `${describeType(schema)}${schema.format ? ` of format ${schema.format}` : ""}`;
  if (!isPlain(source)) throw new UnfitRuleError([], `this rule is for a string, but that is ${describe(source)}`);
  if (isPlain(target) && source.type === target.type) return;
  const hint = target.type === "array" ? `For its items, write ${written}[].` : undefined;
  throw new UnfitRuleError([], `that is ${describeType(source)}, but ${written} is ${describe(target)}`, hint);
}

/** The rule goes on the deepest node that has all of both paths under it, outside any list or map. */
export function refersTo(written: string, subject: Subject): Translation {
  const [source, target] = [subject.path, parseSchemaPath(written)];
  const shared = source.findIndex((step, index) => {
    const other = target[index];
    return step.kind !== "property" || other?.kind !== "property" || step.name !== other.name;
  });
  if (shared < 0 || formatPath(source) === formatPath(target))
    throw new UnfitRuleError([], `${formatPath(source)} cannot refer to itself`);
  const path = source.slice(0, shared);
  const top = { ...subject, path, schema: schemaAt(subject.root, path) as Schema };
  const reads = [source.slice(shared), target.slice(shared)] as const;
  const [from, to] = [routeOf(top, reads[0]), routeOf(top, reads[1])];
  checkEnds(subject.schema, endOf(to), written);
  checkCreatable(top, to.way[0], [], ` with ${formatPath(source)}`);
  const ends = [1, 2].map((rank) => valueOfType(subject.schema, rank));
  const clause = {
    template: "guarded",
    values: { excuses: [], tests: [forEach("self", from, (value) => isOn("self", to, value))] },
    message: `${formatPath(source)} must be one of ${formatPath(target)}`,
    field: namesOf(from.way),
  };
  return {
    path,
    clauses: [clause],
    reads,
    cases: () =>
      formsOf(from, ends, "r").flatMap((one) => formsOf(to, ends, "t").map((other) => ({ value: merged(one, other) }))),
    holds({ value }) {
      const known = valuesAt(value, reads[1]);
      return valuesAt(value, reads[0]).every((one) => known.includes(one));
    },
  };
}
