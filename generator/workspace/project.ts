import { type Diagnostic, error, InputError } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { parseConfig } from "../config/parse.ts";
import { VARIABLE } from "../config/placeholders.ts";
import type { Entry } from "../config/reader.ts";
import type { Config } from "../config/types.ts";
import { unknownPlacementValues } from "../placement/known-values.ts";
import { distinctFiles, findFiles } from "./find.ts";
import type { Host } from "./host.ts";
import { displayName, STDIN } from "./paths.ts";
import { readInput } from "./read.ts";

export const CONFIG_NAME = "crdsmith.yaml";
const OTHER_CONFIG_NAMES = ["crdsmith.yml", "crdsmith.json"];

export interface Project {
  host: Host;
  config: Config;
  /** The config's path, as it was given. */
  file: string;
  /** The absolute path of the folder that holds the config. */
  root: string;
  /** The config's warnings. */
  diagnostics: Diagnostic[];
}

/** The name of a folder's config, by default the working folder's, if it has one. */
export function findConfig(host: Host, folder = "."): string | undefined {
  return [CONFIG_NAME, ...OTHER_CONFIG_NAMES].find((name) => host.disk.stat(host.path.join(folder, name)));
}

/** Reads and checks a config, by default that of the working folder. Throws an `InputError`. */
export async function loadProject(host: Host, path: string | undefined = findConfig(host)): Promise<Project> {
  if (path === undefined) {
    const hint = "Name one with --config, or write one with `crdsmith init PATH`.";
    throw new InputError(error("no-config", `there is no ${CONFIG_NAME} in this folder`, { hint }));
  }
  const root = path === STDIN ? host.path.resolve() : host.path.dirname(host.path.resolve(path));
  const { config, diagnostics } = parseConfig(displayName(host, path), await readInput(host, path));
  return { host, file: path, root, config, diagnostics: [...diagnostics, ...unknownPlacementValues(config)] };
}

/** The environment variable that the config uses at a place. Throws an `InputError` if it is unset or empty. */
export function variableValue({ config, host }: Project, name: string, at: JsonPath): string {
  const setting = host.variable(name);
  // An empty value would turn "${DIR}/crds" into a path from the root of the disk.
  if (setting) return setting;
  const message = `the environment variable ${name} is ${setting === undefined ? "not set" : "empty"}`;
  throw new InputError(error("unset-variable", message, { ...config.locate(at), hint: `Set ${name} and run again.` }));
}

/** A path of the config with each `${NAME}` filled in from the environment. */
export function withEnvironment(project: Project, { value, at }: Entry<string>): string {
  return value.replace(VARIABLE, (_, name: string) => variableValue(project, name, at));
}

export function resolvePath(project: Project, entry: Entry<string>): string {
  return project.host.path.resolve(project.root, withEnvironment(project, entry));
}

/** The files that the config's `crds` or `fixtures` name, as absolute paths. */
export function findInputs(project: Project, entries: readonly Entry<string>[]): string[] {
  const { host } = project;
  return distinctFiles(
    host,
    entries.flatMap((entry) => {
      return findFiles(host, withEnvironment(project, entry), project.root, {
        namedAt: () => project.config.locate(entry.at),
      });
    }),
  );
}
