import type { Node } from "../core.ts";
import {
  CelError,
  CelList,
  CelMap,
  CelObject,
  noSuchOverload,
  Optional,
  typeNameOf,
  Uint,
  type Value,
} from "../values.ts";
import { goTypeOf, NONE, show, wholeNumber } from "./collections.ts";
import { Abort, charge, type Frame, type Step } from "./frame.ts";
import type { Planner } from "./planner.ts";

// Variables, fields, indexes and conditionals. The server treats a run of them as one "attribute", which costs 1 and
// 1 more for each field or index. The first 1 is waived for a conditional, for its branches, for an index and for `has`.

interface Link {
  /** The key, or how to get it. */
  key: Value;
  compute: Step | undefined;
  optional: boolean;
}

/** Whether the last link only tests for a field. As the branch of a conditional, `has(a.?b.c)` gives `a.?b.c`. */
type Test = false | "has" | "branch";

const LINKS = new Set(["_[_]", "_[?_]", "_?._"]);

export function isAccess(node: Node): boolean {
  if (node.kind === "call") return LINKS.has(node.name) || node.name === "_?_:_";
  return node.kind === "select" ? !node.typeName : node.kind === "ident" && node.type.kind !== "type";
}

export function planAccess(planner: Planner, node: Node, waived = false): Step {
  const test: Test = node.kind === "select" && node.test && (waived ? "branch" : "has");
  const keys: { key: Node | string; optional: boolean }[] = [];
  let root = node;
  for (;;) {
    if (root.kind === "select" && !root.typeName && (root === node || !root.test)) {
      keys.unshift({ key: root.field, optional: false });
      root = root.operand;
    } else if (root.kind === "call" && LINKS.has(root.name)) {
      keys.unshift({ key: root.args[1] as Node, optional: root.name !== "_[_]" });
      root = root.args[0] as Node;
    } else {
      break;
    }
  }
  const conditional = root.kind === "call" && root.name === "_?_:_" ? root.args : undefined;
  const cost = waived || test || conditional ? 0 : 1;
  if (root.kind === "ident" && isAccess(root)) {
    const slot = planner.slotOf(root.name);
    if (keys.length === 0) return planVariable(slot, cost);
    const chain = planChain((frame) => frame.slots[slot] as Value, planLinks(planner, keys), test, cost);
    const field = keys.length === 1 ? keys[0]?.key : undefined;
    return typeof field === "string"
      ? planField(slot, interned(field), test !== false, cost + 1, planner.loops > 1, chain)
      : chain;
  }
  if (keys.length === 0) return conditional ? planConditional(planner, conditional) : planBranch(planner, root);
  const start = conditional ? planConditional(planner, conditional) : planner.step(root);
  return planChain(start, planLinks(planner, keys), test, cost);
}

/** A conditional's branch that is no access. It is read as a variable is, but for nothing. */
function planBranch(planner: Planner, node: Node): Step {
  const { step, constant } = planner.plan(node);
  if (typeof constant === "boolean") return step;
  return (frame) => {
    const value = step(frame);
    return typeof value === "object" && value instanceof Optional ? rewrap(value) : value;
  };
}

function planVariable(slot: number, cost: number): Step {
  return (frame) => {
    charge(frame, cost);
    const value = frame.slots[slot] as Value;
    return typeof value === "object" && value instanceof Optional ? rewrap(value) : value;
  };
}

/** `variable.field`, which most of any rule consists of. `general` takes the unusual cases. */
function planField(slot: number, field: string, test: boolean, cost: number, often: boolean, general: Step): Step {
  return (frame) => {
    const owner = frame.slots[slot];
    if (!(owner instanceof CelMap)) return general(frame);
    const value = often ? owner.field(field) : owner.find(field);
    if (value === undefined && !test) return general(frame);
    charge(frame, cost);
    return test && !(typeof value === "object" && value instanceof CelError) ? value !== undefined : (value as Value);
  };
}

/** The engine's one copy of a name, which it compares by address. A slice of the source is compared by content. */
function interned(name: string): string {
  return Object.keys({ [name]: true })[0] as string;
}

