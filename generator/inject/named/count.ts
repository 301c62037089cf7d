import { budgetAt } from "./budget.ts";
import { combinations, neighbours } from "./cases.ts";
import { checkExclusive, type Field, fieldsOf, isSet, listed, pathsOf, whyAlwaysSet } from "./fields.ts";
import type { Subject, Translation } from "./kind.ts";

const WORDS = { exactly: "exactly one of", atMost: "at most one of", atLeast: "at least one of" };

/**
 * A sum reads best, and costs two for each field. Where that is over budget, a branch for each field but the last two
 * costs one for each. None for a sum.
 */
function branchesOf(fields: readonly Field[], subject: Subject): { steps: object[] } | undefined {
  const fitsBranchesOnly = (budget: number): boolean => 2 * fields.length > budget && fields.length + 1 <= budget;
  if (fields.length > 2 && !fitsBranchesOnly(budgetAt(subject))) return undefined;
  return { steps: fields.slice(0, -2).map((field, index) => ({ field, later: fields.slice(index + 1) })) };
}

/** `exactlyOneOf`, `atMostOneOf` and `atLeastOneOf`. */
export function oneOf(bound: keyof typeof WORDS): (names: string[], subject: Subject) => Translation {
  const [needsOne, allowsMore] = [bound !== "atMost", bound === "atLeast"];
  return (names, subject) => {
    const fields = fieldsOf(subject, names);
    const given = fields.find((field) => field.isAlwaysSet);
    if (!allowsMore) checkExclusive(subject, fields, (field) => [fields.indexOf(field)]);
    else if (given) subject.warn(`${whyAlwaysSet(given)}, so this always holds, and no rule is added`);
    const clause = {
      template: allowsMore ? "any-of" : "one-of",
      values: {
        fields: fields.filter((field) => field !== given),
        none: given !== undefined,
        branches: branchesOf(fields, subject),
        last: fields.slice(-2),
        needsOne,
      },
      message: `${WORDS[bound]} ${listed(names, "and")} ${needsOne ? "must" : "may"} be set`,
    };
    return {
      path: subject.path,
      clauses: allowsMore && given ? [] : [clause],
      reads: pathsOf(fields),
      cases: () => neighbours(fields, 3).flatMap((some) => combinations(fields, some).map((value) => ({ value }))),
      holds({ value }) {
        const count = fields.filter((field) => isSet(value, field)).length;
        return count === 0 ? !needsOne : count === 1 || allowsMore;
      },
    };
  };
}
