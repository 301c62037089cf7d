import { type Json, stringifyJson } from "../../common/json.ts";
import { childSchema, PathSyntaxError, parseSchemaPath } from "../../crd/path.ts";
import { merged } from "./cases.ts";
import { asStored, namesOf, pathOf, refuseRepeats, valueIn } from "./fields.ts";
import { type Clause, type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { commonScale, comparison, measure, type Operand, readingOf, type Scale, samplesOf, TIME } from "./scales.ts";
import { brokenOff, nested, selection, sureSteps, type Way, wayThrough, whenUnset } from "./ways.ts";

interface Term extends Operand {
  way: Way;
}

/** A field of that very name comes before a path. */
function namesIn(name: string, { schema }: Subject, index: number): string[] {
  if (childSchema(schema, { kind: "property", name })) return [name];
  try {
    return parseSchemaPath(name).map((step) => {
      if (step.kind === "property") return step.name;
      throw new UnfitRuleError([index], `${name} stands for many values`, "Point the entry's path at the item.");
    });
  } catch (thrown) {
    if (thrown instanceof PathSyntaxError) return [name];
    throw thrown;
  }
}

function termsOf(names: readonly string[], subject: Subject): Term[] {
  const terms = names.map((name, index) => {
    const way = wayThrough(subject, namesIn(name, subject, index), [index]);
    return { name, way, schema: way.at(-1)?.schema ?? subject.schema, at: [index] };
  });
  refuseRepeats(terms.map(({ way }) => namesOf(way).join(".")));
  return terms;
}

function checkDefaults(terms: readonly Term[], scale: Scale, strict: boolean): void {
  let before: { name: string; size: number } | undefined;
  for (const { name, way, schema, at } of terms) {
    const given = schema.default ?? null;
    if (given === null || way.at(-1)?.isKey) continue;
    const described = `the default of ${name}, ${stringifyJson(given)},`;
    const size = measure(given, schema, scale);
    if (Number.isNaN(size)) throw new UnfitRuleError(at, `${described} is no ${scale.noun}`);
    // Under an object that may be absent, a default need not come into play.
    if (sureSteps(way) < way.length - 1) continue;
    if (before && (before.size > size || (strict && before.size === size))) {
      const relation = `${strict ? "not above" : "below"} that of ${before.name}`;
      throw new UnfitRuleError(at, `${described} is ${relation}, so the defaults fail the rule`);
    }
    before = { name, size };
  }
}

function clauseOf(low: Term, high: Term, scale: Scale, strict: boolean): Clause {
  const read = ({ way, schema }: Term): ReturnType<typeof readingOf> =>
    readingOf(selection("self", way), schema, scale);
  const [less, more] = scale === TIME ? ["earlier", "later"] : ["less", "greater"];
  return {
    template: "guarded",
    values: {
      excuses: [...new Set([low, high].flatMap(({ way }) => whenUnset("self", way)))],
      tests: [...read(low).guards, ...read(high).guards, comparison(read(low), read(high), scale, strict)],
    },
    message: `${low.name} must ${strict ? `be ${less}` : `not be ${more}`} than ${high.name}`,
    field: namesOf(low.way),
  };
}

/** One rule for each two values, unless one between them is always set and so links them. */
export function ordered(names: string[], subject: Subject): Translation {
  const strict = subject.options.strict === true;
  const terms = termsOf(names, subject);
  const scale = commonScale(subject, terms);
  checkDefaults(terms, scale, strict);
  const pairs = terms.flatMap((low, index) => {
    const later = terms.slice(index + 1);
    const link = later.findIndex(({ way }) => sureSteps(way) === way.length);
    return (link < 0 ? later : later.slice(0, link + 1)).map((high) => ({ low, high }));
  });
  const formsOf = ({ way, schema }: Term): Json[] => [
    ...samplesOf(schema, scale).map((sample) => nested(way, sample)),
    ...brokenOff(way.map(asStored)),
  ];
  return {
    path: subject.path,
    clauses: pairs.map(({ low, high }) => clauseOf(low, high, scale, strict)),
    reads: terms.map(({ way }) => pathOf(way)),
    cases: () =>
      pairs.flatMap(({ low, high }) =>
        formsOf(low).flatMap((one) => formsOf(high).map((other) => ({ value: merged(one, other) }))),
      ),
    holds({ value }) {
      const sizes = terms.flatMap(({ way, schema }) => {
        const given = valueIn(value, ...way);
        return given === undefined ? [] : measure(given, schema, scale);
      });
      return sizes.slice(1).every((size, index) => size > Number(sizes[index]) || (!strict && size === sizes[index]));
    },
  };
}
