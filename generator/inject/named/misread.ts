import { judgeValue } from "../../admission/index.ts";
import { getOwn } from "../../common/json.ts";
import { formatPath } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { schemaNodes } from "../../crd/walk.ts";
import type { Subject } from "./kind.ts";

interface Misreading {
  /** Values of the format, each with what becomes of it in CEL. */
  values: Readonly<Record<string, string>>;
  /** Shuts them and their like out. */
  pattern: string;
}

const UNREADABLE = "cannot read, so that an object with it can be changed no more";

/** The server converts a string of these formats before a rule can look at its text, so no guard helps. */
const MISREADINGS: Readonly<Record<string, Misreading>> = {
  duration: {
    values: { "1.5d": "reads as 5d", "1.5w": "reads as 5w", "-1d": "reads as 1d", "1d1.5h": "reads as 1d5h" },
    // Its bounds keep the sum below 292 years, past which CEL's value wraps round.
    pattern: String.raw`^[0-9]?(([0-9]{1,5}(\.[0-9]+)?([hm]|[0-9]{0,3}[num]?s)){1,9}|([0-9]{1,3}[smhdw]){1,5})$`,
  },
  "date-time": {
    values: {
      "2020-01-01t00:00:00z": UNREADABLE,
      "2020-01-01T00:00:00z": UNREADABLE,
      "2020-01-01T00:00:00+99:99": UNREADABLE,
      "2020-01-01T00:00:00x5Z": UNREADABLE,
    },
    pattern: String.raw`^[0-9-]+T[0-9:]+(\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`,
  },
  byte: { values: { "+/+/": UNREADABLE }, pattern: "^[A-Za-z0-9]*={0,2}$" },
};

/** Warns of the first string in a node that may hold a value which CEL gets wrong. */
export function warnOfMisreading({ kubernetes, warn }: Subject, name: string, top: Schema): void {
  for (const { schema, path } of schemaNodes(top)) {
    const known = schema.type === "string" ? getOwn(MISREADINGS, schema.format ?? "") : undefined;
    // A copy, since the node is under edit and what is judged by is remembered.
    const isTaken = ([value]: [string, string]): boolean =>
      judgeValue({ ...schema }, value, { kubernetes }).length === 0;
    const [value, fate] = Object.entries(known?.values ?? {}).find(isTaken) ?? [];
    if (!known || !value) continue;
    const place = path.length > 0 ? `${formatPath(path)} in ${name}` : name;
    warn(`${place} may be "${value}", which CEL ${fate}`, `A patch can shut that out with pattern: '${known.pattern}'`);
    return;
  }
}
