import { groupBy } from "../../common/group.ts";
import { combinations } from "./cases.ts";
import { checkCreatable, fieldOf, fieldsOf, isSet, listed, namesOf, pathsOf, whyAlwaysSet } from "./fields.ts";
import { type Clause, type Subject, type Translation, UnfitRuleError } from "./kind.ts";

/** One rule for each field that is needed, so that a refusal points at the missing one. */
export function requires(written: Record<string, string[]>, subject: Subject): Translation {
  const pairs = Object.entries(written).flatMap(([name, names]) => {
    if (names.includes(name)) throw new UnfitRuleError([name, names.indexOf(name)], `${name} cannot require itself`);
    const trigger = fieldOf(subject, name, [name]);
    return fieldsOf(subject, names, [name]).map((needed, index) => {
      checkCreatable(subject, needed, [name, index], ` with ${name}`);
      return { trigger, needed };
    });
  });
  const byName = new Map(pairs.flatMap(({ trigger, needed }) => [trigger, needed]).map((one) => [one.name, one]));
  const fields = [...byName.values()];
  const allSet = fields.map((field) => ({ ...field, isAlwaysSet: true }));
  const clauses = [...groupBy(pairs, ({ needed }) => needed.name)].flatMap(([name, group]): Clause[] => {
    const needed = fieldOf(subject, name, []);
    if (needed.isAlwaysSet) {
      subject.warn(`${whyAlwaysSet(needed)}, so it is always set, and no rule is added for it`);
      return [];
    }
    const triggers = group.map(({ trigger }) => trigger);
    return [
      {
        template: "requires",
        values: { triggers, needed, always: triggers.some((field) => field.isAlwaysSet) },
        message: `${name} must be set when ${listed(namesOf(triggers), "or")} is set`,
        field: [name],
        reason: "FieldValueRequired",
      },
    ];
  });
  return {
    path: subject.path,
    clauses,
    reads: pathsOf(fields),
    cases: () =>
      pairs.flatMap(({ trigger, needed }) =>
        [fields, allSet].flatMap((rest) => combinations(rest, [trigger, needed])).map((value) => ({ value })),
      ),
    holds: ({ value }) => pairs.every(({ trigger, needed }) => !isSet(value, trigger) || isSet(value, needed)),
  };
}
