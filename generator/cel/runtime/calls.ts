import { codePointCount } from "../../kube/formats/text.ts";
import type { Node, NodeOf } from "../core.ts";
import type { Overload, Price, Run } from "../library/declare.ts";
import { patternCost, readCost, shorterReadCost, sizeOf } from "../library/prices.ts";
import { compileRegex } from "../regex.ts";
import { CelError, CelList, keptError, noSuchOverload, Optional, Uint, type Value } from "../values.ts";
import { listOf, unhashable, wholeNumber } from "./collections.ts";
import { dispatch } from "./dispatch.ts";
import { Abort, charge, type Step } from "./frame.ts";
import { constant, type Planned, type Planner } from "./planner.ts";

const CONVERSIONS = new Set([
  "bool",
  "bytes",
  "double",
  "duration",
  "dyn",
  "int",
  "string",
  "timestamp",
  "type",
  "uint",
]);

export function planCall(planner: Planner, node: NodeOf<"call">): Planned {
  const { name, overloads } = node;
  const { kubernetes } = planner;
  const args = node.args.map((arg: Node) => planner.plan(arg));
  const steps = args.map((arg) => arg.step);
  const [first, second] = steps as [Step, Step];
  if (name === "_&&_" || name === "_||_") return { step: planLogic(steps, name === "_||_") };
  if (name === "or" || name === "orValue")
    return { step: planFallback(first, second, name === "orValue", kubernetes.has("celArgumentChecks")) };
  if (name === "!_") return { step: planNot(first) };
  const [operand, argument] = args.map((arg) => arg.constant);
  if (CONVERSIONS.has(name) && operand !== undefined) {
    const value = operand instanceof CelError ? operand : dispatch(node, kubernetes)(operand);
    if (value instanceof CelError) throw new Abort(value.message);
    return constant(value);
  }
  if (name === "@in" && overloads.length === 1 && argument instanceof CelList) {
    const planned = planMembership(first, argument.toArray());
    if (planned) return planned;
  }
  if ((name === "matches" || name === "find" || name === "findAll") && typeof argument === "string") {
    return { step: planRegex(node, steps, argument) };
  }
  // With several overloads left, only a price that the server looks up by function name applies.
  const price = (overloads.length === 1 ? overloads[0] : overloads.find((overload) => overload.price?.byName))?.price;
  const hasty = steps.length > 2 || name === "format" || (overloads.length > 1 && !overloads[0]?.unguarded);
  if ((name === "_==_" || name === "_!=_") && typeof argument === "string") {
    return { step: planTextEquality(dispatch(node, kubernetes), first, argument, name === "_==_") };
  }
  if (name === "_==_" || name === "_!=_")
    return { step: planEquality(dispatch(node, kubernetes), steps, price, name === "_==_") };
  return { step: planStrict(dispatch(node, kubernetes), steps, price, hasty) };
}

/** A comparison with a string literal, whose own cost is known. */
function planTextEquality(run: Run, operand: Step, text: string, wanted: boolean): Step {
  const textCost = readCost(text);
  return (frame) => {
    const value = operand(frame);
    if (typeof value !== "string") {
      charge(frame, Math.min(readCost(value), textCost));
      return value instanceof CelError ? value : run(value, text);
    }
    const same = value === text;
    charge(frame, same || value.length >= 2 * text.length ? textCost : Math.min(readCost(value), textCost));
    return same === wanted;
  };
}

/** Two scalars of one type, which most comparisons are between, need no call. */
function planEquality(run: Run, steps: Step[], price: Price | undefined, wanted: boolean): Step {
  const [first, second] = steps as [Step, Step];
  return (frame) => {
    const a = first(frame);
    const b = second(frame);
    if (typeof a === "string" && typeof b === "string") {
      charge(frame, shorterReadCost(a, b));
      return (a === b) === wanted;
    }
    if (typeof a === "bigint" && typeof b === "bigint") {
      charge(frame, 1);
      return (a === b) === wanted;
    }
    charge(frame, price?.actual?.(a, b) ?? 1);
    if (a instanceof CelError) return a;
    return b instanceof CelError ? b : run(a, b);
  };
}

