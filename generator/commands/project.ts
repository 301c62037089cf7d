import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Diagnostic, error, InputError } from "../common/diagnostic.ts";
import { parseConfig } from "../config/parse.ts";
import type { Config, Entry } from "../config/types.ts";
import { distinctFiles, findFiles } from "./find.ts";
import { displayName, readInput, STDIN } from "./read.ts";

export const CONFIG_NAME = "crdsmith.yaml";
const OTHER_CONFIG_NAMES = ["crdsmith.yml", "crdsmith.json"];

export interface Project {
  config: Config;
  /** The config's path, as it was given. */
  file: string;
  /** The absolute path of the folder that holds the config. */
  root: string;
  /** The config's warnings. */
  diagnostics: Diagnostic[];
}

/** The config of the working folder, if it has one. */
export function findConfig(): string | undefined {
  return [CONFIG_NAME, ...OTHER_CONFIG_NAMES].find((name) => existsSync(name));
}

/** Reads and checks a config, by default that of the working folder. Throws an `InputError`. */
export async function loadProject(path: string | undefined = findConfig()): Promise<Project> {
  if (path === undefined) {
    const hint = "Name one with --config, or write one with `crdsmith init PATH`.";
    throw new InputError(error("no-config", `there is no ${CONFIG_NAME} in this folder`, { hint }));
  }
  const root = path === STDIN ? process.cwd() : dirname(resolve(path));
  return { file: path, root, ...parseConfig(displayName(path), await readInput(path)) };
}

/** A path of the config with each `${NAME}` filled in from the environment. */
function withEnvironment({ config }: Project, { value, at }: Entry<string>): string {
  return value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const setting = process.env[name];
    // An empty value would turn "${DIR}/crds" into a path from the root of the disk.
    if (setting) return setting;
    const message = `the environment variable ${name} is ${setting === undefined ? "not set" : "empty"}`;
    throw new InputError(
      error("unset-variable", message, { ...config.locate(at), hint: `Set ${name} and run again.` }),
    );
  });
}

export function resolvePath(project: Project, entry: Entry<string>): string {
  return resolve(project.root, withEnvironment(project, entry));
}

/** The files that the config's `crds` or `fixtures` name, as absolute paths. */
export function findInputs(project: Project, entries: readonly Entry<string>[]): string[] {
  return distinctFiles(
    entries.flatMap((entry) =>
      findFiles(withEnvironment(project, entry), project.root, () => project.config.locate(entry.at)),
    ),
  );
}
