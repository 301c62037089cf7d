import { findUnknownCrdKeys } from "../admission/crd/codec.ts";
import { KEYWORDS } from "../admission/crd/decoded.ts";
import { findCrdCauses } from "../admission/index.ts";
import { type Diagnostic, error, hasErrors, InputError, warning } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { Silencer } from "../config/ignore.ts";
import { resolveKubernetes } from "../config/kubernetes.ts";
import { parseConfig } from "../config/parse.ts";
import { schemaPathOf } from "../schema/path.ts";
import { CONFIG_NAME, findConfig, loadProject } from "./project.ts";
import { isInside } from "./read.ts";

export function kindOf(crd: Located<unknown>): string {
  return stringAt(crd.value, ["spec", "names", "kind"]) ?? "";
}

function unknownKeyWarnings(crd: Located<unknown>, silencer: Silencer): Diagnostic[] {
  const code = "unknown-keyword";
  return findUnknownCrdKeys(crd.value)
    .filter(({ path }) => !silencer.silences(kindOf(crd), { code, path }))
    .map(({ field, path, step }) => {
      const isKeyword = schemaPathOf(path) && path.at(-3) !== "x-kubernetes-validations";
      const suggestion = didYouMean(String(step), isKeyword ? KEYWORDS.map(([keyword]) => keyword) : []);
      const hint = "The server drops it, and kubectl may refuse the CRD for it.";
      return warning(code, `a CRD has no such key${suggestion}`, { ...crd.locate(path, "key"), field, hint });
    });
}

/** Why the server would refuse to install a CRD, or drop part of it, each at the line of its rule or keyword. */
export function installDiagnostics(crd: Located<unknown>, kubernetes: string, silencer: Silencer): Diagnostic[] {
  const errors = findCrdCauses(crd.value, { kubernetes })
    .filter((problem) => !silencer.silences(kindOf(crd), problem))
    .map(({ code, message, field, path, hint }) => error(code, message, { ...crd.locate(path), field, hint }));
  return [...errors, ...unknownKeyWarnings(crd, silencer)];
}

export interface CheckOptions {
  config?: string | undefined;
  kubernetes?: string | undefined;
}

/**
 * For the commands that need no config, but take `ignore` and `kubernetes` from one. A config that was only found in
 * the working folder does not set the version for CRDs from elsewhere.
 */
export async function loadCheckSettings(
  options: CheckOptions,
  crdPatterns: readonly string[],
): Promise<{ kubernetes: string; silencer: Silencer; diagnostics: Diagnostic[] }> {
  const path = options.config ?? findConfig();
  const defaults = parseConfig(CONFIG_NAME, "");
  const loaded = path === undefined ? defaults : await loadProject(path);
  const isOwn = options.config !== undefined || crdPatterns.some((pattern) => isInside(".", pattern));
  const { config, diagnostics } = isOwn ? loaded : defaults;
  const cluster =
    options.kubernetes === undefined
      ? { kubernetes: config.kubernetes, diagnostics }
      : resolveKubernetes(options.kubernetes);
  if (hasErrors(cluster.diagnostics)) throw new InputError(...cluster.diagnostics);
  return { ...cluster, silencer: new Silencer(loaded.config) };
}
