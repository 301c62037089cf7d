/**
 * A run-time value. An `int` is a `bigint` and a `double` a `number`. An error is a value too, never thrown.
 * A schema's object is a `CelMap` at run time, as it is in the server.
 */
export type Value = null | boolean | bigint | number | string | Uint8Array | CelObject | CelError;

export class CelError {
  readonly message: string;
  constructor(message: string) {
    this.message = message;
  }
}

/** A value that only a real cluster has; the message names it. It spreads as an error does, and outranks one. */
export class Unknown extends CelError {}

/** What `&&`, `||` and their macros keep of a term that is no bool, beside the one from earlier terms. */
export function keptError(earlier: CelError | undefined, value: Value): CelError {
  return value instanceof Unknown && !(earlier instanceof Unknown) ? value : (earlier ?? noSuchOverload(value));
}

export const NO_SUCH_OVERLOAD = new CelError("no such overload");

/** The value itself if it is an error, else "no such overload". */
export function noSuchOverload(value: Value): CelError {
  return value instanceof CelError ? value : NO_SUCH_OVERLOAD;
}

/** Every value that is no JavaScript primitive, bytes or error. Extend it for a value that rules can only compare. */
export abstract class CelObject {
  abstract get typeName(): string;
  abstract equals(other: Value): boolean | CelError;

  /**
   * What is left of the value once it is read from a variable that holds it in an optional. The server rebuilds it
   * from its Go value there, so an object of an optional `oldSelf` loses its schema.
   */
  bare(): Value {
    return this;
  }

  /** How many parts of a value an expression has built, counting a shared part each time that it occurs. */
  get weight(): number {
    return 1;
  }
}

export function totalWeight(values: Iterable<Value | undefined>): number {
  let total = 1;
  for (const value of values) total += typeof value === "object" && value instanceof CelObject ? value.weight : 1;
  return total;
}

export class Uint extends CelObject {
  readonly value: bigint;
  constructor(value: bigint) {
    super();
    this.value = value;
  }
  get typeName(): string {
    return "uint";
  }
  equals(other: Value): boolean {
    return compareNumbers(this, other) === 0;
  }
}

export class Duration extends CelObject {
  readonly nanos: bigint;
  constructor(nanos: bigint) {
    super();
    this.nanos = nanos;
  }
  get typeName(): string {
    return "google.protobuf.Duration";
  }
  equals(other: Value): boolean {
    return other instanceof Duration && other.nanos === this.nanos;
  }
}

export class Timestamp extends CelObject {
  /** Since the Unix epoch. */
  readonly nanos: bigint;
  /** Seconds east of UTC, as written: `string()` shows it. */
  readonly offset: number;
  constructor(nanos: bigint, offset = 0) {
    super();
    this.nanos = nanos;
    this.offset = offset;
  }
  get typeName(): string {
    return "google.protobuf.Timestamp";
  }
  equals(other: Value): boolean {
    return other instanceof Timestamp && other.nanos === this.nanos;
  }
}

/** `new Optional(undefined)` is `optional.none()`. */
export class Optional extends CelObject {
  readonly value: Value | undefined;
  constructor(value: Value | undefined) {
    super();
    this.value = value;
  }
  get typeName(): string {
    return "optional_type";
  }
  equals(other: Value): boolean | CelError {
    if (!(other instanceof Optional)) return false;
    if (this.value === undefined || other.value === undefined) return this.value === other.value;
    return valueEquals(this.value, other.value);
  }
  override bare(): Value {
    return this.value instanceof CelObject ? this.value.bare() : (this.value ?? null);
  }
  override get weight(): number {
    return totalWeight([this.value]);
  }
}

/** What `type(x)` gives. */
export class TypeValue extends CelObject {
  readonly name: string;
  constructor(name: string) {
    super();
    this.name = name;
  }
  get typeName(): string {
    return "type";
  }
  equals(other: Value): boolean {
    return other instanceof TypeValue && other.name === this.name;
  }
  override bare(): Value {
    return this.name;
  }
}

/**
 * Extend it for a list that converts its items on demand. The methods behave as those of a list literal do; override
 * them for a list with its own `==`, `+` or `in`. They are called on the left operand (for `in`, on the list).
 */
export abstract class CelList extends CelObject {
  abstract get size(): number;
  /** Called only within bounds. May give an error. */
  abstract get(index: number): Value;

  // Declared only, here and in `CelMap`: a field in a base class makes each new instance markedly slower.
  declare private seen?: Value[];

  /** `get` for a loop that runs many times, and in order: each item is converted just once. */
  visit(index: number): Value {
    this.seen ??= [];
    if (index === this.seen.length) this.seen.push(this.get(index));
    return this.seen[index] as Value;
  }
  /** Whether a whole double or a uint may stand for an index. */
  get convertsIndexes(): boolean {
    return true;
  }
  get typeName(): string {
    return "list";
  }
  equals(other: Value): boolean | CelError {
    if (!(other instanceof CelList) || other.size !== this.size) return false;
    for (let index = 0; index < this.size; index++) {
      if (equal(this.get(index), other.get(index)) === false) return false;
    }
    return true;
  }
  concat(other: CelList): Value {
    if (this.size === 0) return other;
    return other.size === 0 ? this : new JoinedList(this, other);
  }
  contains(item: Value): boolean | CelError {
    for (let index = 0; index < this.size; index++) if (valueEquals(item, this.get(index)) === true) return true;
    return false;
  }
  toArray(): Value[] {
    const items: Value[] = [];
    for (let index = 0; index < this.size; index++) items.push(this.get(index));
    return items;
  }
}

