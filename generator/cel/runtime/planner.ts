import { SECOND } from "../../kube/formats/time.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { Item, Node, NodeOf } from "../core.ts";
import { findTypeValue } from "../library/index.ts";
import { CelError, Duration, noSuchOverload, Optional, Timestamp, type Value } from "../values.ts";
import { isAccess, planAccess } from "./access.ts";
import { planCall } from "./calls.ts";
import { BuiltMap, listOf, show, weighed } from "./collections.ts";
import { Abort, charge, type Frame, type Step } from "./frame.ts";
import { planFold } from "./loops.ts";

export interface Planned {
  step: Step;
  /** The value, if the server works it out once. It then costs nothing. */
  constant?: Value;
}

export function constant(value: Value): Planned {
  return { step: () => value, constant: value };
}

/** Turns checked nodes into closures, and numbers the variables. */
export class Planner {
  /** The slot of each variable that the caller must give. */
  readonly inputs = new Map<string, number>();
  slotCount = 0;
  /** How many loops enclose what is being planned. */
  loops = 0;
  readonly #scope: { name: string; slot: number }[] = [];
  readonly #read = new Set<number>();

  readonly kubernetes: Kubernetes;

  constructor(kubernetes: Kubernetes) {
    this.kubernetes = kubernetes;
  }

  slotOf(name: string): number {
    let slot = this.#scope.findLast((variable) => variable.name === name)?.slot ?? this.inputs.get(name);
    if (slot === undefined) {
      slot = this.slotCount++;
      this.inputs.set(name, slot);
    }
    this.#read.add(slot);
    return slot;
  }

  isRead(slot: number): boolean {
    return this.#read.has(slot);
  }

  enter(names: string[]): number[] {
    const variables = names.map((name) => ({ name, slot: this.slotCount++ }));
    this.#scope.push(...variables);
    return variables.map((variable) => variable.slot);
  }

  leave(names: string[]): void {
    this.#scope.length -= names.length;
  }

  step(node: Node): Step {
    return this.plan(node).step;
  }

  plan(node: Node): Planned {
    if (isAccess(node)) return { step: planAccess(this, node) };
    switch (node.kind) {
      case "literal":
        return constant(node.value);
      case "ident":
        return planType(node.name);
      case "select":
        return planType(node.typeName as string);
      case "call":
        return planCall(this, node);
      case "list":
        return this.#list(node.items);
      case "map":
        return this.#map(node.entries);
      case "struct":
        return { step: this.#time(node) };
      case "fold":
        return { step: planFold(this, node) };
    }
  }

  #list(items: Item[]): Planned {
    const parts = items.map(({ value, optional }) => ({ ...this.plan(value), optional }));
    return literal(parts, 10, (frame) => {
      const values: Value[] = [];
      for (const { step, optional } of parts) {
        const value = unwrap(step(frame), optional, "list element");
        if (value instanceof CelError) return value;
        if (value !== undefined) values.push(value);
      }
      return weighed(listOf(values));
    });
  }

  #map(entries: NodeOf<"map">["entries"]): Planned {
    const pairs = entries.map(({ key, value, optional }) => ({
      key: this.plan(key),
      value: this.plan(value),
      optional,
    }));
    const parts = pairs.flatMap(({ key, value }) => [key, value]);
    return literal(parts, 30, (frame) => {
      const map = new BuiltMap();
      for (const pair of pairs) {
        const key = pair.key.step(frame);
        if (key instanceof CelError) return key;
        const value = unwrap(pair.value.step(frame), pair.optional, pair.optional ? `entry '${show(key)}'` : "");
        if (value instanceof CelError) return value;
        if (value === undefined) map.delete(key);
        else map.set(key, value);
      }
      return weighed(map);
    });
  }

  /** `google.protobuf.Duration{seconds: 1}` and its like for a timestamp: the only messages that pass the checker. */
  #time({ fields, type }: NodeOf<"struct">): Step {
    const parts = fields.map((field) => ({ ...field, step: this.step(field.value) }));
    return (frame) => {
      charge(frame, 40);
      const given: Record<string, bigint> = {};
      for (const { name, step, optional } of parts) {
        const value = unwrap(step(frame), optional, `entry '${name}'`);
        if (value !== undefined && typeof value !== "bigint") return noSuchOverload(value);
        given[name] = value ?? 0n;
      }
      const nanos = (given.seconds ?? 0n) * SECOND + (given.nanos ?? 0n);
      return type.kind === "duration" ? new Duration(nanos) : new Timestamp(nanos);
    };
  }
}

function planType(name: string): Planned {
  const value = findTypeValue(name);
  if (!value) throw new Abort(`reference to undefined type: ${name}`);
  return constant(value);
}

function literal(parts: Planned[], cost: number, build: (frame: Frame) => Value): Planned {
  if (parts.every((part) => part.constant !== undefined)) return constant(build({ cost: 0, limit: 0, slots: [] }));
  const step: Step = (frame) => {
    const value = build(frame);
    charge(frame, cost);
    return value;
  };
  return { step };
}

/** The member that `?value` adds to a literal, if any. */
function unwrap(value: Value, optional: boolean, member: string): Value | undefined {
  if (!optional || value instanceof CelError) return value;
  if (value instanceof Optional) return value.value;
  return new CelError(`cannot initialize optional ${member} from non-optional value ${show(value)}`);
}
