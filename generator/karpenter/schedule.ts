import { parseDuration } from "../kube/formats/time.ts";
import { integerOf } from "./requirements.ts";

interface CronField {
  name: string;
  least: number;
  most: number;
  /** The words for its values, from the least on. */
  words?: readonly string[];
}

const FIELDS: readonly CronField[] = [
  { name: "minute", least: 0, most: 59 },
  { name: "hour", least: 0, most: 23 },
  { name: "day of the month", least: 1, most: 31 },
  { name: "month", least: 1, most: 12, words: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { name: "day of the week", least: 0, most: 6, words: "sun mon tue wed thu fri sat".split(" ") },
];
const SHORTHANDS = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
const EVERY = "@every ";

function numberOf(text: string, { least, words = [] }: CronField): number {
  const index = words.indexOf(text.toLowerCase());
  return index < 0 ? Number(integerOf(text)) : least + index;
}

/** For one of the comma-separated parts of a field: `*`, `5` or `1-5`, with or without `/step`. */
function partError(part: string, field: CronField): string | undefined {
  const { name, least, most } = field;
  const [range = "", step = "1", ...moreSteps] = part.split("/");
  const quoted = JSON.stringify(part);
  if (moreSteps.length > 0 || (integerOf(step) ?? 0n) < 1n) return `${quoted} needs one step, of 1 or more`;
  const [from = "", to = from, ...moreEnds] = range.split("-");
  if (from === "*" || from === "?") return undefined;
  const [start, end] = [numberOf(from, field), numberOf(to, field)];
  const isInRange = (value: number): boolean => value >= least && value <= most;
  if (moreEnds.length > 0 || !isInRange(start) || !isInRange(end)) {
    return `${quoted} is no ${name}, which is from ${least} to ${most}`;
  }
  return start > end ? `the range ${quoted} ends before it starts` : undefined;
}

/** Why Karpenter's cron parser refuses a disruption budget's schedule, if it does. */
export function scheduleError(schedule: string): string | undefined {
  const text = schedule.trim();
  if (/^(?:CRON_)?TZ=/.test(text)) return "it takes no time zone, and is always in UTC";
  if (text.startsWith("@")) {
    const isInterval = text.startsWith(EVERY) && parseDuration(text.slice(EVERY.length)) !== undefined;
    return isInterval || SHORTHANDS.includes(text) ? undefined : `it is none of ${SHORTHANDS.join(", ")}`;
  }
  const written = text.split(/\s+/);
  if (written.length !== FIELDS.length) return `it needs ${FIELDS.length} fields, but has ${written.length}`;
  return FIELDS.flatMap((field, index) =>
    (written[index] as string).split(",").flatMap((part) => (part && partError(part, field)) || []),
  )[0];
}
