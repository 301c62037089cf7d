import { isObject } from "../../generator/common/json.ts";
import { schemaNodes } from "../../generator/crd/walk.ts";
import { Dice } from "../support/dice.ts";
import { RULES } from "../support/widgets.ts";

/** Values that a rule and a policy could read differently. */
const FORMATTED = {
  duration: ["1h", "60m", "1.5h", "90m", "0", "-1h", "1d", "24h", "1 Week", "1.5d", "2 hours 30min", "1h 5parsecs"],
  date: ["2024-05-01", "2024-05-02", "1999-12-31"],
  "date-time": ["2024-05-01T00:00:00Z", "2024-05-01T03:00:00+03:00", "2024-05-01T01:00:00.5Z", "2024-05-02T00:00:00Z"],
  byte: ["YQ==", "Yg=="],
};
const UNTYPED = [1, "a", { x: 1 }, { y: 1 }, {}, [1]];

/** Changes objects at random, mostly within what a schema's keywords allow. */
export class Mutator extends Dice {
  readonly #words: string[];

  /** It writes the strings that the rules name, and near misses of them. */
  constructor(seed, schemas, words = []) {
    super(seed);
    const rules = schemas.flatMap(schemaNodes).flatMap(({ schema }) => schema[RULES] ?? []);
    const named = rules.flatMap(({ rule }) => [...rule.matchAll(/'([^'\\]*)'|"([^"\\]*)"/g)].map((m) => m[1] ?? m[2]));
    this.#words = [...new Set(["a", "b", "", ...words, ...named, ...named.map((word) => `${word}/x`)])];
  }

  #text({ format, pattern, minLength = 0, maxLength = 99 }) {
    if (FORMATTED[format]) return this.oneOf(FORMATTED[format]);
    const fits = (word) => word.length >= minLength && word.length <= maxLength && matches(pattern, word);
    return Array.from({ length: 20 }, () => this.oneOf(this.#words)).find(fits) ?? "a";
  }

  #some(most, make) {
    return Array.from({ length: Math.floor(this.random() * (Math.min(most ?? 3, 3) + 1)) }, make);
  }

  value(schema, depth = 0) {
    if (schema.nullable && this.chance(0.25)) return null;
    if (schema.enum) return this.oneOf(schema.enum);
    if (schema["x-kubernetes-int-or-string"]) return this.oneOf([1, 2, "1", "1500m", "50%"]);
    switch (schema.type) {
      case "string":
        return this.#text(schema);
      case "integer":
        return (schema.minimum ?? 0) + this.oneOf([0, 1, 2, 3]);
      case "number":
        return this.oneOf([0, 1, 1.5, 2]);
      case "boolean":
        return this.chance(0.5);
      case "array":
        return withoutRepeats(
          this.#some(schema.maxItems, () => this.value(schema.items, depth + 1)),
          schema,
        );
      case "object":
        return this.#object(schema, depth);
      default:
        return structuredClone(this.oneOf(UNTYPED));
    }
  }

  #object(schema, depth) {
    const { properties = {}, additionalProperties: values, required = [] } = schema;
    if (isObject(values)) {
      const key = () => (this.chance(0.5) ? this.oneOf(["a", "b"]) : this.oneOf(this.#words));
      return Object.fromEntries(this.#some(schema.maxProperties, () => [key(), this.value(values, depth + 1)]));
    }
    const odds = Object.keys(properties).length > 4 ? 0.5 / (depth + 2) : 0.7;
    const names = Object.keys(properties).filter((name) => required.includes(name) || this.chance(odds));
    return {
      ...Object.fromEntries(names.map((name) => [name, this.value(properties[name], depth + 1)])),
      ...(schema["x-kubernetes-preserve-unknown-fields"] &&
        this.chance(0.5) && { [this.oneOf(["u", "v"])]: this.oneOf([1, 2]) }),
      ...(schema["x-kubernetes-embedded-resource"] && {
        ...{ apiVersion: "v1", kind: "Pod" },
        metadata: this.oneOf([{ name: "a" }, { name: "b" }, { name: "a", labels: { x: "y" } }]),
      }),
    };
  }

  /** A copy with one change at some depth. */
  changed(value, schema) {
    if (typeof value !== "object" || value === null || !schema.type) return this.value(schema);
    if (Array.isArray(value)) {
      const index = Math.floor(this.random() * value.length);
      if (value.length > 0 && this.chance(0.6)) return value.with(index, this.changed(value[index], schema.items));
      const added =
        index in value && this.chance(0.6) ? this.changed(value[index], schema.items) : this.value(schema.items);
      return this.oneOf([value.toReversed(), value.toSpliced(index, 1), withoutRepeats([...value, added], schema)]);
    }
    const known = Object.keys(schema.properties ?? {}).filter(
      (name) => !["apiVersion", "kind", "metadata"].includes(name),
    );
    const present = schema.properties ? known.filter((name) => name in value) : Object.keys(value);
    const hasOthers = !schema.properties || schema["x-kubernetes-preserve-unknown-fields"];
    if (present.length + known.length === 0 || (hasOthers && this.chance(0.4))) return this.value(schema);
    const ruled = present.filter((name) => JSON.stringify(schema.properties?.[name] ?? {}).includes(RULES));
    const name = this.oneOf(
      [ruled, present, known, present].find((some, at) => some.length > 0 && (at > 1 || this.chance(0.6))),
    );
    const { [name]: before, ...others } = value;
    if (before !== undefined && !schema.required?.includes(name) && this.chance(0.12)) return others;
    return { ...value, [name]: this.changed(before, schema.properties?.[name] ?? schema.additionalProperties ?? {}) };
  }
}

function matches(pattern, word) {
  try {
    return new RegExp(pattern ?? "").test(word);
  } catch {
    return true;
  }
}

function withoutRepeats(items, schema) {
  if (!["set", "map"].includes(schema["x-kubernetes-list-type"])) return items;
  const keyOf = (item) => JSON.stringify(schema["x-kubernetes-list-map-keys"]?.map((key) => item?.[key]) ?? item);
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
