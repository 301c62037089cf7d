import type { Kubernetes } from "../../kube/versions.ts";
import type { CompileError } from "../compile-errors.ts";
import { type Item, type Node, type NodeOf, TooComplex } from "../core.ts";
import type { Overload } from "../library/declare.ts";
import { findOverloads, findType } from "../library/index.ts";
import { RESERVED_WORDS } from "../syntax/parser.ts";
import { BOOL, type CelType, DYN, INT, listType, mapType, optionalType } from "../types.ts";
import { formatType, isDyn, mapArguments, moreGeneral, runtimeName, sameType, Unifier } from "./unify.ts";

const ERROR: CelType = { kind: "error" };
/** With macros spelt out. The later stages recurse, and this keeps them within the stack. */
const MAX_DEPTH = 750;

/** Gives each node its type, and each call the overloads that fit. */
export class Checker {
  readonly errors: CompileError[] = [];
  readonly references = new Set<string>();
  readonly #unifier = new Unifier();
  readonly #nodes = new Set<Node>();
  readonly #kubernetes: Kubernetes;
  /** Innermost last. */
  readonly #scope: [string, CelType][];
  #depth = 0;

  constructor(kubernetes: Kubernetes, variables: Readonly<Record<string, CelType>>) {
    this.#kubernetes = kubernetes;
    this.#scope = Object.entries(variables);
  }

  run(root: Node): void {
    this.#check(root);
    for (const node of this.#nodes) node.type = this.#unifier.resolve(node.type, true);
  }

  #check(node: Node): CelType {
    if (++this.#depth > MAX_DEPTH) throw new TooComplex();
    const type = this.#infer(node);
    this.#depth--;
    if (this.#nodes.has(node) && !sameType(node.type, type)) {
      const types = `old:${formatType(node.type)}, new:${formatType(type)}`;
      this.#report(node, `incompatible type already exists for expression: ${types}`);
    } else {
      node.type = type;
    }
    this.#nodes.add(node);
    return node.type;
  }

  #infer(node: Node): CelType {
    switch (node.kind) {
      case "literal":
        return node.type;
      case "ident": {
        const type = this.#lookUp(node.name);
        if (!type) return this.#undeclared(node, node.name);
        node.name = unrooted(node.name);
        this.references.add(node.name);
        return type;
      }
      case "select":
        return this.#select(node);
      case "call":
        return this.#call(node);
      case "list": {
        let item: CelType | undefined;
        for (const next of node.items) item = this.#join(item, this.#item(next));
        return listType(item ?? this.#unifier.fresh());
      }
      case "map": {
        let [key, value]: (CelType | undefined)[] = [];
        for (const entry of node.entries) {
          key = this.#join(key, this.#check(entry.key));
          value = this.#join(value, this.#item(entry));
        }
        return mapType(key ?? this.#unifier.fresh(), value ?? this.#unifier.fresh());
      }
      case "struct":
        return this.#struct(node);
      case "fold":
        return this.#fold(node);
    }
  }

  #lookUp(written: string): CelType | undefined {
    const name = unrooted(written);
    return this.#scope.findLast((variable) => variable[0] === name)?.[1] ?? findType(name, this.#kubernetes);
  }

  #select(node: NodeOf<"select">): CelType {
    const name = dottedName(node);
    const named = name === undefined ? undefined : this.#lookUp(name);
    if (name !== undefined && named && named.kind !== "type") {
      // A variable whose name has a dot.
      return this.#infer(Object.assign(node as Node, { kind: "ident", name }));
    }
    if (name !== undefined && named) {
      node.typeName = unrooted(name);
      return named;
    }
    const type = this.#field(node, node.operand, node.field, false);
    return node.test ? BOOL : type;
  }

