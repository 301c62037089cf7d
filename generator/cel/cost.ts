import type { Kubernetes } from "../kube/versions.ts";
import type { Checked } from "./check.ts";
import type { Node, NodeOf } from "./core.ts";
import { extend } from "./cost/path.ts";
import { exactly, larger, type Size, saturate, union } from "./cost/size.ts";
import { type Contents, type Facts, Sizes } from "./cost/sizes.ts";
import type { CallSite } from "./library/declare.ts";

/**
 * The largest size of the value at a path, if known. A path has at least one step. It starts with a variable and goes
 * on with field names as written, "@items", "@keys", "@values" and "@indices". As in the server, a path below a
 * computed value lacks the variable; the server skips the first step all the same.
 */
export type SizeAt = (path: readonly string[]) => bigint | undefined;

/** The server's estimate of the worst cost of one evaluation. It saturates at 2^64 - 1. */
export function estimateCost(checked: Checked, sizeAt: SizeAt): bigint {
  return new Estimator(checked.kubernetes, sizeAt).cost(checked.root);
}

class Estimator {
  readonly #sizes: Sizes;
  readonly #kubernetes: Kubernetes;
  /** Innermost last. A variable's facts are worked out each time that it is read. */
  readonly #scope: { name: string; facts: () => Facts }[] = [];

  constructor(kubernetes: Kubernetes, sizeAt: SizeAt) {
    this.#sizes = new Sizes(sizeAt, kubernetes);
    this.#kubernetes = kubernetes;
  }

  cost(node: Node): bigint {
    return saturate(this.#unsaturated(node));
  }

  #unsaturated(node: Node): bigint {
    switch (node.kind) {
      case "literal":
        return 0n;
      case "ident":
        return this.#read(node, node.name);
      case "select": {
        if (node.typeName) return this.#read(node, node.typeName);
        const cost = this.cost(node.operand);
        if (node.test) return cost;
        this.#sizes.of(node).path = extend(this.#sizes.of(node.operand).path, node.field);
        const owner = node.operand.type.kind;
        return owner === "map" || owner === "object" ? cost + 1n : cost;
      }
      case "call":
        return this.#call(node);
      case "list":
        return 10n + this.#members(node, "list", node.items);
      case "map":
        return 30n + this.#members(node, "map", node.entries);
      case "struct":
        return node.fields.reduce((total, field) => total + this.cost(field.value), 40n);
      case "fold":
        return this.#sizes.tracking ? this.#trackedFold(node) : this.#plainFold(node);
    }
  }

  #read(node: Node, name: string): bigint {
    const variable = this.#scope.findLast((entry) => entry.name === name);
    Object.assign(this.#sizes.of(node), variable ? variable.facts() : { path: extend(undefined, name) });
    return 1n;
  }

  /** Prices a node and, if sizes are tracked, settles its size before a later path can overwrite its own. */
  #operand(node: Node): bigint {
    const cost = this.cost(node);
    if (this.#sizes.tracking) this.#sizes.known(node);
    return cost;
  }

