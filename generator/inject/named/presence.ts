import type { Json } from "../../common/json.ts";
import { formatPath } from "../../crd/path.ts";
import { checkCreatable, namesOf, pathOf, valueIn } from "./fields.ts";
import { type Clause, type Subject, type Translation, UnfitRuleError } from "./kind.ts";
import { brokenOff, descentTo, nested, sureSteps, whenSet } from "./ways.ts";

/** What a rule asks of its node, if that is there. */
interface Content {
  clauses: Clause[];
  reads: Translation["reads"];
  values: Json[];
  holds(value: Json): boolean;
  /** Ends the message for a node that is absent. */
  wanted: string;
}

/**
 * A rule that also wants its node to be there. The server runs no rule on an absent node, so that part goes on the
 * objects above. It has clauses of its own, so that each part is ratcheted while its own node is unchanged.
 */
export function present(subject: Subject, { clauses, reads, values, holds, wanted }: Content): Translation {
  const { start, fields } = descentTo(subject);
  checkCreatable({ ...subject, path: start }, fields[0], []);
  if (fields.length === 0 && subject.schema.nullable) {
    throw new UnfitRuleError([], `the server runs no rule on a null, which ${formatPath(start)} may be`);
  }
  const message = `${fields.at(-1)?.name} must be set, with ${wanted}`;
  const above: Clause[] = [];
  for (let depth = sureSteps(fields); depth < fields.length; depth += sureSteps(fields.slice(depth))) {
    // The root changes with every update, so it answers for its own field alone.
    const way = fields.slice(depth, start.length + depth === 0 ? 1 : undefined);
    above.push({
      anchor: [...start, ...pathOf(fields.slice(0, depth))],
      template: "guarded",
      values: { excuses: [], tests: whenSet("self", way) },
      message,
      field: namesOf(way),
      reason: "FieldValueRequired",
    });
    depth += way.length;
  }
  return {
    path: start,
    clauses: [...above, ...clauses.map((clause) => ({ ...clause, anchor: subject.path }))],
    reads: reads.map((read) => [...pathOf(fields), ...read]),
    cases: () => [...values.map((value) => nested(fields, value)), ...brokenOff(fields)].map((value) => ({ value })),
    holds({ value }) {
      const node = valueIn(value, ...fields);
      return node !== undefined && holds(node);
    },
  };
}