  #field(node: Node, operand: Node, name: string, optional: boolean): CelType {
    const whole = this.#unifier.resolve(this.#check(operand));
    const owner = whole.kind === "optional" ? whole.value : whole;
    let type = DYN;
    if (owner.kind === "map") {
      type = owner.value;
    } else if (owner.kind === "object") {
      const keyword = RESERVED_WORDS.has(name) && this.#kubernetes.has("celKeywordFields");
      const field = owner.fields.get(name) ?? (keyword ? owner.fields.get(`__${name}__`) : undefined);
      type = field ?? this.#report(node, `undefined field '${name}'`);
    } else if (owner.kind === "opaque" && owner.name.startsWith("kubernetes.")) {
      type = this.#report(node, `unexpected failed resolution of '${owner.name}'`);
    } else if (owner.kind === "param") {
      this.#unifier.unify([DYN], [owner]);
    } else if (!isDyn(owner) && owner.kind !== "error") {
      this.#report(node, `type '${formatType(owner)}' does not support field selection`);
    }
    return optional || whole.kind === "optional" ? optionalType(type) : type;
  }

  #call(node: NodeOf<"call">): CelType {
    const [first, second] = node.args as [Node, Node];
    if (node.name === "_?._") return this.#field(node, first, (second as NodeOf<"literal">).value as string, true);
    for (const arg of node.method ? node.args.slice(1) : node.args) this.#check(arg);
    if (node.name === "_&&_" || node.name === "_||_") {
      const wrong = node.args.filter((arg) => !this.#unifier.unify([arg.type], [BOOL]));
      for (const arg of wrong) this.#mismatch(arg, BOOL, arg.type);
      return wrong.length > 0 ? ERROR : BOOL;
    }
    if (node.method) {
      const prefix = dottedName(first);
      if (prefix !== undefined && findOverloads(unrooted(`${prefix}.${node.name}`), this.#kubernetes).length > 0) {
        Object.assign(node, { name: `${prefix}.${node.name}`, method: false, args: node.args.slice(1) });
      } else {
        this.#check(first);
      }
    }
    const overloads = findOverloads(unrooted(node.name), this.#kubernetes);
    if (overloads.length === 0) return this.#undeclared(node, node.name);
    node.name = unrooted(node.name);
    return this.#resolve(node, overloads);
  }

  #resolve(node: NodeOf<"call">, overloads: Overload[]): CelType {
    const actual = node.args.map((arg) => arg.type);
    let result: CelType | undefined;
    node.overloads = [];
    for (const overload of overloads) {
      if (overload.method !== node.method) continue;
      const signature = overload.generic ? this.#instantiate(overload) : overload;
      if (!this.#unifier.unify(actual, signature.params)) continue;
      node.overloads.push(overload);
      const type = this.#unifier.resolve(signature.result);
      result = result && !sameType(result, type) ? DYN : type;
    }
    if (result) return result;
    const shown = actual.map((type) => formatType(this.#unifier.resolve(type, true)));
    const target = node.method ? `${shown.shift()}.` : "";
    return this.#report(
      node,
      `found no matching overload for '${node.name}' applied to '${target}(${shown.join(", ")})'`,
    );
  }

  #instantiate({ params, result }: Overload): Pick<Overload, "params" | "result"> {
    const variables: Record<string, CelType> = {};
    const rename = (type: CelType): CelType => {
      if (type.kind !== "param") return mapArguments(type, rename);
      variables[type.name] ??= this.#unifier.fresh();
      return variables[type.name] as CelType;
    };
    return { params: params.map(rename), result: rename(result) };
  }

  #item({ value, optional }: Item): CelType {
    const type = this.#check(value);
    if (!optional) return type;
    if (type.kind === "optional") return type.value;
    if (!isDyn(type)) this.#mismatch(value, optionalType(type), type);
    return type;
  }

  #join(before: CelType | undefined, next: CelType): CelType {
    if (!before) return next;
    return this.#unifier.unify([before], [next]) ? moreGeneral(before, next) : DYN;
  }

  #struct(node: NodeOf<"struct">): CelType {
    const named = this.#lookUp(node.name);
    if (!named) return this.#undeclared(node, node.name);
    let type =
      named.kind === "type" ? (named.of ?? named) : this.#report(node, `'${runtimeName(named)}' is not a type`);
    const isTime = type.kind === "duration" || type.kind === "timestamp";
    if (!isTime && type !== ERROR) type = this.#report(node, `'${runtimeName(type)}' is not a message type`);
    for (const field of node.fields) {
      const actual = this.#item(field);
      if (!isTime && named.kind !== "type") {
        this.#report(field, `unexpected failed resolution of '${unrooted(node.name)}'`);
      } else if (!isTime || (field.name !== "seconds" && field.name !== "nanos")) {
        this.#report(field, `undefined field '${field.name}'`);
      } else if (!this.#unifier.unify([INT], [actual])) {
        const message = `expected type of field '${field.name}' is 'int' but provided type is '${formatType(actual)}'`;
        this.#report(field, message);
      }
    }
    return type;
  }

  #fold(node: NodeOf<"fold">): CelType {
    this.#check(node.range);
    const sum = this.#check(node.init);
    const types = this.#loopTypes(node.range, node.variables.length === 2);
    const outer = this.#scope.push([node.accumulator, sum]);
    this.#scope.push(...node.variables.map((name, index): [string, CelType] => [name, types[index] as CelType]));
    this.#check(node.condition);
    const step = this.#check(node.step);
    if (!this.#unifier.unify([sum], [step])) this.#mismatch(node.step, sum, step);
    this.#scope.length = outer;
    const result = this.#check(node.result);
    this.#scope.pop();
    return this.#unifier.resolve(result);
  }

  #loopTypes(range: Node, paired: boolean): CelType[] {
    const type = this.#unifier.resolve(range.type);
    if (type.kind === "list") return paired ? [INT, type.item] : [type.item];
    if (type.kind === "map") return [type.key, type.value];
    if (type.kind === "dyn" || type.kind === "error" || type.kind === "param") {
      this.#unifier.unify([DYN], [type]);
      return [DYN, DYN];
    }
    const problem = "cannot be range of a comprehension (must be list, map, or dynamic)";
    return [this.#report(range, `expression of type '${formatType(type)}' ${problem}`), ERROR];
  }

  #undeclared(node: Node, name: string): CelType {
    return this.#report(node, `undeclared reference to '${name}' (in container '')`);
  }

  #mismatch(node: Node, wanted: CelType, found: CelType): void {
    this.errors.push(mismatch(node, wanted, found));
  }

  #report({ offset }: { offset: number }, message: string): CelType {
    this.errors.push({ offset, message });
    return ERROR;
  }
}

export function mismatch({ offset }: Node, wanted: CelType, found: CelType): CompileError {
  return { offset, message: `expected type '${formatType(wanted)}' but found '${formatType(found)}'` };
}

function unrooted(name: string): string {
  return name[0] === "." ? name.slice(1) : name;
}

function dottedName(node: Node): string | undefined {
  if (node.kind === "ident") return node.name;
  const prefix = node.kind === "select" && !node.test ? dottedName(node.operand) : undefined;
  return prefix && `${prefix}.${(node as NodeOf<"select">).field}`;
}
