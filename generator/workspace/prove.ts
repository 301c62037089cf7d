import type { Diagnostic } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { prove, type Subject } from "../prove/proof.ts";
import type { Build } from "./build.ts";
import { loadFixtures } from "./fixtures.ts";
import {
  aboutObjectsOf,
  configPolicies,
  documentsOf,
  isPolicyOrBinding,
  notRunWarnings,
  policyDiagnostics,
  policySetOf,
} from "./policies.ts";
import type { Project } from "./project.ts";

/** A custom resource among the fixtures is a parameter only to policies that stand there too. */
function policyDocuments(project: Project, build: Build, fixtures: Subject["fixtures"]): Located[] {
  const plain = fixtures.flatMap(({ name, source }) => (name === undefined ? source : []));
  const isBuiltIn = ({ value }: Located): boolean =>
    /^(?:v1$|admissionregistration\.)/.test(stringAt(value, ["apiVersion"]) ?? "");
  // The generated policy's rules are in the build's CRDs, and any copy of it is to be replaced.
  const { name, entries } = project.config.admissionPolicy;
  const isGenerated = (one: Located): boolean =>
    entries.length > 0 &&
    isPolicyOrBinding(one) &&
    (stringAt(one.value, ["spec", "policyName"]) ?? stringAt(one.value, ["metadata", "name"])) === name;
  return [
    ...configPolicies(project),
    ...documentsOf(build.inputs.map(({ source }) => source)),
    ...(plain.some(isPolicyOrBinding) ? plain : plain.filter(isBuiltIn)),
  ].filter((one) => !isGenerated(one));
}

/** A build with its fixtures, and the absolute paths of the files that they came from. */
export function loadSubject(project: Project, build: Build): Subject & { files: string[]; diagnostics: Diagnostic[] } {
  const crds = build.crds.map(({ value }) => value);
  const outputs = build.outputs.map(({ output, installed }) => ({
    dir: output.value,
    crds: installed.map(({ crd, generated, changesSchema }) => ({
      written: crd.value,
      generated: generated.value,
      changesSchema,
    })),
  }));
  const heard: Subject["heard"] = (diagnostics) => build.silencer.heard(diagnostics, build.crds);
  const { fixtures, files, diagnostics } = loadFixtures(project);
  const documents = aboutObjectsOf(crds, policyDocuments(project, build, fixtures));
  const policies = policySetOf(documents, crds, project.config.kubernetes);
  diagnostics.push(
    ...(policies ? policyDiagnostics(policies) : []),
    ...notRunWarnings(documents, fixtures.length > 0 ? crds : []),
  );
  return {
    config: project.config,
    crds,
    injected: build.injected,
    outputs,
    heard,
    policies,
    fixtures,
    files,
    diagnostics,
  };
}

/** Judges the fixtures and the derived cases. Throws an `InputError` for a fixture file that cannot be read. */
export async function proveBuild(
  project: Project,
  build: Build,
): Promise<{ diagnostics: Diagnostic[]; summary: string; files: string[] }> {
  const subject = loadSubject(project, build);
  const { diagnostics, summary } = prove(subject);
  return {
    diagnostics: [...subject.heard(subject.diagnostics), ...diagnostics],
    summary,
    files: subject.files,
  };
}
