import { ruleClues } from "../../analysis/clues.ts";
import { rulesReading } from "../../analysis/visibility.ts";
import type { Json } from "../../common/json.ts";
import { withField } from "../../crd/documents.ts";
import { type SchemaPath, startsWith } from "../../crd/path.ts";
import type { NodePair } from "../site.ts";
import type { Evidence } from "../types.ts";
import { searchAround } from "./histories.ts";
import { type Blame, blameLoss } from "./trial.ts";

/** Looks for an object that leaves a field unset, or null, and is refused for what the server now makes of that. */
function unsetWitness(site: NodePair, parent: SchemaPath, name: string, given?: null): Evidence | undefined {
  const field: SchemaPath = [...parent, { kind: "property", name }];
  const { trial, roots } = site;
  const rules = rulesReading(roots.next, field).map(({ rule }) => rule);
  const blame: Blame = ({ path, rule, kind }, at) => {
    if (kind !== "cause") return false;
    return (
      startsWith(path, [...at, name]) || (rule ? rules.some(({ written }) => written === rule) : startsWith(at, path))
    );
  };
  function* values(): Generator<Json> {
    for (const holder of trial.builder.solver.samples.variants(trial.nodeAt(parent), ruleClues(rules)))
      yield withField(holder, name, given);
  }
  return trial.withValues(parent, values(), blame);
}

/** Looks for any break that comes of leaving a value unset, or null. A refusal goes before other data. */
export function unsetBreak(site: NodePair, path: SchemaPath, given?: null): Evidence | undefined {
  const step = path.at(-1);
  const refused =
    step?.kind === "property"
      ? unsetWitness(site, path.slice(0, -1), step.name, given)
      : site.trial.withValues(path, [null]);
  const plain = given === null ? site.trial.builder.withValue(path, null) : site.trial.builder.without(path);
  return refused ?? site.trial.judge(plain, blameLoss) ?? searchAround(site.trial, path);
}
