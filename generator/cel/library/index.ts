import { groupBy } from "../../common/group.ts";
import { remembering } from "../../common/remembering.ts";
import type { Feature, Kubernetes } from "../../kube/versions.ts";
import { runtimeName } from "../checker/unify.ts";
import {
  BOOL,
  BYTES,
  type CelType,
  DOUBLE,
  DURATION,
  DYN,
  INT,
  listType,
  mapType,
  NULL,
  STRING,
  TIMESTAMP,
  UINT,
} from "../types.ts";
import { TypeValue, type Value } from "../values.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { AUTHORIZATION } from "./authorization.ts";
import { COMPARISON } from "./comparison.ts";
import { CONVERSIONS } from "./conversions.ts";
import type { Overload } from "./declare.ts";
import { LIST_EXTENSION } from "./list-extension.ts";
import { LISTS } from "./lists.ts";
import { NAMED_FORMATS } from "./named-formats.ts";
import { CIDR, IP, NETWORK } from "./network.ts";
import { OPTIONALS } from "./optionals.ts";
import { QUANTITIES } from "./quantity.ts";
import { SEMVERS } from "./semver.ts";
import { STANDARD } from "./standard.ts";
import { STRINGS_LIBRARY } from "./strings.ts";
import { TIME } from "./time.ts";
import { URLS } from "./urls.ts";

/** In the server's order, which decides what a type variable is bound to when several overloads fit. */
const LIBRARIES = [
  STANDARD,
  ARITHMETIC,
  COMPARISON,
  CONVERSIONS,
  TIME,
  URLS,
  LISTS,
  AUTHORIZATION,
  OPTIONALS,
  QUANTITIES,
  STRINGS_LIBRARY,
  NETWORK,
  NAMED_FORMATS,
  SEMVERS,
  LIST_EXTENSION,
];

const FUNCTIONS = groupBy(LIBRARIES.flat(), ({ name }) => name);

const TEXTS_PER_CALL = 100;

/** The overload for one call, with a `run` that takes the call's arguments and no others. */
function bound(overload: Overload, kubernetes: Kubernetes): Overload {
  const { reader, takesVersion } = overload;
  const run = overload.run as (...args: unknown[]) => Value;
  if (reader) return { ...overload, run: run.bind(undefined, remembering(TEXTS_PER_CALL, reader)) };
  if (!takesVersion) return overload;
  const kept = kubernetes.kept();
  return { ...overload, run: (...args) => run(...args, kept) };
}

function inVersion(overload: Overload, kubernetes: Kubernetes): Overload | never[] {
  const [feature, change] = overload.later ?? [];
  if (!feature || !kubernetes.has(feature)) return overload;
  return change === "removed" ? [] : ({ ...overload, ...change } as Overload);
}

/** As they behave on a version. Which libraries count may be said apart, since a server runs more than it takes. */
export function findOverloads(name: string, kubernetes: Kubernetes, libraries = kubernetes): Overload[] {
  return (FUNCTIONS.get(name) ?? [])
    .filter(({ since }) => !since || libraries.has(since))
    .flatMap((overload) => inVersion(overload, kubernetes))
    .map((overload) => bound(overload, kubernetes));
}

export function functionNames(kubernetes: Kubernetes): string[] {
  return [...FUNCTIONS.keys()].filter((name) => findOverloads(name, kubernetes).length > 0);
}

const BUILT_IN: CelType[] = [
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  INT,
  NULL,
  STRING,
  TIMESTAMP,
  UINT,
  listType(DYN),
  mapType(DYN, DYN),
  { kind: "type" },
];
const ADDED = new Map<CelType, Feature>([
  [IP, "celNetwork"],
  [CIDR, "celNetwork"],
  [{ kind: "opaque", name: "optional_type" }, "celOptionalTypeName"],
]);
const NAMED_TYPES = new Map([...BUILT_IN, ...ADDED.keys()].map((type) => [runtimeName(type), type]));

/** The type of an identifier such as `int`. `duration` and `timestamp` pass the checker, but have no value. */
export function findType(name: string, kubernetes: Kubernetes): CelType | undefined {
  if (name === "duration" || name === "timestamp") {
    return kubernetes.has("celTimeTypeNames") ? { kind: "type", of: { kind: name } } : { kind: name };
  }
  const type = NAMED_TYPES.get(name);
  const feature = type && ADDED.get(type);
  return type && (!feature || kubernetes.has(feature)) ? { kind: "type", of: type } : undefined;
}

export function findTypeValue(name: string): TypeValue | undefined {
  return NAMED_TYPES.has(name) ? new TypeValue(name) : undefined;
}
