import { type Json, type JsonObject, setOwn } from "../common/json.ts";
import { Fault, tooDeep } from "./faults.ts";
import { LIMITS } from "./limits.ts";

/** Copies what aliases stand for, within the limits. The documents of a file share one, so that they cannot add up. */
export class AliasCopier {
  /** All that it has copied. */
  values = 0;
  keys = 0;
  #characters = 0;

  /** `depth` and `offset` are those of the alias. */
  copy(value: Json, depth: number, offset: number): Json {
    if (typeof value === "string") this.#characters += value.length;
    if (++this.values > LIMITS.aliasedValues || this.#characters > LIMITS.aliasedCharacters) {
      const limit = `${LIMITS.aliasedValues} values or ${LIMITS.aliasedCharacters} characters`;
      throw new Fault(offset, `aliases expand to more than the limit of ${limit}`, undefined, "limit-exceeded");
    }
    if (typeof value !== "object" || value === null) return value;
    if (depth >= LIMITS.depth) throw tooDeep(offset, "aliases nest");
    if (Array.isArray(value)) return value.map((item) => this.copy(item, depth + 1, offset));
    const copy: JsonObject = {};
    for (const key of Object.keys(value)) {
      this.keys++;
      this.#characters += key.length;
      setOwn(copy, key, this.copy(value[key] as Json, depth + 1, offset));
    }
    return copy;
  }
}

/** kubectl lets aliases make 99% of a document's nodes, and from 400,000 nodes to 4 million ever less, down to 10%. */
export function isExcessive(written: number, aliased: number): boolean {
  const all = written + aliased;
  const progress = Math.min(Math.max((all - 400_000) / 3_600_000, 0), 1);
  return all > 1000 && aliased / all > 0.99 - 0.89 * progress;
}
