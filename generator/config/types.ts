import type { Json, JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { PathStep, SchemaPath } from "../schema/path.ts";
import type { ValidationRule } from "../schema/types.ts";
import type { PlacementConfig } from "./placement-shape.ts";

/** Something that the config says, with its place in the config for `Config.locate`. */
export interface Entry<T> {
  value: T;
  at: JsonPath;
}

export interface Label {
  /** The whole key, with its domain. */
  key: string;
  except: readonly string[];
  type: "string" | "integer";
  values: readonly string[] | undefined;
  at: JsonPath;
}

export interface Domain {
  name: string;
  match: "suffix" | "subdomain";
  labels: readonly Label[];
  replace: boolean;
  at: JsonPath;
}

export interface DeniedLabel {
  key: string;
  except: readonly string[];
  replace: boolean;
  at: JsonPath;
}

export interface Target {
  kind: string;
  path: SchemaPath;
  /** Undefined for a default target. */
  at: JsonPath | undefined;
}

/** The CRDs, versions and places that a rule or patch is for. */
export interface Selection<Path> {
  kinds: readonly string[];
  versions: readonly string[] | undefined;
  paths: readonly Entry<Path>[];
  at: JsonPath;
}

export interface CustomRule extends Selection<SchemaPath> {
  rule: ValidationRule;
  replace: boolean;
}

export interface Patch extends Selection<readonly PathStep[]> {
  /** Whether its paths name schema nodes (`path`) or places in the CRD document (`at`). */
  scope: "schema" | "document";
  set: Readonly<Record<string, Json>>;
  append: Readonly<Record<string, readonly Json[]>>;
  remove: true | readonly string[];
}

export interface Ignore {
  code: string;
  kinds: readonly string[] | undefined;
  path: SchemaPath | undefined;
  at: JsonPath;
}

export interface HelmSnippets {
  annotations?: string | undefined;
  labels?: string | undefined;
  before?: string | undefined;
  after?: string | undefined;
}

/** File paths are as written: relative to the config, with any `${NAME}` still in them. */
export interface Output {
  crds: readonly Entry<string>[];
  helm: (Entry<string> & { snippets: HelmSnippets }) | undefined;
  models: Entry<string> | undefined;
  policies: Entry<string> | undefined;
}

export interface Config {
  /** Such as "1.31"; never later than the latest version that crdsmith knows. */
  kubernetes: string;
  crds: readonly Entry<string>[];
  fixtures: readonly Entry<string>[];
  output: Output;
  domains: readonly Domain[];
  deniedLabels: readonly DeniedLabel[];
  targets: readonly Target[];
  rules: readonly CustomRule[];
  patches: readonly Patch[];
  ignore: readonly Ignore[];
  placement: PlacementConfig;
  locate: Located["locate"];
}
