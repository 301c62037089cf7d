import type { Json } from "../common/json.ts";
import { type Structural, sharedStructuralOf } from "../crd/structural.ts";
import type { Schema } from "../crd/types.ts";
import { kubernetesOf } from "../kube/versions.ts";
import { badRequest } from "./causes.ts";
import { ROOT } from "./field-pointer.ts";
import { checkEmbedded } from "./metadata/embedded.ts";
import { newRepeats, withRules } from "./object/admit.ts";
import { Correlation } from "./object/correlation.ts";
import { applyDefaults } from "./object/defaults.ts";
import { checkKeywords } from "./object/keywords.ts";
import { prune } from "./object/prune.ts";
import type { LocatedCause, ValueOptions } from "./types.ts";
import { copyJson, DecodeError } from "./wire/copy.ts";
import { attempt } from "./wire/decode.ts";

function prepare(given: Json, node: Structural, isResource: boolean): Json {
  const value = copyJson(given === null && !node.nullable ? node.default : given);
  prune(value, node, isResource);
  applyDefaults(value, node);
  return value;
}

/** Judges a value by one schema node and those under it: pruned, defaulted, then by the keywords and the rules. */
export function judgeValue(schema: Schema, given: Json, options: ValueOptions = {}): LocatedCause[] {
  const kubernetes = kubernetesOf(options);
  const node = sharedStructuralOf(schema, kubernetes);
  const { old, onRule, isRoot = false } = options;
  const isResource = isRoot || node.embedded;
  const value = attempt(() => prepare(given, node, isResource));
  if (value instanceof DecodeError) return [badRequest(value.path, value.message)];
  const stored = old === undefined ? undefined : attempt(() => prepare(old, node, isResource));
  if (stored instanceof DecodeError) return [badRequest([], `the old value is unreadable: ${stored.message}`)];
  const correlation = stored === undefined ? undefined : new Correlation(value, stored, node, isRoot);
  const causes = [
    ...checkKeywords(value, node, ROOT, { kubernetes, correlation }),
    ...checkEmbedded(value, node, ROOT, kubernetes),
    ...newRepeats(value, stored, node),
  ];
  return withRules(causes, value, node, { kubernetes, onRule, isResource, stored, correlation });
}
