import type { Unknown, Value } from "../../cel/values.ts";
import { type Json, type JsonObject, type JsonPath, valueAt, withValueAt } from "../../common/json.ts";
import { BareList, BareMap, bareValue } from "../../crd/cel-bare.ts";

/** A place in an object whose value only a real cluster has. */
export interface Gap {
  path: JsonPath;
  unknown: Unknown;
}

/**
 * Reading a gap gives an `Unknown`, which spreads. Comparing or searching what holds the gap would swallow that, so
 * such work, which always asks for the size, is noted here instead.
 */
export interface Watch {
  touched: Unknown | undefined;
}

function below(step: string | number, json: Json, gaps: readonly Gap[], watch: Watch): Value {
  const inner = gaps.flatMap(({ path: [first, ...path], unknown }) => (first === step ? { path, unknown } : []));
  return withGaps(json, inner, watch);
}

function touch(gaps: readonly Gap[], watch: Watch): void {
  watch.touched ??= gaps.find(({ path }) => path.length === 1)?.unknown;
}

class GappedMap extends BareMap {
  readonly #gaps: readonly Gap[];
  readonly #watch: Watch;

  constructor(json: JsonObject, gaps: readonly Gap[], watch: Watch) {
    super(json);
    this.#gaps = gaps;
    this.#watch = watch;
  }

  override get size(): number {
    touch(this.#gaps, this.#watch);
    return super.size;
  }

  override find(key: Value): Value | undefined {
    const json = typeof key === "string" ? valueAt(this.json, [key]) : undefined;
    return json === undefined ? undefined : below(key as string, json, this.#gaps, this.#watch);
  }
}

class GappedList extends BareList {
  readonly #gaps: readonly Gap[];
  readonly #watch: Watch;

  constructor(json: Json[], gaps: readonly Gap[], watch: Watch) {
    super(json);
    this.#gaps = gaps;
    this.#watch = watch;
  }

  override get size(): number {
    touch(this.#gaps, this.#watch);
    return super.size;
  }

  override get(index: number): Value {
    return below(index, this.json[index] as Json, this.#gaps, this.#watch);
  }
}

function withGaps(json: Json, gaps: readonly Gap[], watch: Watch): Value {
  const whole = gaps.find(({ path }) => path.length === 0);
  if (whole) return whole.unknown;
  if (gaps.length === 0 || typeof json !== "object" || json === null) return bareValue(json);
  return Array.isArray(json) ? new GappedList(json, gaps, watch) : new GappedMap(json, gaps, watch);
}

/** An object as a policy sees it. A gap may be a field that `object` lacks. */
export function partlyKnown(object: JsonObject, gaps: readonly Gap[], watch: Watch): Value {
  const marked = gaps.reduce<Json>(
    (json, { path }) =>
      valueAt(json, path) === undefined && valueAt(json, path.slice(0, -1)) ? withValueAt(json, path, null) : json,
    object,
  );
  return withGaps(marked, gaps, watch);
}
