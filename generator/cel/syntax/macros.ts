import type { Feature, Kubernetes } from "../../kube/versions.ts";
import type { Expr, ExprOf, MacroName } from "../ast.ts";
import type { CompileError } from "../compile-errors.ts";

interface Macro {
  variables: 1 | 2;
  /** What a version must have to take it in a new expression. */
  since?: Feature;
  notAName: string;
}

const SIMPLE_NAME = "argument must be a simple name";
const IDENTIFIER = "argument is not an identifier";
const TWO_VARIABLES: Macro = { variables: 2, since: "celTwoVariableMacros", notAName: SIMPLE_NAME };

/** By name and number of arguments. */
const MACROS = new Map<string, Macro>([
  ...["all/2", "exists/2", "exists_one/2"].map((key): [string, Macro] => [
    key,
    { variables: 1, notAName: SIMPLE_NAME },
  ]),
  ...["map/2", "map/3", "filter/2"].map((key): [string, Macro] => [key, { variables: 1, notAName: IDENTIFIER }]),
  ["optMap/2", { variables: 1, notAName: "optMap() variable name must be a simple identifier" }],
  ["optFlatMap/2", { variables: 1, notAName: "optFlatMap() variable name must be a simple identifier" }],
  ["sortBy/2", { variables: 1, since: "celListExtension", notAName: IDENTIFIER }],
  ...["all/3", "exists/3", "exists_one/3", "existsOne/3"].map((key): [string, Macro] => [key, TWO_VARIABLES]),
  ...["transformList", "transformMap", "transformMapEntry"].flatMap((name): [string, Macro][] => [
    [`${name}/3`, TWO_VARIABLES],
    [`${name}/4`, TWO_VARIABLES],
  ]),
]);

/** A call as the macro that it is, the call itself if it is none, or what is wrong with it. */
export function recogniseMacro(call: ExprOf<"call">, kubernetes: Kubernetes): Expr | CompileError {
  const { offset, name, target, args } = call;
  if (!target) return name === "has" && args.length === 1 ? presenceTest(offset, args[0] as Expr) : call;
  const macro = MACROS.get(`${name}/${args.length}`);
  if (!macro || (macro.since && !kubernetes.has(macro.since))) return call;
  if (name === "sortBy" && ["literal", "map", "struct"].includes(target.kind)) {
    const message = "sortBy can only be applied to a list, identifier, comprehension, call or select expression";
    return { offset: target.offset, message };
  }
  const variables: string[] = [];
  for (const arg of args.slice(0, macro.variables)) {
    if (arg.kind !== "ident") return { offset: arg.offset, message: macro.notAName };
    if (variables.includes(arg.name)) return { offset: arg.offset, message: `duplicate variable name: ${arg.name}` };
    if (arg.name === "__result__" && !name.startsWith("opt")) {
      return { offset: arg.offset, message: "iteration variable overwrites accumulator variable" };
    }
    variables.push(arg.name);
  }
  return { kind: "macro", offset, name: name as MacroName, target, variables, args: args.slice(macro.variables) };
}

function presenceTest(offset: number, arg: Expr): Expr | CompileError {
  if ((arg.kind === "select" && !arg.optional) || arg.kind === "has") {
    return { kind: "has", offset, operand: arg.operand, field: arg.field };
  }
  return { offset: arg.offset, message: "invalid argument to has() macro" };
}
