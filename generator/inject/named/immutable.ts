import { jsonEquals } from "../../common/json.ts";
import { checkComparable, comparands } from "./equality.ts";
import { isDroppedOnCreate, valueIn } from "./fields.ts";
import type { Subject, Translation } from "./kind.ts";
import { follow, transition } from "./transition.ts";
import { selection, whenSet, whenUnset } from "./ways.ts";

export function immutable(written: true | "onceSet", subject: Subject): Translation {
  const followed = follow(subject);
  const { start, fields, way, name } = followed;
  const onceSet = written === "onceSet";
  if (
    !onceSet &&
    isDroppedOnCreate({ ...subject, path: start }, fields[0]) &&
    fields[0]?.schema.default === undefined
  ) {
    subject.warn("a new object has no status, so this field can never be set; `immutable: onceSet` allows that");
  }
  // An object from before a field was required must be able to gain it, so only the way to the last optional one counts.
  const required = way.length - 1 - way.findLastIndex((field) => !field.isAlwaysSet);
  const [optional, holder] = [way.slice(0, way.length - required), fields.slice(0, fields.length - required)];
  const [now, before] = [selection("self", way), selection("oldSelf", way)];
  const bothWays = checkComparable(subject, name, subject.schema, []);
  const tests = [...whenSet("self", way), `${now} == ${before}`, ...(bothWays ? [`${before} == ${now}`] : [])];
  const message = `${name} is immutable${onceSet && way.length > 0 ? " once set" : ""}`;
  const wasLacking = required > 0 ? [whenSet("oldSelf", optional).join(" && ")] : [];
  const clause =
    onceSet || way.length === 0
      ? { template: "guarded", values: { excuses: whenUnset("oldSelf", way), tests } }
      : {
          template: "immutable",
          values: {
            wasSet: whenSet("oldSelf", way),
            tests,
            otherwise: [...whenUnset("self", optional), ...wasLacking],
          },
        };
  return transition(
    followed,
    { ...clause, message },
    () => comparands(subject, subject.schema),
    ({ old, value }) => {
      const was = valueIn(old, ...fields);
      if (was !== undefined) return jsonEquals(was, valueIn(value, ...fields));
      return onceSet || valueIn(value, ...holder) === undefined || valueIn(old, ...holder) !== undefined;
    },
  );
}
