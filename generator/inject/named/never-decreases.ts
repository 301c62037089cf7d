import type { Json } from "../../common/json.ts";
import { valueIn } from "./fields.ts";
import type { Subject, Translation } from "./kind.ts";
import { commonScale, comparison, measure, type Reading, readingOf, samplesOf, TIME } from "./scales.ts";
import { follow, transition } from "./transition.ts";
import { selection, whenSet, whenUnset } from "./ways.ts";

/** An old value that is off the scale, such as `25%`, sets no floor. */
export function neverDecreases(_: true, subject: Subject): Translation {
  const followed = follow(subject);
  const { fields, way, name } = followed;
  const { schema } = subject;
  const scale = commonScale(subject, [{ name, schema, at: [] }]);
  const read = (from: string): Reading => readingOf(selection(from, way), schema, scale);
  const [now, before] = [read("self"), read("oldSelf")];
  const sizeIn = (object: Json | undefined): number => {
    const given = valueIn(object, ...fields);
    return given === undefined ? Number.NaN : measure(given, schema, scale);
  };
  const isUnreadable = before.guards.map((guard) => `!${guard}`);
  const clause = {
    template: "guarded",
    values: {
      excuses: [...whenUnset("oldSelf", way), ...isUnreadable],
      tests: [...whenSet("self", way), ...now.guards, comparison(before, now, scale)],
    },
    message: `${name} must not be ${scale === TIME ? "made earlier" : "lowered"}${way.length > 0 ? " or removed" : ""}`,
  };
  return transition(
    followed,
    clause,
    () => samplesOf(schema, scale),
    ({ old, value }) => Number.isNaN(sizeIn(old)) || sizeIn(value) >= sizeIn(old),
  );
}
