import type { Json } from "../../common/json.ts";
import type { Structural } from "../../crd/structural.ts";
import { ruleRefuses } from "../../synthesis/rule-search.ts";
import type { NodePair } from "../site.ts";

const MAX_INTEGERS = 128;

function listed({
  type,
  enum: members,
  minimum = Number.NaN,
  maximum = Number.NaN,
}: Structural): readonly Json[] | undefined {
  if (type === "boolean") return members.length > 0 ? members : [true, false];
  if (members.length > 0) return type === "string" || type === "integer" ? members : undefined;
  const [low, high] = [Math.trunc(minimum), Math.trunc(maximum)];
  const isFew = type === "integer" && Number.isSafeInteger(low) && high - low < MAX_INTEGERS;
  return isFew ? Array.from({ length: high - low + 1 }, (_, index) => low + index) : undefined;
}

/**
 * Every value but null that an old node may store, if they can be listed. A rule that reads `oldSelf` shuts none out,
 * since an update can bring what a create cannot.
 */
export function finiteValues({ path, premises, options }: NodePair, node: Structural): Json[] | undefined {
  const rules = premises.old
    .rulesAt(path)
    .filter(({ usesOldSelf, written }) => !usesOldSelf && node.rules.includes(written));
  const values = listed(node);
  const tests = values ? rules.map((rule) => ruleRefuses({ rule, node, path }, options)) : [];
  return values?.filter((self) => !tests.some((refuses) => refuses({ self })));
}