/** One decisive term wins over an error in any other. */
function planLogic(terms: Step[], decisive: boolean): Step {
  return (frame) => {
    let error: CelError | undefined;
    for (let at = 0; at < terms.length; at++) {
      const value = (terms[at] as Step)(frame);
      if (value === decisive) return decisive;
      if (typeof value !== "boolean") error = keptError(error, value);
    }
    return error ?? !decisive;
  };
}

function planNot(operand: Step): Step {
  return (frame) => {
    const value = operand(frame);
    charge(frame, 1);
    return typeof value === "boolean" ? !value : noSuchOverload(value);
  };
}

function planFallback(first: Step, second: Step, unwrap: boolean, isStrict: boolean): Step {
  return (frame) => {
    const optional = first(frame);
    if (!(optional instanceof Optional)) return isStrict ? noSuchOverload(optional) : optional;
    if (optional.value === undefined) return second(frame);
    return unwrap ? optional.value : optional;
  };
}

/** `in` a constant list of scalars is a lookup, and free. */
function planMembership(operand: Step, items: Value[]): Planned | undefined {
  if (items.length === 0) return constant(false);
  if (items.some((item) => typeof item === "object" && !(item instanceof Uint))) return undefined;
  const members = new Set<Value>();
  for (const item of items) {
    const whole = wholeNumber(item);
    if (whole !== undefined) members.add(whole).add(Number(whole));
    else if (!Number.isNaN(item)) members.add(item);
  }
  const step: Step = (frame) => {
    const value = operand(frame);
    if (typeof value !== "object") return members.has(value);
    if (value instanceof Uint8Array) unhashable();
    return value instanceof CelError ? value : value instanceof Uint && members.has(value.value);
  };
  return { step };
}

/** A constant pattern is compiled once, and a bad one stops the rule from being installed. */
function planRegex({ name, overloads }: NodeOf<"call">, [operand, , limit]: Step[], pattern: string): Step {
  const regex = compileRegex(pattern);
  if (typeof regex === "string") throw new Abort(regex);
  const length = codePointCount(pattern);
  const priced = (overloads[0] as Overload).price !== undefined;
  return (frame) => {
    const text = (operand as Step)(frame);
    if (typeof text === "object" && text instanceof CelError) return text;
    const count = limit ? limit(frame) : -1n;
    charge(frame, priced ? patternCost(sizeOf(text), length) : 1);
    if (typeof text !== "string") return noSuchOverload(count);
    if (name === "matches") return regex.test(text);
    if (name === "find") return regex.find(text);
    return typeof count === "bigint" ? listOf(regex.findAll(text, Number(count))) : noSuchOverload(count);
  };
}

/**
 * A call that fails if an argument does. It pays first where it can, so that it never starts what it cannot afford.
 * A `hasty` one skips the arguments after a failed one, and is then free.
 */
function planStrict(run: Run, steps: Step[], price: Price | undefined, hasty: boolean): Step {
  const [first, second] = steps as [Step, Step];
  const cost = price?.actual;
  const costOfResult = price?.ofResult;
  if (steps.length === 1 && !costOfResult) {
    return (frame) => {
      const a = first(frame);
      charge(frame, cost ? cost(a, null) : 1);
      return a instanceof CelError ? a : run(a);
    };
  }
  if (steps.length === 2 && !costOfResult && !hasty) {
    return (frame) => {
      const a = first(frame);
      const b = second(frame);
      charge(frame, cost ? cost(a, b) : 1);
      if (typeof a === "object" && a instanceof CelError) return a;
      return typeof b === "object" && b instanceof CelError ? b : run(a, b);
    };
  }
  return (frame) => {
    const args: Value[] = [];
    let error: CelError | undefined;
    for (const step of steps) {
      if (error && hasty) return error;
      const value = step(frame);
      if (value instanceof CelError) error ??= value;
      args.push(value);
    }
    if (!costOfResult) charge(frame, cost ? cost(args[0] ?? null, args[1] ?? null) : 1);
    const result = error ?? run(...args);
    if (costOfResult) charge(frame, costOfResult(result));
    return result;
  };
}