  #members(node: Node, kind: Contents["kind"], members: { key?: Node; value: Node }[]): bigint {
    let cost = 0n;
    let [keys, values]: (Size | undefined)[] = [];
    for (const { key, value } of members) {
      cost += (key ? this.cost(key) : 0n) + this.cost(value);
      if (key) keys = widen(keys, this.#sizes.bounds(key));
      values = widen(values, this.#sizes.bounds(value));
    }
    const contents = { kind, key: keys ?? exactly(kind === "list" ? 1 : 0), value: values ?? exactly(0) };
    if (this.#sizes.tracking) this.#sizes.of(node).contents = contents;
    return cost;
  }

  #call(node: NodeOf<"call">): bigint {
    const sizes = this.#sizes;
    const facts = sizes.of(node);
    const [first, second, third] = node.args as [Node, Node, Node];
    const costs = (node.method ? [...node.args.slice(1), first] : node.args).map((arg) => this.#operand(arg));
    const total = costs.reduce((a, b) => a + b, 0n);
    switch (node.name) {
      case "_&&_":
      case "_||_":
        return total;
      case "_?._":
        return total + 1n;
      case "_?_:_": {
        const [condition, ifTrue, ifFalse] = costs as [bigint, bigint, bigint];
        facts.size = union(sizes.bounds(second), sizes.bounds(third));
        facts.contents = merge(sizes.of(second).contents, sizes.of(third).contents);
        return condition + larger(ifTrue, ifFalse);
      }
      case "dyn":
        if (sizes.tracking) Object.assign(facts, { size: sizes.known(first), contents: sizes.of(first).contents });
        return total + 1n;
      case "_+_":
        facts.contents = merge(sizes.of(first).contents, sizes.of(second).contents);
    }
    return total + this.#dearestOverload(node);
  }

  #dearestOverload(node: NodeOf<"call">): bigint {
    const sizes = this.#sizes;
    const facts = sizes.of(node);
    const arg = (index: number): Node => node.args[index] as Node;
    const site: CallSite = {
      args: node.args,
      kubernetes: this.#kubernetes,
      size: (index) => sizes.bounds(arg(index)),
      computedSize: (index) => (sizes.tracking ? sizes.known(arg(index)) : sizes.computed(arg(index))),
      itemSize: (index) => sizes.items(arg(index)),
    };
    let dearest = 0n;
    let size: Size | undefined;
    for (const overload of node.overloads) {
      const estimate = overload.price?.estimate(site) ?? { cost: 1n };
      dearest = larger(dearest, estimate.cost);
      if (estimate.size) size = widen(size, estimate.size);
      const container = node.name === "_[_]" ? overload.params[0]?.kind : undefined;
      if (container === "list" || container === "map") {
        size = sizes.of(arg(0)).contents?.value;
        facts.path = extend(sizes.of(arg(0)).path, container === "list" ? "@items" : "@values");
      }
      if (sizes.tracking) size ??= sizes.known(node);
    }
    facts.size = size ?? facts.size;
    return dearest;
  }

  /** Before 1.33 every macro is as large as its range, and only the variable of a typed range has a path. */
  #plainFold(node: NodeOf<"fold">): bigint {
    const { range } = node;
    const setUp = this.cost(range) + this.cost(node.init);
    const step = { list: "@items", map: "@keys" }[range.type.kind as string];
    const outer = this.#scope.length;
    if (node.form !== "bind") this.#scope.push({ name: node.accumulator, facts: () => ({}) });
    this.#scope.push({
      name: node.variables[0] as string,
      facts: () => ({ path: step ? extend(this.#sizes.of(range).path, step) : undefined }),
    });
    const turn = this.cost(node.condition) + this.cost(node.step);
    const result = this.cost(node.result);
    this.#scope.length = outer;
    const turns = this.#sizes.bounds(range);
    this.#sizes.of(node).size = turns;
    return setUp + result + turns.max * turn;
  }

  #trackedFold(node: NodeOf<"fold">): bigint {
    const sizes = this.#sizes;
    const { range, init, result } = node;
    const setUp = this.cost(range) + this.cost(init);
    const outer = this.#scope.length;
    this.#declare(node.accumulator, { ...sizes.of(init), size: undefined, fallback: sizes.known(init) });
    if (node.form === "bind") {
      const cost = setUp + this.cost(result);
      this.#scope.length = outer;
      Object.assign(sizes.of(node), { size: sizes.known(result), contents: sizes.of(result).contents });
      return cost;
    }
    this.#declareLoopVariables(node);
    const turn = this.cost(node.condition) + this.cost(node.step);
    const finish = this.cost(result);
    this.#scope.length = outer;
    const turns = sizes.bounds(range);
    const built = { size: turns, contents: sizes.of(node.step).contents };
    Object.assign(sizes.of(node), init.kind === "literal" ? { size: exactly(1) } : built);
    return setUp + finish + turns.max * turn;
  }

  #declareLoopVariables({ range, variables }: NodeOf<"fold">): void {
    const { path, contents } = this.#sizes.of(range);
    const isList = (contents ?? range.type).kind === "list";
    const key = { step: isList ? "@indices" : "@keys", size: contents?.key };
    const value = { step: isList ? "@items" : "@values", size: contents?.value };
    variables.forEach((name, index) => {
      const { step, size } = index === 1 || (isList && variables.length === 1) ? value : key;
      this.#declare(name, { path: extend(path, step), fallback: size });
    });
  }

  #declare(name: string, facts: Facts): void {
    this.#scope.push({ name, facts: () => facts });
  }
}

function widen(size: Size | undefined, by: Size): Size {
  return size ? union(size, by) : by;
}

function merge(a: Contents | undefined, b: Contents | undefined): Contents | undefined {
  return a && b && { kind: a.kind, key: union(a.key, b.key), value: union(a.value, b.value) };
}
