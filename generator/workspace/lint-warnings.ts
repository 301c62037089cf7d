import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import type { Located } from "../common/located.ts";
import { groupKindOf } from "../config/selection.ts";
import type { InjectedRule } from "../config/targets.ts";
import { formatJsonPath, formatPath, schemaPathOf } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { type CodedWarning, lintCrd, lintRules } from "../lint/index.ts";
import { ofInstalled, type Silences } from "./install-check.ts";

function located(crd: Located<Crd>, found: readonly CodedWarning[], silencer: Silences): Diagnostic[] {
  return found
    .filter((one) => !silencer.silences(groupKindOf(crd.value), one))
    .map(({ code, message, path, hint, pattern = message }) => {
      const node = schemaPathOf(path);
      const field = node ? formatPath(node) : formatJsonPath(path);
      return warning(code, message, { ...crd.locate(path), field, hint, brief: { foldKey: pattern } });
    });
}

/** A version that lacks more of another's rules than this was most likely left lenient in one decision. */
const MISSING_RULES_TOLD = 3;

function withLenientVersionsOnce(warnings: readonly Diagnostic[]): Diagnostic[] {
  const groups = groupBy(warnings, (one) => (one.code === "rule-missing-in-version" ? one.brief?.foldKey : one));
  return [...groups.values()].flatMap((group) => {
    if (group.length <= MISSING_RULES_TOLD) return group;
    const [first, ...rest] = group as [Diagnostic, ...Diagnostic[]];
    const fields = [...new Set(rest.map(({ field }) => field))].join(", ");
    return { ...first, message: `${first.message}; so are ${rest.length} more rules, on ${fields}` };
  });
}

export function lintWarnings(definition: Located<Crd>, silencer: Silences, kubernetes?: Kubernetes): Diagnostic[] {
  return ofInstalled(definition, silencer, (crd, own) =>
    withLenientVersionsOnce(located(crd, lintCrd(crd.value, { kubernetes }), own)),
  );
}

/** Lint's warnings for the config's `rules`, in the generated CRDs. */
export function ownRuleWarnings(
  crds: readonly Located<Crd>[],
  injected: readonly InjectedRule[],
  silencer: Silences,
  kubernetes: Kubernetes,
): Diagnostic[] {
  const own = groupBy(injected, ({ crd }) => crd);
  const all = crds.flatMap((crd) =>
    located(crd, lintRules(crd.value, own.get(crd.value) ?? [], { kubernetes }), silencer),
  );
  // One entry of the config makes a rule in each version.
  return [...new Map(all.map((one) => [JSON.stringify([one.line, one.field, one.message]), one])).values()];
}
