import { judgeValue } from "../../admission/index.ts";
import type { Language } from "../../analysis/automata/index.ts";
import { type Clues, NO_CLUES } from "../../analysis/clues.ts";
import { ruleOfKeywords } from "../../analysis/keyword-rules.ts";
import type { Json } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import type { Schema } from "../../crd/types.ts";
import { isScalarNode } from "../../synthesis/samples.ts";
import { compatible, fieldOf, loosening, suspected } from "../effects.ts";
import { finiteValues } from "../proof/finite.ts";
import { valuesOutside } from "../proof/languages.ts";
import type { NodePair } from "../site.ts";
import type { PartChange } from "../types.ts";
import { blameWithin } from "./trial.ts";

/** Whether a keyword for values of one type can never meet such a value at a node. */
export function excludesType(node: Structural, type: string): boolean {
  return node.type !== "" && node.type !== type;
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

function keywordsOf({ schema }: Structural, keywords: readonly string[]): Schema {
  return Object.fromEntries(
    keywords.map((key) => [key, fieldOf(schema, key)]).filter(([, value]) => value !== undefined),
  );
}

/** Whether the rules and keywords of one side, here and in the nodes around, see to all that these keywords ask. */
export function isEnsured(site: NodePair, side: "old" | "next", keywords: Schema): boolean {
  const rule = ruleOfKeywords(keywords, site[side === "old" ? "next" : "old"]);
  // No rule judges a null, and an enum refuses one.
  if (!rule || (keywords.enum && site[side].nullable)) return false;
  return site.premises[side].proves(site.path, rule, { isKeyword: true });
}

/** A keyword is gone, which loosens the schema unless something else now asks the same. */
export function removal(site: NodePair, message: string, ...keywords: string[]): PartChange {
  const isKept = isEnsured(site, "next", keywordsOf(site.old, keywords));
  return (isKept ? compatible : loosening)(message, keywords[0] as string);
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
  const asked = keywordsOf(next, keywords);
  const probe: Schema = { ...asked, nullable: true, "x-kubernetes-preserve-unknown-fields": true };
  const misses = (value: Json): boolean => judgeValue(probe, value, options).length > 0;
  const proved = compatible(`${message}, which refuses nothing that was accepted`, at);
  const nulls = old.nullable && old.enum.length === 0 ? [null] : [];
  if (finiteValues(site, trial.nodeAt(path))?.every((value) => !misses(value)) && !nulls.some(misses)) return proved;
  const evidence =
    trial.withValues(path, oldValues(site, misses, values, clues), blameWithin, misses) ??
    trial.withValues(path, nulls.filter(misses));
  if (evidence) return suspected(evidence, message, at);
  const outside = language && (old.type === "string" || old.intOrString) ? valuesOutside(site, language()) : [];
  if (outside === "none" || isEnsured(site, "old", asked)) return proved;
  return suspected(trial.withValues(path, outside), message, at);
}