function planLinks(planner: Planner, keys: { key: Node | string; optional: boolean }[]): Link[] {
  return keys.map(({ key, optional }) => {
    if (typeof key === "string") return { key, compute: undefined, optional };
    const { step, constant } = isAccess(key) ? { step: planAccess(planner, key, true) } : planner.plan(key);
    if (constant === undefined) return { key: null, compute: step, optional };
    if (!isKey(constant)) throw new Abort(invalidKey(constant).message);
    return { key: constant, compute: undefined, optional };
  });
}

function planConditional(planner: Planner, args: Node[]): Step {
  const condition = planner.step(args[0] as Node);
  const [ifTrue, ifFalse] = args.slice(1).map((branch) => planAccess(planner, branch, true)) as [Step, Step];
  return (frame) => {
    const value = condition(frame);
    if (value === true) return ifTrue(frame);
    return value === false ? ifFalse(frame) : noSuchOverload(value);
  };
}

function planChain(start: Step, links: Link[], test: Test, cost: number): Step {
  const plain = links.every((link) => typeof link.key === "string" && !link.optional);
  const keys = plain ? links.map((link) => interned(link.key as string)) : [];
  const last = keys.length - 1;
  return (frame) => {
    let value = start(frame);
    let at = 0;
    // Fields of maps that have them, which is nearly every case.
    while (at <= last && value instanceof CelMap) {
      const next = value.find(keys[at] as string);
      if (at === last && (test || next !== undefined)) {
        charge(frame, cost + keys.length);
        return test && !(next instanceof CelError) ? next !== undefined : (next as Value);
      }
      if (!(next instanceof CelMap)) break;
      value = next;
      at++;
    }
    charge(frame, cost + at);
    return follow(frame, value, links, at, test);
  };
}

/** Once a link is optional, or the start is, so are all the links after it. */
function follow(frame: Frame, start: Value, links: Link[], from: number, test: Test): Value {
  let optional = start instanceof Optional;
  let value: Value | undefined = start instanceof Optional ? rewrap(start).value : start;
  for (let at = from; at < links.length && value !== undefined; at++) {
    if (value instanceof CelError) return value;
    const link = links[at] as Link;
    const key = link.compute ? link.compute(frame) : link.key;
    const next: Value | undefined = isKey(key) ? lookUp(value, key) : invalidKey(key);
    optional ||= link.optional;
    if (!optional || (next !== undefined && !(next instanceof CelError))) charge(frame, 1);
    if (next instanceof CelError) return next;
    if (next === undefined && !optional && !(test && at === links.length - 1)) {
      return new CelError(`${value instanceof CelList ? "index out of bounds" : "no such key"}: ${show(key)}`);
    }
    value = next;
  }
  if (test === "has" || (test && !optional)) return value !== undefined;
  if (value === undefined) return NONE;
  return optional ? new Optional(value) : value;
}

function rewrap(optional: Optional): Optional {
  return optional.value instanceof CelObject ? new Optional(optional.value.bare()) : optional;
}

function isKey(key: Value): boolean {
  return typeof key !== "object" || key instanceof Uint;
}

function invalidKey(key: Value): CelError {
  return key instanceof CelError ? key : new CelError(`invalid qualifier type: ${goTypeOf(key)}`);
}

function lookUp(owner: Value, key: Value): Value | undefined {
  if (owner instanceof CelMap) return owner.find(key);
  if (!(owner instanceof CelList)) return undefined;
  if (typeof key === "bigint" && key >= 0n && Number(key) < owner.size) return owner.get(Number(key));
  if (typeof key === "string" || typeof key === "boolean") {
    return new CelError(`unsupported index type '${typeNameOf(key)}' in list`);
  }
  const index = wholeNumber(key);
  if (index === undefined || BigInt.asIntN(64, index) !== index) {
    return new CelError(`unsupported index value ${show(key)} in list`);
  }
  if (index < 0n || index >= owner.size) return undefined;
  if (typeof key !== "bigint" && !owner.convertsIndexes) return new CelError(`unsupported index: ${show(key)}`);
  return owner.get(Number(index));
}
