import { judgeValue } from "../../admission/index.ts";
import type { Language } from "../../analysis/automata/index.ts";
import { type Clues, NO_CLUES } from "../../analysis/clues.ts";
import type { Json } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import type { Schema } from "../../crd/types.ts";
import { formatChecker } from "../../kube/formats/index.ts";
import { LATEST } from "../../kube/versions.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { compatible, fieldOf, suspected } from "../effects.ts";
import type { NodePair, PartChange } from "../types.ts";
import { valuesOutside } from "./languages.ts";
import { blameWithin } from "./trial.ts";

/** Beside a format that it knows, the server lets any string or list pass for any type but a numeric one. */
export function takesOtherTypes(node: Structural): boolean {
  const isNumeric = node.intOrString || node.type === "integer" || node.type === "number";
  return node.type !== "" && !isNumeric && node.enum.length === 0 && formatChecker(node.format, LATEST) !== undefined;
}

/** Whether a keyword for values of one type can never meet such a value at a node. */
export function excludesType(node: Structural, type: string): boolean {
  return node.type !== "" && node.type !== type && (type === "object" || !takesOtherTypes(node));
}

/** Every value that a node accepts, if they can be listed. */
export function finiteValues(node: Structural): readonly Json[] | undefined {
  if (node.type === "boolean" && !takesOtherTypes(node)) return [true, false];
  return node.enum.length > 0 && (node.type === "string" || node.type === "integer") ? node.enum : undefined;
}

/** Of some values and then the usual candidates, those that pass a test, each made valid under the old schema. */
export function* oldValues(
  site: NodePair,
  test: (value: Json) => boolean,
  first: readonly Json[],
  clues = NO_CLUES,
): Generator<Json> {
  const { solver } = site.trial.builder;
  const node = site.trial.nodeAt(site.path);
  const held = [{ path: [], holds: (value: Json | undefined): boolean => value !== undefined && test(value) }];
  for (const source of [first, solver.samples.candidates(node, clues, undefined)]) {
    for (const value of source) {
      if (!test(value)) continue;
      const valid = solver.isValid(node, value)
        ? value
        : isScalarNode(node)
          ? undefined
          : solver.repair(node, value, { held });
      if (valid !== undefined) yield valid;
    }
  }
}

interface Narrowing {
  message: string;
  /** The keywords that may refuse more than before; the first is where the change is shown. */
  keywords: readonly string[];
  values?: readonly Json[];
  clues?: Clues;
  /** The strings that the new keywords accept. */
  language?: () => Language | undefined;
}

/** Judges a change of keywords by the values that the old node accepts and the new keywords, on their own, do not. */
export function narrowing(site: NodePair, { message, keywords, values = [], clues, language }: Narrowing): PartChange {
  const { old, next, path, trial, options } = site;
  const at = keywords[0] as string;
  const entries = keywords.map((key) => [key, fieldOf(next.schema, key)]).filter(([, value]) => value !== undefined);
  const probe: Schema = { ...Object.fromEntries(entries), "x-kubernetes-preserve-unknown-fields": true };
  const misses = (value: Json): boolean => judgeValue(probe, value, options).length > 0;
  const proved = compatible(`${message}, which refuses nothing that was accepted`, at);
  if (finiteValues(trial.nodeAt(path))?.every((value) => !misses(value) || !trial.builder.solver.isValid(old, value)))
    return proved;
  const witness = trial.withValues(path, oldValues(site, misses, values, clues), blameWithin, misses);
  const outside =
    witness || !language || !(old.type === "string" || old.intOrString) ? [] : valuesOutside(site, language());
  if (outside === "none") return proved;
  return suspected(witness ?? trial.withValues(path, outside), message, at);
}
