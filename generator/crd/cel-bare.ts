import { CelError, CelList, CelMap, Optional, type Value } from "../cel/values.ts";
import { getOwn, type Json, type JsonObject } from "../common/json.ts";
import { isInt64, isNumber, toInt64 } from "../kube/numbers.ts";

/**
 * A value with no schema, which is what an optional `oldSelf` holds: names are not escaped, a null is present, formats
 * stay strings, and sets and map lists compare in order.
 */
export function bareValue(value: Json): Value {
  if (isNumber(value)) return isInt64(value) ? toInt64(value) : Number(value);
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value) ? new BareList(value) : new BareMap(value);
}

/** The `oldSelf` of a rule with `optionalOldSelf`. The server fails to rebuild an error there, and says so. */
export function optionalOldSelf(stored: Value | undefined): Optional {
  if (!(stored instanceof CelError)) return new Optional(stored);
  return new Optional(new CelError(`unsupported conversion to ref.Val: (*errors.errorString)${stored.message}`));
}

export class BareList extends CelList {
  readonly json: Json[];

  constructor(json: Json[]) {
    super();
    this.json = json;
  }

  get size(): number {
    return this.json.length;
  }

  get(index: number): Value {
    return bareValue(this.json[index] as Json);
  }
}

export class BareMap extends CelMap {
  readonly json: JsonObject;

  constructor(json: JsonObject) {
    super();
    this.json = json;
  }

  get size(): number {
    return Object.keys(this.json).length;
  }

  find(key: Value): Value | undefined {
    const value = typeof key === "string" ? getOwn(this.json, key) : undefined;
    return value === undefined ? undefined : bareValue(value);
  }

  keys(): readonly Value[] {
    return Object.keys(this.json);
  }
}
