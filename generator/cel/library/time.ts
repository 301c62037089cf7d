import { goQuote } from "../../kube/formats/text.ts";
import { SECOND, wallClock } from "../../kube/formats/time.ts";
import { DURATION, INT, STRING, TIMESTAMP } from "../types.ts";
import { CelError, type Duration, type Timestamp, type Value } from "../values.ts";
import { inUnits } from "./conversions.ts";
import { method, type Overload } from "./declare.ts";

const DAY_MS = 86_400_000;
/** Intl also knows abbreviations such as PST, which the time zone database does not. */
const ZONE_NAME = /^(?:[CEMW]ET|[EHM]ST|GMT|PRC|RO[CK]|UCT|(?!...$)[A-Z].*)$/;

function findZone(name: string): Intl.DateTimeFormat | undefined {
  if (!ZONE_NAME.test(name)) return undefined;
  let zone: Intl.DateTimeFormat;
  try {
    zone = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
  // Intl ignores case, and Go does not.
  const { timeZone } = zone.resolvedOptions();
  return timeZone !== name && timeZone.toLowerCase() === name.toLowerCase() ? undefined : zone;
}

/** Seconds east of UTC, for a zone's name or for `+hh:mm`. */
function offsetIn(zone: string, time: Timestamp, find: typeof findZone, isStrict: boolean): number | CelError {
  if (zone === "" || zone === "UTC" || zone === "Local") return 0;
  const colon = zone.indexOf(":");
  if (colon >= 0) {
    const parts = [zone.slice(0, colon), zone.slice(colon + 1)];
    const bad = parts.find((part) => !/^[+-]?\d+$/.test(part));
    if (bad !== undefined) return new CelError(`strconv.Atoi: parsing ${goQuote(bad)}: invalid syntax`);
    const huge = parts.find((part) => BigInt.asIntN(64, BigInt(part)) !== BigInt(part));
    if (huge !== undefined) return new CelError(`strconv.Atoi: parsing ${goQuote(huge)}: value out of range`);
    const [hours, minutes] = parts.map(BigInt) as [bigint, bigint];
    if (isStrict && (minutes < 0n || minutes > 59n))
      return new CelError(`timezone offset minutes out of range [0, 59]: ${zone}`);
    return Number(BigInt.asIntN(64, (hours * 60n + (zone[0] === "-" ? -minutes : minutes)) * 60n * SECOND) / SECOND);
  }
  if (/^[/\\]|\.\./.test(zone)) return new CelError("time: invalid location name");
  const shown = find(zone)?.format(wallClock(time, 0));
  if (shown === undefined) return new CelError(`unknown time zone ${zone}`);
  const [, direction, hours = 0, minutes = 0, seconds = 0] = /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(shown) ?? [];
  return (direction === "+" ? 1 : -1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

const CLOCK_PARTS: Record<string, (clock: Date) => number> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY_MS,
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDate: (clock) => clock.getUTCDate(),
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};

const DURATION_UNITS = { getHours: 3600n * SECOND, getMinutes: 60n * SECOND, getSeconds: SECOND };

export const TIME: Overload[] = [
  ...Object.entries(CLOCK_PARTS).flatMap(([name, read]) => {
    const inUtc = (time: Timestamp): Value => BigInt(read(wallClock(time, 0)));
    const inZone =
      (isStrict: boolean) =>
      (find: typeof findZone, time: Timestamp, zone: string): Value => {
        const offset = offsetIn(zone, time, find, isStrict);
        return offset instanceof CelError ? offset : BigInt(read(wallClock(time, offset)));
      };
    return [
      method(name, [TIMESTAMP], INT, inUtc),
      method(name, [TIMESTAMP, STRING], INT, inZone(false), {
        reader: findZone,
        later: ["celArgumentChecks", { run: inZone(true) }],
      }),
    ];
  }),
  ...Object.entries(DURATION_UNITS).map(([name, unit]) =>
    method(name, [DURATION], INT, (duration: Duration) => BigInt(Math.trunc(inUnits(duration, unit)))),
  ),
  method("getMilliseconds", [DURATION], INT, ({ nanos }: Duration) => nanos / 1_000_000n),
];
