import { resolveFieldPath } from "../../admission/rules/field-path.ts";
import { walkExpr } from "../../cel/ast.ts";
import { groupBy } from "../../common/group.ts";
import { jsonEquals } from "../../common/json.ts";
import type { NamedOptions, NamedRule, NamedRules } from "../../config/rules.ts";
import type { FoundRule } from "../../config/written-rules.ts";
import { unescapeProperty } from "../../crd/cel-names.ts";
import { formatPath, type SchemaPath, schemaAt } from "../../crd/path.ts";
import { ParsedRule } from "../../crd/rules.ts";
import { type Structural, structuralOf } from "../../crd/structural.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { Kubernetes } from "../../kube/versions.ts";
import { UnfitRuleError } from "./kind.ts";
import { placedRules, translate } from "./translate.ts";

/** What an entry of `rules` says of some rules, apart from which CRDs it is for. */
export interface Recognised {
  /** The first of the rules. */
  found: FoundRule;
  entry: { path: string } & Partial<NamedRules & NamedOptions & FoundRule["rule"]>;
}

/** The fields that a rule names and the values that it has, in the order of its text. */
interface Words {
  fields: string[];
  /** The same, by the last place of each, which is past its guards. */
  compared: string[];
  literals: string[];
  /** The way to the field that its refusals point at. */
  blamed: string[];
}

/** A named rule that may be behind some rules, and the fields that lead from their node to its `path`. */
type Guess = NamedRule & { below?: string[] };

/** No more rules than this are read as one entry; a longer run becomes several. */
const LONGEST_RUN = 32;
const ABSENT: NamedOptions[] = [{}, { absent: "equal" }, { absent: "distinct" }];
const TRIGGERS = / must be set when (.+) is set$/;

function wordsOf({ rule }: FoundRule, node: Structural): Words {
  const { expr } = new ParsedRule(rule);
  const [fields, literals]: [{ offset: number; name: string }[], string[]] = [[], []];
  if (expr) {
    walkExpr(expr, (node) => {
      if (node.kind === "literal") literals.push(String(node.value));
      if (node.kind !== "select" && node.kind !== "has") return;
      fields.push({ offset: node.offset, name: unescapeProperty(node.field) ?? node.field });
    });
  }
  const names = fields.sort((a, b) => a.offset - b.offset).map(({ name }) => name);
  return {
    fields: [...new Set(names)],
    compared: [...new Set(names.toReversed())].reverse(),
    literals,
    blamed: blamedFields(rule, node),
  };
}

/** The fields that a rule's `fieldPath` leads through. */
function blamedFields({ fieldPath }: ValidationRule, node: Structural): string[] {
  const found = resolveFieldPath(String(fieldPath ?? ""), node, true);
  return typeof found === "string" ? [] : found.pointer.path.map(String);
}

function guesses(run: readonly FoundRule[], words: readonly Words[]): Guess[] {
  const blamed = words.map((one) => one.blamed[0] ?? "");
  const others = words.map(({ fields }, index) => fields.filter((name) => name !== blamed[index]));
  // A trigger that is always set is named by the message alone.
  const triggers = run.map(
    ({ rule }, index) => TRIGGERS.exec(rule.message ?? "")?.[1]?.split(/, | or /) ?? others[index] ?? [],
  );
  const pairs = triggers.flatMap((names, index) => names.map((name) => ({ name, blamed: blamed[index] as string })));
  const needs = [...groupBy(pairs, ({ name }) => name)].map(([name, group]) => [name, group.map((one) => one.blamed)]);
  const members = words.flatMap(({ literals }, index) => literals.map((tag) => [tag, blamed[index]]));
  const operands = [...new Set([...blamed, ...others.flat()])];
  const ofSeveral: Guess[] = [
    { name: "requires", written: Object.fromEntries(needs) },
    { name: "union", written: { discriminator: others[0]?.[0] ?? "", members: Object.fromEntries(members) } },
    ...[{}, { strict: true }].map((options) => ({ name: "ordered" as const, written: operands, options })),
  ];
  if (run.length > 1) return ofSeveral;
  const { fields, compared, blamed: below } = words[0] as Words;
  const counts = fields.length > 1 ? (["exactlyOneOf", "atMostOneOf", "atLeastOneOf"] as const) : [];
  return [
    ...ofSeveral,
    ...counts.map((name) => ({ name, written: fields })),
    ...(fields.length > 0 ? ABSENT : []).map((options) => ({ name: "uniqueBy" as const, written: compared, options })),
    { name: "neverDecreases", written: true, below },
    ...([true, "onceSet"] as const).map((written) => ({ name: "immutable" as const, written, below })),
  ];
}

/** The entry for a guess, if it gives these very rules. */
function confirmed(run: readonly FoundRule[], { below = [], ...named }: Guess): Recognised["entry"] | undefined {
  const first = run[0] as FoundRule;
  const path: SchemaPath = [...first.path, ...below.map((name) => ({ kind: "property" as const, name }))];
  const schema = schemaAt(first.version.schema, path);
  if (!schema) return undefined;
  let isDoubtful = false;
  try {
    const warn = (): void => {
      isDoubtful = true;
    };
    const placed = placedRules(translate(named, { ...first, path, schema }, { kubernetes: new Kubernetes(), warn }));
    if (isDoubtful || placed.some((one) => one.path.length !== first.path.length)) return undefined;
    const [made, given] = [placed.map(({ rule }) => rule), run.map(({ rule }) => rule)];
    const { message } = first.rule;
    const fits = (more: object): boolean =>
      jsonEquals(
        made.map((rule) => ({ ...rule, ...more })),
        given,
      );
    const options = [{}, ...(message ? [{ message }] : [])].find(fits);
    return options && { path: formatPath(path), [named.name]: named.written, ...named.options, ...options };
  } catch (thrown) {
    if (thrown instanceof UnfitRuleError) return undefined;
    throw thrown;
  }
}

/** The longest run at the start of some rules of one node that one named rule gives. */
function leadingRun(
  rules: readonly FoundRule[],
  node: Structural,
): { entry: Recognised["entry"]; length: number } | undefined {
  // At the root, a clause is a rule for creates and one for updates.
  const stride = rules[0]?.rule.optionalOldSelf ? 2 : 1;
  const clauses = rules.filter((_, index) => index % stride === 0);
  const unpointed = clauses.findIndex(({ rule }) => !rule.fieldPath);
  const words = clauses.slice(0, unpointed < 0 ? clauses.length : unpointed || 1).map((found) => wordsOf(found, node));
  for (let count = words.length; count > 0; count--) {
    const run = rules.slice(0, count * stride);
    for (const guess of guesses(clauses.slice(0, count), words.slice(0, count))) {
      const entry = confirmed(run, guess);
      if (entry) return { entry, length: run.length };
    }
  }
  return undefined;
}

/** Entries that give these rules, in their order: a named rule where that writes the same text, or else the CEL. */
export function recogniseRules(found: readonly FoundRule[]): Recognised[] {
  return [...groupBy(found, ({ schema }) => schema)].flatMap(([schema, rules]) => {
    const node = structuralOf(schema);
    const entries: Recognised[] = [];
    for (let start = 0; start < rules.length; ) {
      const first = rules[start] as FoundRule;
      const run = leadingRun(rules.slice(start, start + LONGEST_RUN), node);
      entries.push({ found: first, entry: run?.entry ?? { path: formatPath(first.path), ...first.rule } });
      start += run?.length ?? 1;
    }
    return entries;
  });
}
