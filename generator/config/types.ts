import type { Json, JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { PathPattern, PathStep } from "../crd/path.ts";
import type { Kubernetes } from "../kube/versions.ts";
import type { AdmissionPolicy } from "./enforcement.ts";
import type { Ignore } from "./ignore.ts";
import type { DeniedLabel, Domain } from "./labels.ts";
import type { PlacementConfig } from "./placement-shape.ts";
import type { Entry } from "./reader.ts";
import type { CustomRule } from "./rules.ts";
import type { Selection, WrittenFilter } from "./selection.ts";
import type { CrdEntry } from "./sources.ts";

export interface Target extends Omit<WrittenFilter, "at"> {
  path: PathPattern;
  /** Undefined for a default target. */
  at: JsonPath | undefined;
}

export interface Patch extends Selection<readonly PathStep[]> {
  /** Whether its paths name schema nodes (`path`) or places in the CRD document (`at`). */
  scope: "schema" | "document";
  set: Readonly<Record<string, Json>>;
  append: Readonly<Record<string, readonly Json[]>>;
  remove: true | readonly string[];
}

export interface HelmSnippets {
  annotations?: string | undefined;
  labels?: string | undefined;
  before?: string | undefined;
  after?: string | undefined;
}

/** Helm text in a CRD's body: in place of the values at its paths, or around them. */
export interface HelmExpression extends Selection<readonly PathStep[]> {
  value: string | undefined;
  before: string | undefined;
  after: string | undefined;
}

/** An entry of `output.crds` or `output.helm`. Its value is the folder. */
export interface CrdOutput extends Entry<string>, WrittenFilter {
  /** Written as a folder alone, with no `dir`. */
  isShorthand: boolean;
  name: Entry<string> | undefined;
  descriptions: boolean;
  patches: readonly Patch[];
  helm: { snippets: HelmSnippets; expressions: readonly HelmExpression[] } | undefined;
}

/** Whether models import the package, or a file that is written beside them. */
export type ModelRuntime = "package" | "inline";

/** File paths are as written: relative to the config, with any `${NAME}` still in them. */
export interface Output {
  /** The entries of `crds`, then those of `helm`. */
  crds: readonly CrdOutput[];
  schemas: Entry<string> | undefined;
  types: Entry<string> | undefined;
  models: (Entry<string> & { runtime: ModelRuntime }) | undefined;
  policies: Entry<string> | undefined;
}

export interface Config {
  /** Such as "1.31"; never later than the latest version that crdsmith knows. */
  kubernetes: Kubernetes;
  crds: readonly CrdEntry[];
  fixtures: readonly Entry<string>[];
  policies: readonly Entry<string>[];
  output: Output;
  domains: readonly Domain[];
  deniedLabels: readonly DeniedLabel[];
  targets: readonly Target[];
  rules: readonly CustomRule[];
  admissionPolicy: AdmissionPolicy;
  variables: readonly string[];
  patches: readonly Patch[];
  ignore: readonly Ignore[];
  placement: PlacementConfig;
  locate: Located["locate"];
}