export class ArrayList extends CelList {
  readonly items: Value[];
  #weight = 0;
  constructor(items: Value[]) {
    super();
    this.items = items;
  }
  get size(): number {
    return this.items.length;
  }
  get(index: number): Value {
    return this.items[index] as Value;
  }
  override get weight(): number {
    this.#weight ||= totalWeight(this.items);
    return this.#weight;
  }
}

/** `+` costs 1 however long the lists are, so it must not copy them. */
class JoinedList extends CelList {
  readonly #left: CelList;
  readonly #right: CelList;
  readonly #size: number;
  readonly #weight: number;
  constructor(left: CelList, right: CelList) {
    super();
    this.#left = left;
    this.#right = right;
    this.#size = left.size + right.size;
    this.#weight = Math.max(this.#size, left.weight + right.weight);
  }
  override get weight(): number {
    return this.#weight;
  }
  get size(): number {
    return this.#size;
  }
  get(index: number): Value {
    const split = this.#left.size;
    return index < split ? this.#left.get(index) : this.#right.get(index - split);
  }
  /** Unlike a literal, it passes on an error from comparing two items. */
  override equals(other: Value): boolean | CelError {
    if (!(other instanceof CelList) || other.size !== this.size) return false;
    let result: true | CelError = true;
    for (let index = 0; index < this.size; index++) {
      const same = equal(this.get(index), other.get(index));
      if (same === false) return false;
      if (result === true) result = same;
    }
    return result;
  }
}

/** Extend it for an object or map that converts its values on demand. */
export abstract class CelMap extends CelObject {
  abstract get size(): number;
  /** The value, which may be an error, or `undefined` if there is none. A field name comes as the rule wrote it. */
  abstract find(key: Value): Value | undefined;
  /** What a macro iterates over. */
  abstract keys(): readonly Value[];

  /** Names and their values in turn. */
  declare private fieldsRead?: (Value | undefined)[];

  /** `find` for a name that a rule spells out within nested loops, and so reads many times. */
  field(name: string): Value | undefined {
    const fields = this.fieldsRead;
    if (fields) for (let at = 0; at < fields.length; at += 2) if (fields[at] === name) return fields[at + 1];
    const value = this.find(name);
    if (fields) fields.push(name, value);
    else this.fieldsRead = [name, value];
    return value;
  }
  get typeName(): string {
    return "map";
  }
  equals(other: Value): boolean | CelError {
    if (!(other instanceof CelMap) || other.size !== this.size) return false;
    return this.keys().every((key) => {
      const theirs = other.find(key);
      return theirs !== undefined && equal(this.find(key) as Value, theirs) !== false;
    });
  }
  contains(key: Value): boolean | CelError {
    const value = this.find(key);
    return value instanceof CelError ? value : value !== undefined;
  }
}

/** The `==` operator. */
export function equal(left: Value, right: Value): boolean | CelError {
  return left === null || right === null ? left === right : valueEquals(left, right);
}

/** Equality as the left value defines it (cel-go's `left.Equal(right)`), with no special case for null. */
export function valueEquals(left: Value, right: Value): boolean | CelError {
  if (typeof left === "string" || typeof left === "boolean" || left === null) return left === right;
  if (typeof left !== "object") return left === right || compareNumbers(left, right) === 0;
  if (left instanceof CelObject) return left.equals(right);
  if (left instanceof CelError) return left;
  return right instanceof Uint8Array && left.length === right.length && left.every((byte, at) => byte === right[at]);
}

/** Orders an int, uint or double against another: -1, 0 or 1; NaN if either is NaN; `undefined` for other types. */
export function compareNumbers(left: Value, right: Value): number | undefined {
  let a = left instanceof Uint ? left.value : left;
  let b = right instanceof Uint ? right.value : right;
  if ((typeof a !== "bigint" && typeof a !== "number") || (typeof b !== "bigint" && typeof b !== "number")) {
    return undefined;
  }
  // The server rounds an integer to a double before it compares it with one.
  if (typeof a !== typeof b) [a, b] = [Number(a), Number(b)];
  if (a === b) return 0;
  if (a < b) return -1;
  return a > b ? 1 : Number.NaN;
}

export function typeNameOf(value: Value): string {
  switch (typeof value) {
    case "boolean":
      return "bool";
    case "bigint":
      return "int";
    case "number":
      return "double";
    case "string":
      return "string";
  }
  if (value === null) return "null_type";
  if (value instanceof CelError) return "error";
  return value instanceof Uint8Array ? "bytes" : value.typeName;
}
