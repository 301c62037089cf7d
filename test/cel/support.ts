import { check } from "../../generator/cel/check.ts";
import { parse } from "../../generator/cel/parse.ts";
import { plan } from "../../generator/cel/plan.ts";
import type { CelType } from "../../generator/cel/types.ts";
import { CelError, type Value } from "../../generator/cel/values.ts";
import { Kubernetes } from "../../generator/kube/versions.ts";

export function compile(source: string, types: Record<string, CelType> = {}, minor = 34) {
  const parsed = parse(source, new Kubernetes(minor));
  return parsed.ok ? check(parsed, types) : parsed;
}

/** The value of an expression, or the message of whichever stage failed. */
export function evaluate(
  source: string,
  { types = {} as Record<string, CelType>, values = {} as Record<string, Value>, kubernetes = 34 } = {},
): { stage: "compile" | "plan" | "run"; error?: string; value?: Value; cost?: number } {
  const checked = compile(source, types, kubernetes);
  if (!checked.ok) return { stage: "compile", error: checked.errors[0]?.message };
  const program = plan(checked);
  if (!program.ok) return { stage: "plan", error: program.message };
  const { value, cost } = program.evaluate(values);
  return value instanceof CelError ? { stage: "run", error: value.message, cost } : { stage: "run", value, cost };
}
