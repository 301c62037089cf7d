import type { NodeOf } from "../core.ts";
import { CelError, CelList, CelMap, noSuchOverload, typeNameOf, type Value } from "../values.ts";
import { BuiltMap, goTypeOf, listOf, show, toInt, weighed } from "./collections.ts";
import { charge, type Frame, type Step } from "./frame.ts";
import type { Planner } from "./planner.ts";

// Each macro runs as a plain loop, and pays what the server's long form of it would cost.

/** The turns of a loop: `enter` sets the loop's variables for one of them. */
interface Turns {
  count: number;
  enter(turn: number): void;
}

type Loop = (frame: Frame, turns: Turns) => Value;

export function planFold(planner: Planner, node: NodeOf<"fold">): Step {
  if (node.form === "bind") return planBind(planner, node);
  const range = planner.step(node.range);
  const [first, second] = planner.enter(node.variables) as [number, number?];
  const loop = planLoop(planner, node, first);
  planner.leave(node.variables);
  return (frame) => {
    const turns = turnsOf(range(frame), frame.slots, first, second);
    if (turns instanceof CelError) return turns;
    const result = loop(frame, turns);
    charge(frame, node.form === "one" ? 2 : 1);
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

function turnsOf(range: Value, slots: Value[], first: number, second: number | undefined): Turns | CelError {
  if (range instanceof CelList) {
    const enter = (turn: number): void => {
      if (second !== undefined) slots[first] = toInt(turn);
      slots[second ?? first] = range.get(turn);
    };
    return { count: range.size, enter };
  }
  if (range instanceof CelMap) {
    const keys = range.keys();
    const enter = (turn: number): void => {
      const key = keys[turn] as Value;
      slots[first] = key;
      if (second === undefined) return;
      const value = range.find(key);
      slots[second] = value === undefined ? new CelError(`no such key: ${show(key)}`) : value;
    };
    return { count: keys.length, enter };
  }
  if (range instanceof CelError) return range;
  const type = goTypeOf(range);
  return new CelError(
    second === undefined ? `got '${type}', expected iterable type` : `unsupported comprehension range type: ${type}`,
  );
}

function planLoop(planner: Planner, node: NodeOf<"fold">, keySlot: number): Loop {
  const filter = node.filter && planner.step(node.filter);
  const { step: body, constant } = planner.plan(node.body);
  switch (node.form) {
    case "all":
    case "exists":
      return quantifier(body, node.form === "exists");
    case "one":
      return (frame, turns) => {
        let count = 0;
        return accumulate(frame, turns, filter, body, 2, () => void count++) ?? count === 1;
      };
    case "list":
      return (frame, turns) => {
        const items: Value[] = [];
        const cost = constant === undefined ? 12 : 2;
        return accumulate(frame, turns, filter, body, cost, (item) => void items.push(item)) ?? weighed(listOf(items));
      };
    default:
      return mapBuilder(filter, body, node.form === "map" ? keySlot : undefined);
  }
}

/** One decisive answer ends the loop, and wins over an error before it. */
function quantifier(body: Step, decisive: boolean): Loop {
  const testCost = decisive ? 3 : 2;
  return (frame, turns) => {
    let error: CelError | undefined;
    for (let turn = 0; turn < turns.count; turn++) {
      charge(frame, testCost + 1);
      turns.enter(turn);
      const value = body(frame);
      if (value === decisive) {
        if (turn + 1 < turns.count) charge(frame, testCost);
        return decisive;
      }
      if (value !== !decisive) error ??= noSuchOverload(value);
    }
    return error ?? !decisive;
  };
}

/** Runs every turn, even after an error. An error of the filter replaces an earlier one; one of the body does not. */
function accumulate(
  frame: Frame,
  turns: Turns,
  filter: Step | undefined,
  body: Step,
  cost: number,
  add: (value: Value) => CelError | undefined,
): CelError | undefined {
  let error: CelError | undefined;
  for (let turn = 0; turn < turns.count; turn++) {
    turns.enter(turn);
    const wanted = filter ? filter(frame) : true;
    if (wanted === true) {
      const value = body(frame);
      charge(frame, cost);
      error ??= typeof value === "object" && value instanceof CelError ? value : add(value);
    } else if (wanted !== false) {
      error = noSuchOverload(wanted);
    }
  }
  return error;
}

/** With a `keySlot` the body gives the value for that key; without one it gives a map of entries. */
function mapBuilder(filter: Step | undefined, body: Step, keySlot: number | undefined): Loop {
  return (frame, turns) => {
    const map = new BuiltMap();
    const insert = (key: Value, value: Value): CelError | undefined => {
      if (map.find(key) !== undefined) return new CelError(`insert failed: key ${show(key)} already exists`);
      map.set(key, value);
      return undefined;
    };
    const add = (value: Value): CelError | undefined => {
      if (keySlot !== undefined) return insert(frame.slots[keySlot] as Value, value);
      if (!(value instanceof CelMap))
        return new CelError(`no such overload: cel.@mapInsert(map, ${typeNameOf(value)})`);
      for (const key of value.keys()) {
        const error = insert(key, value.find(key) ?? null);
        if (error) return error;
      }
      return undefined;
    };
    return accumulate(frame, turns, filter, body, keySlot === undefined ? 2 : 3, add) ?? weighed(map);
  };
}
