import { runGenerate } from "../commands/generate/index.ts";
import { checkOptions } from "../common/arguments.ts";
import { type Diagnostic, InputError } from "../common/diagnostic.ts";
import { statusOf } from "../workspace/file-change.ts";
import { nodeHost } from "./host.ts";

export interface GenerateOptions {
  /** The config's path; by default the working folder's crdsmith.yaml. */
  config?: string | undefined;
  /** Write nothing, and report each file that is out of date as an error. */
  check?: boolean | undefined;
  /** Also replace or remove files whose text exists nowhere else. */
  force?: boolean | undefined;
}

export interface GeneratedFile {
  /** Absolute. */
  path: string;
  /** What the run did to it or, with `check`, would have done. */
  status: "created" | "updated" | "unchanged" | "removed";
  /** Undefined for a removed file. */
  text: string | undefined;
}

export interface GenerateResult {
  diagnostics: Diagnostic[];
  /** Empty if a stage failed. */
  files: GeneratedFile[];
}

/** Does what `crdsmith generate` does. Bad files give diagnostics, not an exception. */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  checkOptions(options, { config: "a string", check: "true or false", force: "true or false" });
  try {
    const { diagnostics, changes = [] } = await runGenerate(nodeHost, options);
    return {
      diagnostics,
      files: changes.map((change) => ({ path: change.path, status: statusOf(change), text: change.after })),
    };
  } catch (thrown) {
    if (thrown instanceof InputError) return { diagnostics: [...thrown.diagnostics], files: [] };
    throw thrown;
  }
}
