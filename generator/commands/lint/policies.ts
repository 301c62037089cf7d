import { outcomeDiagnostics } from "../../analysis/explain-policy.ts";
import { outcomesOnCrd } from "../../cluster/policies/on-crds.ts";
import { type Diagnostic, hasErrors, InputError } from "../../common/diagnostic.ts";
import type { Located } from "../../common/located.ts";
import { topicOf } from "../../config/ignore.ts";
import type { Crd } from "../../crd/types.ts";
import { lintPolicies } from "../../lint/policies/index.ts";
import type { CheckSettings } from "../../workspace/check-settings.ts";
import { aboutObjectsOf, configPolicies, policyDiagnostics, policySetOf } from "../../workspace/policies.ts";
import type { Project } from "../../workspace/project.ts";

async function crdsOfConfig(project: Project | undefined): Promise<Located<Crd>[]> {
  if (!project?.config.crds.length) return [];
  const { crds, diagnostics } = await (await import("../../workspace/build.ts")).buildCrds(project);
  if (hasErrors(diagnostics)) throw new InputError(...diagnostics);
  return crds;
}

/** What the policies of `--policies` hold against the CRDs themselves. */
function crdRefusals(named: readonly Located[], crds: readonly Located<Crd>[], settings: CheckSettings): Diagnostic[] {
  const { kubernetes } = settings;
  const policies = policySetOf(
    named,
    crds.map(({ value }) => value),
    kubernetes,
  );
  if (!policies) return [];
  return crds.flatMap((crd) =>
    outcomeDiagnostics(outcomesOnCrd(policies, crd.value), crd, kubernetes).map((one) =>
      one.code === "policy-denied" ? one : { ...one, about: [topicOf(crd.value)] },
    ),
  );
}

/** Checks the policies among the arguments, in `--policies`, and those of the config that are about these CRDs. */
export async function lintWithPolicies(
  given: { documents: readonly Located[]; named: readonly Located[]; crds: readonly Located<Crd>[] },
  settings: CheckSettings,
): Promise<{ diagnostics: Diagnostic[]; count: number }> {
  const { kubernetes, project, silencer } = settings;
  const crds = (given.crds.length > 0 ? given.crds : await crdsOfConfig(project)).map(({ value }) => value);
  const ofConfig = aboutObjectsOf(crds, configPolicies(project));
  const set = policySetOf([...given.documents, ...given.named, ...ofConfig], crds, kubernetes);
  if (!set) return { diagnostics: [], count: 0 };
  // The config's may be about its other CRDs.
  const asked = set.policies.filter(
    (policy) => !ofConfig.includes(policy.document as Located) || set.crds.some((crd) => set.on(crd).includes(policy)),
  );
  const found = [
    ...policyDiagnostics(set),
    ...lintPolicies(asked, set.crds, kubernetes),
    ...crdRefusals(given.named, given.crds, settings),
  ];
  return { diagnostics: silencer.heard(found, []), count: asked.length };
}
