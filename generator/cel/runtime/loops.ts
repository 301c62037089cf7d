import type { NodeOf } from "../core.ts";
import { CelError, CelList, CelMap, keptError, noSuchOverload, typeNameOf, type Value } from "../values.ts";
import { BuiltMap, goTypeOf, listOf, show, toInt, weighed } from "./collections.ts";
import { charge, type Frame, type Step } from "./frame.ts";
import type { Planner } from "./planner.ts";

// Each macro runs as a plain loop, and pays what the server's long form of it would cost.

/** A list, or a map with its keys. */
interface Turns {
  count: number;
  range: CelList | CelMap;
  keys: readonly Value[] | undefined;
}

/** Sets the loop's variables for one turn. */
type Enter = (slots: Value[], turns: Turns, turn: number) => void;
type Loop = (frame: Frame, turns: Turns) => Value;

interface Parts {
  enter: Enter;
  filter: Step | undefined;
  body: Step;
  /** Of a turn that passes the filter, apart from the body. */
  cost: number;
}

export function planFold(planner: Planner, node: NodeOf<"fold">): Step {
  if (node.form === "bind") return planBind(planner, node);
  const range = planner.step(node.range);
  const [first, second] = planner.enter(node.variables) as [number, number?];
  const enter = planEnter(first, second, planner.loops++ > 0);
  const loop = planLoop(planner, node, enter, first);
  planner.loops--;
  planner.leave(node.variables);
  const resultCost = node.form === "one" ? 2 : 1;
  return (frame) => {
    const value = range(frame);
    const turns = turnsOf(value);
    if (!turns) return notIterable(value, second !== undefined);
    const result = loop(frame, turns);
    charge(frame, resultCost);
    return result;
  };
}

function planBind(planner: Planner, node: NodeOf<"fold">): Step {
  const init = planner.step(node.init);
  const [slot] = planner.enter([node.accumulator]) as [number];
  // The server works out the value only when it is first read.
  const result = planner.step(node.result);
  const used = planner.isRead(slot);
  planner.leave([node.accumulator]);
  return (frame) => {
    if (used) frame.slots[slot] = init(frame);
    return result(frame);
  };
}

function turnsOf(range: Value): Turns | undefined {
  if (range instanceof CelList) return { count: range.size, range, keys: undefined };
  if (!(range instanceof CelMap)) return undefined;
  const keys = range.keys();
  return { count: keys.length, range, keys };
}

function notIterable(range: Value, paired: boolean): CelError {
  if (range instanceof CelError) return range;
  const type = goTypeOf(range);
  return new CelError(
    paired ? `unsupported comprehension range type: ${type}` : `got '${type}', expected iterable type`,
  );
}

function planEnter(first: number, second: number | undefined, nested: boolean): Enter {
  return (slots, { range, keys }, turn) => {
    if (!keys) {
      if (second !== undefined) slots[first] = toInt(turn);
      slots[second ?? first] = nested ? (range as CelList).visit(turn) : (range as CelList).get(turn);
      return;
    }
    const key = keys[turn] as Value;
    slots[first] = key;
    if (second === undefined) return;
    const value = (range as CelMap).find(key);
    slots[second] = value === undefined ? new CelError(`no such key: ${show(key)}`) : value;
  };
}

function planLoop(planner: Planner, node: NodeOf<"fold">, enter: Enter, keySlot: number): Loop {
  const filter = node.filter && planner.step(node.filter);
  const { step: body, constant } = planner.plan(node.body);
  const costing = (cost: number): Parts => ({ enter, filter, body, cost });
  switch (node.form) {
    case "all":
    case "exists":
      return quantifier(enter, body, node.form === "exists");
    case "one": {
      const parts = costing(2);
      return (frame, turns) => {
        const hits: Value[] = [];
        return accumulate(frame, turns, parts, hits, append) ?? hits.length === 1;
      };
    }
    case "list": {
      const parts = costing(constant === undefined ? 12 : 2);
      return (frame, turns) => {
        const items: Value[] = [];
        return accumulate(frame, turns, parts, items, append) ?? weighed(listOf(items));
      };
    }
    case "map":
      return mapBuilder(costing(3), (map, value, frame) => insert(map, frame.slots[keySlot] as Value, value));
    default:
      return mapBuilder(costing(2), insertAll);
  }
}

/** One decisive answer ends the loop, and wins over an error before it. */
function quantifier(enter: Enter, body: Step, decisive: boolean): Loop {
  const testCost = decisive ? 3 : 2;
  return (frame, turns) => {
    let error: CelError | undefined;
    for (let turn = 0; turn < turns.count; turn++) {
      charge(frame, testCost + 1);
      enter(frame.slots, turns, turn);
      const value = body(frame);
      if (value === decisive) {
        if (turn + 1 < turns.count) charge(frame, testCost);
        return decisive;
      }
      if (value !== !decisive) error = keptError(error, value);
    }
    return error ?? !decisive;
  };
}

type Add<Sum> = (sum: Sum, value: Value, frame: Frame) => CelError | undefined;

/** Runs every turn, even after an error. An error of the filter replaces an earlier one; one of the body does not. */
function accumulate<Sum>(frame: Frame, turns: Turns, parts: Parts, sum: Sum, add: Add<Sum>): CelError | undefined {
  const { enter, filter, body, cost } = parts;
  let error: CelError | undefined;
  for (let turn = 0; turn < turns.count; turn++) {
    enter(frame.slots, turns, turn);
    const wanted = filter ? filter(frame) : true;
    if (wanted === true) {
      const value = body(frame);
      charge(frame, cost);
      error ??= value instanceof CelError ? value : add(sum, value, frame);
    } else if (wanted !== false) {
      error = noSuchOverload(wanted);
    }
  }
  return error;
}

function append(items: Value[], item: Value): undefined {
  items.push(item);
}

function mapBuilder(parts: Parts, add: Add<BuiltMap>): Loop {
  return (frame, turns) => {
    const map = new BuiltMap();
    return accumulate(frame, turns, parts, map, add) ?? weighed(map);
  };
}

function insert(map: BuiltMap, key: Value, value: Value): CelError | undefined {
  if (map.find(key) !== undefined) return new CelError(`insert failed: key ${show(key)} already exists`);
  map.set(key, value);
  return undefined;
}

function insertAll(map: BuiltMap, entries: Value): CelError | undefined {
  if (!(entries instanceof CelMap))
    return new CelError(`no such overload: cel.@mapInsert(map, ${typeNameOf(entries)})`);
  for (const key of entries.keys()) {
    const error = insert(map, key, entries.find(key) ?? null);
    if (error) return error;
  }
  return undefined;
}
