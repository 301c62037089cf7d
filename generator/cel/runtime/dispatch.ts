import type { Kubernetes } from "../../kube/versions.ts";
import { runtimeName } from "../checker/unify.ts";
import type { NodeOf } from "../core.ts";
import type { Overload, Run } from "../library/declare.ts";
import { findOverloads } from "../library/index.ts";
import { STORED } from "../parse.ts";
import type { CelType } from "../types.ts";
import { CelError, CelList, typeNameOf, type Value } from "../values.ts";

/** A list is judged by its first item alone. */
function hasType(value: Value, type: CelType): boolean {
  if (takesAnything(type)) return true;
  if (type.kind !== "list") return typeNameOf(value) === runtimeName(type);
  return value instanceof CelList && (takesAnything(type.item) || value.size === 0 || hasType(value.get(0), type.item));
}

function takesAnything({ kind }: CelType): boolean {
  return kind === "param" || kind === "dyn";
}

/**
 * The function that carries out a call. The types of the arguments are tested again at run time, since `dyn` and
 * nullable fields get past the checker.
 */
export function dispatch({ name, overloads }: NodeOf<"call">, kubernetes: Kubernetes): Run {
  const first = overloads[0] as Overload;
  if (first.unguarded) return first.run;
  const candidates = overloads.length === 1 ? overloads : findOverloads(name, kubernetes, STORED);
  const byAnyTypes: Run = (...args) => {
    for (const { params, run } of candidates) {
      if (params.length === args.length && params.every((type, at) => hasType(args[at] as Value, type))) {
        return run(...args);
      }
    }
    return new CelError(`no such overload: ${name}(${args.map(typeNameOf).join(", ")})`);
  };
  const [left, right, third] = first.params;
  if (overloads.length > 1 || !left || third) return byAnyTypes;
  // Nearly every call is one of these two, and fits the overload that the checker chose.
  const { run } = first;
  return right
    ? (a, b) => (hasType(a, left) && hasType(b, right) ? run(a, b) : byAnyTypes(a, b))
    : (a) => (hasType(a, left) ? run(a) : byAnyTypes(a));
}
