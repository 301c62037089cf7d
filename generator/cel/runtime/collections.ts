import { goFloat } from "../../kube/formats/text.ts";
import { formatDuration, formatTime } from "../../kube/formats/time.ts";
import {
  ArrayList,
  CelError,
  CelList,
  CelMap,
  Duration,
  Optional,
  Timestamp,
  TypeValue,
  totalWeight,
  typeNameOf,
  Uint,
  type Value,
} from "../values.ts";
import { Abort, limitSize } from "./frame.ts";

export const NONE = new Optional(undefined);

/** A map that an expression builds. */
export class BuiltMap extends CelMap {
  readonly #values = new Map<unknown, Value>();
  readonly #keys: Value[] = [];
  /** One object for each key that is compared by content, so that it can be a key of `#values`. */
  readonly #objects = new Map<string, Value>();
  #weight = 0;

  get size(): number {
    return this.#keys.length;
  }
  /** Read only once the map is complete. */
  override get weight(): number {
    this.#weight ||= totalWeight(this.#keys) + totalWeight(this.#values.values());
    return this.#weight;
  }
  keys(): readonly Value[] {
    return this.#keys;
  }
  /** A number finds an int or uint key of the same value. */
  find(key: Value): Value | undefined {
    if (typeof key === "string" || this.size === 0) return this.#values.get(key);
    const exact = this.#values.get(this.#identity(key));
    const whole = wholeNumber(key);
    if (exact !== undefined || whole === undefined) return exact;
    return this.#values.get(this.#values.has(whole) ? whole : this.#objects.get(`uint ${whole}`));
  }
  set(key: Value, value: Value): void {
    const identity = this.#identity(key);
    if (!this.#values.has(identity)) this.#keys.push(identity);
    this.#values.set(identity, value);
  }
  delete(key: Value): void {
    const identity = this.#identity(key);
    if (this.#values.delete(identity)) this.#keys.splice(this.#keys.indexOf(identity), 1);
  }
  #identity(key: Value): Value {
    if (key instanceof Uint8Array) unhashable();
    const byContent =
      key instanceof Uint || key instanceof Duration || key instanceof Timestamp || key instanceof TypeValue;
    if (!byContent) return key;
    const content = `${key.typeName} ${show(key)}`;
    if (!this.#objects.has(content)) this.#objects.set(content, key);
    return this.#objects.get(content) as Value;
  }
}

export function unhashable(): never {
  throw new Abort("internal error: runtime error: hash of unhashable type types.Bytes");
}

/** The integer that an int, a uint or a double without a fraction stands for. */
export function wholeNumber(value: Value): bigint | undefined {
  if (typeof value === "bigint") return value;
  if (value instanceof Uint) return value.value;
  return Number.isInteger(value) ? BigInt(value as number) : undefined;
}

/** Returns a new list or map unless it is too heavy: forty `[x, x]` within each other take for ever to compare. */
export function weighed<T extends CelList | CelMap>(container: T): T {
  limitSize(container.weight);
  return container;
}

const SMALL_INTS = Array.from({ length: 64 }, (_, value) => BigInt(value));

export function toInt(count: number): bigint {
  return SMALL_INTS[count] ?? BigInt(count);
}

export function listOf(items: Value[]): CelList {
  return new ArrayList(items);
}

/** A value as Go's `%v` shows it in an error. */
export function show(value: Value): string {
  if (typeof value === "number") return goFloat(value);
  if (value === null) return "0";
  if (typeof value !== "object") return String(value);
  if (value instanceof Uint) return String(value.value);
  if (value instanceof Uint8Array) return `[${value.join(" ")}]`;
  if (value instanceof Duration) return formatDuration(value.nanos);
  if (value instanceof Timestamp) return formatTime(value).replace("T", " ").replace("Z", " +0000 UTC");
  if (value instanceof Optional)
    return value.value === undefined ? "optional.none()" : `optional(${show(value.value)})`;
  if (value instanceof CelList) return `[${value.toArray().map(show).join(", ")}]`;
  if (value instanceof CelMap) {
    const entries = value.keys().map((key) => `${show(key)}: ${show(value.find(key) ?? null)}`);
    return `{${entries.join(", ")}}`;
  }
  if (value instanceof CelError) return value.message;
  return value instanceof TypeValue ? value.name : typeNameOf(value);
}

const GO_TYPES = new Map([
  ["bool", "types.Bool"],
  ["int", "types.Int"],
  ["uint", "types.Uint"],
  ["double", "types.Double"],
  ["string", "types.String"],
  ["bytes", "types.Bytes"],
  ["null_type", "types.Null"],
  ["list", "*types.baseList"],
  ["map", "*types.baseMap"],
  ["type", "*types.Type"],
  ["optional_type", "*types.Optional"],
  ["google.protobuf.Duration", "types.Duration"],
  ["google.protobuf.Timestamp", "types.Timestamp"],
  ["unknown", "*common.unknownPreserved"],
]);

/** A value's type as Go's `%T` shows it in an error. */
export function goTypeOf(value: Value): string {
  const name = typeNameOf(value);
  if (value instanceof CelList && !(value instanceof ArrayList)) return "*common.unstructuredList";
  if (value instanceof CelMap && !(value instanceof BuiltMap)) return "*common.unstructuredMap";
  return GO_TYPES.get(name) ?? name.replace(/^\w+\.(?:Named)?/, "cel.");
}
