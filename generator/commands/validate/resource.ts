import { isRulesNotCheckedNote } from "../../admission/causes.ts";
import { verdictDiagnostics } from "../../admission/diagnostics.ts";
import { dotted } from "../../admission/object/prune.ts";
import type { Judge, LocatedCause, StorageLoss, ValidateOptions } from "../../admission/types.ts";
import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import { stringifyJson, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";

function lossWarning({ path, stored, version }: StorageLoss, manifest: Located): Diagnostic {
  const fate = stored === undefined ? "drops this field" : `changes this value to ${stringifyJson(stored)}`;
  return warning("lost-in-storage", `the server accepts this manifest, but the storage version, ${version}, ${fate}`, {
    ...manifest.locate(path, "key"),
    field: dotted(path),
    hint: "Without a conversion webhook, every object is pruned and defaulted by the schema of the storage version.",
  });
}

function applyWarning({ path, field, message, hint }: LocatedCause, manifest: Located): Diagnostic {
  return warning("apply-refused", `server-side apply would refuse this manifest: ${message}`, {
    ...manifest.locate(path),
    field: field || dotted(path),
    hint: hint ?? "Helm 4 and Flux deploy by server-side apply. With `--apply server`, this is an error.",
  });
}

/** The errors of a refused manifest, or else the warnings about what storage or server-side apply would do to it. */
export function manifestDiagnostics(judge: Judge, manifest: Located, options: ValidateOptions): Diagnostic[] {
  const { old, subresource, apply } = options;
  const losses: StorageLoss[] = [];
  const verdict = judge.judge(manifest.value, { old, subresource, apply, onLoss: (loss) => losses.push(loss) });
  const errors = verdictDiagnostics(verdict, manifest);
  if (errors.length > 0) return errors;
  const applyCauses = options.apply ? [] : judge.serverApplyCauses(manifest.value, options);
  if (applyCauses.length + losses.length === 0) return errors;
  return [
    ...applyCauses.filter((cause) => !isRulesNotCheckedNote(cause)).map((cause) => applyWarning(cause, manifest)),
    ...losses
      .filter(({ path }) => valueAt(manifest.value, path) !== undefined)
      .map((loss) => lossWarning(loss, manifest)),
  ];
}
