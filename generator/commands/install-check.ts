import { findUnknownCrdKeys } from "../admission/crd/codec.ts";
import { KEYWORDS } from "../admission/crd/decoded.ts";
import { findCrdCauses } from "../admission/index.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import type { Silencer } from "../config/ignore.ts";
import { groupKindOf } from "../config/selection.ts";
import { schemaPathOf } from "../schema/path.ts";

function unknownKeyWarnings(crd: Located<unknown>, silencer: Silencer): Diagnostic[] {
  const code = "unknown-keyword";
  return findUnknownCrdKeys(crd.value)
    .filter(({ path }) => !silencer.silences(groupKindOf(crd.value), { code, path }))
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
    .filter((problem) => !silencer.silences(groupKindOf(crd.value), problem))
    .map(({ code, message, field, path, hint }) => error(code, message, { ...crd.locate(path), field, hint }));
  return [...errors, ...unknownKeyWarnings(crd, silencer)];
}
