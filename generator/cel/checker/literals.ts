import type { Kubernetes } from "../../kube/versions.ts";
import type { CompileError } from "../compile-errors.ts";
import { type Item, type Node, type NodeOf, partsOf } from "../core.ts";
import { CLAUSES, readTemplate, wrongType } from "../library/format-template.ts";
import { compileRegex } from "../regex.ts";
import { dispatch } from "../runtime/dispatch.ts";
import type { CelType } from "../types.ts";
import { CelError } from "../values.ts";
import { mismatch } from "./checker.ts";
import { runtimeName, sameType } from "./unify.ts";

/** The checks of literals that the server runs on an expression that has passed the type checker. */
export function checkLiterals(node: Node, kubernetes: Kubernetes, errors: CompileError[], inFormat = false): void {
  const mixedAllowed = inFormat || (node.kind === "call" && node.name === "format");
  for (const part of partsOf(node)) checkLiterals(part, kubernetes, errors, mixedAllowed);
  if (node.kind === "call") errors.push(...argumentErrors(node, kubernetes));
  if (mixedAllowed) return;
  if (node.kind === "list") errors.push(...mixedTypes(node.items).slice(0, 1));
  if (node.kind === "map") {
    const keys = node.entries.map(({ key }) => ({ value: key, optional: false }));
    errors.push(...mixedTypes(keys), ...mixedTypes(node.entries));
  }
}

function mixedTypes(items: Item[]): CompileError[] {
  const untyped = items.find(({ value, optional }) => optional && value.type.kind !== "optional");
  if (untyped)
    return [{ offset: untyped.value.offset, message: "the API server cannot compile '?' before a dyn value" }];
  const types = items.map(({ value: { type }, optional }) =>
    optional && type.kind === "optional" ? type.value : type,
  );
  const first = types[0] as CelType;
  return types.flatMap((type, at) => (sameType(first, type) ? [] : mismatch((items[at] as Item).value, first, type)));
}

function argumentErrors(call: NodeOf<"call">, kubernetes: Kubernetes): CompileError[] {
  const { name, args } = call;
  if (name === "format") return formatErrors(call, kubernetes);
  // For the global `matches(text, pattern)` the server checks the text, as it does here.
  const arg = args[call.method ? 1 : 0];
  if (arg?.kind !== "literal") return [];
  const invalid =
    name === "matches"
      ? typeof compileRegex(arg.value as string) === "string"
      : (name === "duration" || name === "timestamp") && dispatch(call, kubernetes)(arg.value) instanceof CelError;
  return invalid ? [{ offset: arg.offset, message: `invalid ${name} argument` }] : [];
}

function formatErrors({ offset, args: [template, list] }: NodeOf<"call">, kubernetes: Kubernetes): CompileError[] {
  if (!kubernetes.has("celFormatCheck")) return [];
  if (!kubernetes.has("celFormatOfComputedText") && template?.kind !== "literal") {
    return [{ offset, message: "the API server cannot compile 'format' on a computed string in 1.31" }];
  }
  if (template?.kind !== "literal" || list?.kind !== "list") return [];
  const given = list.items.length;
  let used = 0;
  for (const piece of readTemplate(template.value as string, given)) {
    if (typeof piece === "string") continue;
    if ("problem" in piece) return [{ offset, message: piece.problem }];
    const culprit = firstUnfit((list.items[used++] as Item).value, CLAUSES[piece.verb].types);
    if (culprit) return [{ offset: culprit.offset, message: wrongType(piece.verb, runtimeName(culprit.type)) }];
  }
  const message = `too many arguments supplied to string.format (expected ${used}, got ${given})`;
  return used < given ? [{ offset, message }] : [];
}

function firstUnfit(node: Node, types: string[]): Node | undefined {
  if (node.type.kind !== "dyn" && !types.includes(runtimeName(node.type))) return node;
  if (node.kind !== "list" && node.kind !== "map") return undefined;
  return partsOf(node)
    .map((part) => firstUnfit(part, types))
    .find(Boolean);
}
