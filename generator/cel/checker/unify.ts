import { TooComplex } from "../core.ts";
import { type CelType, DYN } from "../types.ts";

const NO_TYPES: CelType[] = [];
/** A macro can double a type at each step. */
const MAX_STEPS = 5_000_000;

export function argumentsOf(type: CelType): CelType[] {
  switch (type.kind) {
    case "list":
      return [type.item];
    case "map":
      return [type.key, type.value];
    case "optional":
      return [type.value];
    case "type":
      return type.of ? [type.of] : NO_TYPES;
    default:
      return NO_TYPES;
  }
}

export function mapArguments(type: CelType, change: (argument: CelType) => CelType): CelType {
  switch (type.kind) {
    case "list":
      return { kind: "list", item: change(type.item) };
    case "map":
      return { kind: "map", key: change(type.key), value: change(type.value) };
    case "optional":
      return { kind: "optional", value: change(type.value) };
    case "type":
      return type.of ? { kind: "type", of: change(type.of) } : type;
    default:
      return type;
  }
}

const RUNTIME_NAMES: Partial<Record<CelType["kind"], string>> = {
  null: "null_type",
  optional: "optional_type",
  duration: "google.protobuf.Duration",
  timestamp: "google.protobuf.Timestamp",
  any: "google.protobuf.Any",
};

/** The name that `type(x)` gives. */
export function runtimeName(type: CelType): string {
  return "name" in type ? type.name : (RUNTIME_NAMES[type.kind] ?? type.kind);
}

/** The type as errors show it. */
export function formatType(type: CelType): string {
  if (type.kind === "error") return "!error!";
  const inner = argumentsOf(type);
  if (inner.length > 0) return `${runtimeName(type)}(${inner.map(formatType).join(", ")})`;
  return "name" in type ? type.name : type.kind;
}

function pairwise(a: CelType, b: CelType, test: (a: CelType, b: CelType) => boolean): boolean {
  if (a.kind !== b.kind || ("name" in a && a.name !== runtimeName(b))) return false;
  const [ours, theirs] = [argumentsOf(a), argumentsOf(b)];
  return ours.length === theirs.length && ours.every((type, index) => test(type, theirs[index] as CelType));
}

export function sameType(a: CelType, b: CelType): boolean {
  return a === b || pairwise(a, b, sameType);
}

export function isDyn(type: CelType): boolean {
  return type.kind === "dyn" || type.kind === "any";
}

function isAtLeastAsGeneral(a: CelType, b: CelType): boolean {
  if (isDyn(a) || a.kind === "param") return true;
  return (a.kind === "type" && b.kind === "type") || pairwise(a, b, isAtLeastAsGeneral);
}

export function moreGeneral(a: CelType, b: CelType): CelType {
  return isAtLeastAsGeneral(a, b) ? a : b;
}

const NULLABLE = new Set<CelType["kind"]>(["null", "optional", "opaque", "object", "duration", "timestamp"]);

/** What the type variables of one expression stand for. */
export class Unifier {
  readonly #bound = new Map<string, CelType>();
  /** Earlier bindings, to go back to when an attempt fails. */
  readonly #trail: [string, CelType | undefined][] = [];
  #variables = 0;
  #steps = 0;

  fresh(): CelType {
    return { kind: "param", name: `_var${this.#variables++}` };
  }

  /** Binds variables so that each pair fits, or changes nothing. */
  unify(actual: readonly CelType[], wanted: readonly CelType[]): boolean {
    const fits =
      actual.length === wanted.length && actual.every((type, index) => this.#fits(type, wanted[index] as CelType));
    for (let undo = this.#trail.pop(); undo; undo = this.#trail.pop()) {
      if (fits) continue;
      if (undo[1]) this.#bound.set(undo[0], undo[1]);
      else this.#bound.delete(undo[0]);
    }
    return fits;
  }

  /** The type with its variables filled in. With `final`, those still free become `dyn`. */
  resolve(type: CelType, final = false): CelType {
    this.#step();
    if (type.kind !== "param") return mapArguments(type, (argument) => this.resolve(argument, final));
    const bound = this.#bound.get(type.name);
    if (bound) return this.resolve(bound, final);
    return final ? DYN : type;
  }

  #step(): void {
    if (++this.#steps > MAX_STEPS) throw new TooComplex();
  }

  #fits = (a: CelType, b: CelType): boolean => {
    this.#step();
    if (a === b) return true;
    if (b.kind === "param") {
      const wasBound = this.#bound.has(b.name);
      if (this.#widen(b, a)) return true;
      if (wasBound) return false;
    }
    if (a.kind === "param") return this.#widen(a, b);
    if (isDyn(a) || isDyn(b) || a.kind === "error" || b.kind === "error") return true;
    if (a.kind === "null" || b.kind === "null") return NULLABLE.has(a.kind) && NULLABLE.has(b.kind);
    return a.kind === "type" ? b.kind === "type" : pairwise(a, b, this.#fits);
  };

  /** Lets a variable stand for a type, or for the more general of that and what it stood for. */
  #widen(variable: CelType & { name: string }, type: CelType): boolean {
    const bound = this.#bound.get(variable.name);
    if (sameType(variable, type) || (bound && sameType(bound, type))) return true;
    if (bound && !this.#fits(type, bound)) return false;
    const next = bound ? moreGeneral(type, bound) : type;
    if (this.#occurs(variable.name, next)) return bound !== undefined;
    this.#trail.push([variable.name, this.#bound.get(variable.name)]);
    this.#bound.set(variable.name, next);
    return true;
  }

  #occurs(name: string, type: CelType): boolean {
    this.#step();
    if (type.kind !== "param") return argumentsOf(type).some((argument) => this.#occurs(name, argument));
    const bound = this.#bound.get(type.name);
    return type.name === name || (bound !== undefined && this.#occurs(name, bound));
  }
}
