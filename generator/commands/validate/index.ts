import type { ApplyMode } from "../../admission/types.ts";
import type { Diagnostic } from "../../common/diagnostic.ts";
import type { CheckOptions } from "../../workspace/check-settings.ts";
import type { Host } from "../../workspace/host.ts";
import { findManifestFiles, type SkipReason } from "../../workspace/manifest-files.ts";
import { refuseSecondStdin } from "../../workspace/read.ts";
import type { Outcome } from "./manifest.ts";
import { judgeInputs } from "./run.ts";

export interface ValidateRequest extends CheckOptions {
  crds?: readonly string[] | undefined;
  old?: readonly string[] | undefined;
  exclude?: readonly string[] | undefined;
  subresource?: string | undefined;
  apply?: ApplyMode | undefined;
  requireCrds?: boolean | undefined;
}

export interface ValidateResult {
  diagnostics: Diagnostic[];
  /** Those that were not skipped whole. */
  files: string[];
  /** A file that is skipped whole counts as one. */
  counts: Record<Outcome, number>;
  skipped: { apiVersion: string; kind: string; count: number }[];
  skippedFiles: { file: string; reason: SkipReason }[];
}

export async function validate(
  host: Host,
  patterns: readonly string[],
  request: ValidateRequest,
): Promise<ValidateResult> {
  const { config, crds = [], old = [], exclude = [] } = request;
  refuseSecondStdin([config, ...crds, ...old, ...patterns]);
  return judgeInputs(host, findManifestFiles(host, patterns, exclude), request);
}
