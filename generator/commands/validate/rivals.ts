import { type Diagnostic, hasErrors, warning } from "../../common/diagnostic.ts";
import { jsonEquals } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Crd } from "../../crd/types.ts";
import { positionOf } from "../../report/parts.ts";
import type { Judged } from "./finding.ts";

// A repository may define one kind in several folders, for different clusters. Each cluster has only one of them.

const foldersOf = ({ locate }: Located<unknown>): string[] => (locate().file ?? "").split(/[/\\]/).slice(0, -1);

export const folderOf = (located: Located<unknown>): string => foldersOf(located).join("/");

/** Those that share the most folders with a manifest's path, each form once. */
function nearest(rivals: readonly Located<Crd>[], manifest: Located): Located<Crd>[] {
  const own = foldersOf(manifest);
  const shared = rivals.map((rival) => {
    const theirs = foldersOf(rival);
    const parting = own.findIndex((name, index) => name !== theirs[index]);
    // One in the manifest's own folder is nearer than one below it.
    return parting >= 0 ? parting : own.length + Number(theirs.length === own.length);
  });
  const near = rivals.filter((_, index) => shared[index] === Math.max(...shared));
  return near.filter(({ value }, index) => near.findIndex((one) => jsonEquals(one.value.spec, value.spec)) === index);
}

const errorsOf = ({ diagnostics }: Judged): Diagnostic[] => diagnostics.filter(({ severity }) => severity === "error");

/** The verdict of the nearest definition. Of several that are as near, it is that of the best fit. */
export function judgeByNearest(
  rivals: readonly Located<Crd>[],
  manifest: Located,
  judgeBy: (crd: Crd) => Judged,
): Judged {
  const verdicts = nearest(rivals, manifest)
    .map((rival) => ({ at: positionOf(rival.locate()), judged: judgeBy(rival.value) }))
    .sort((a, b) => errorsOf(a.judged).length - errorsOf(b.judged).length);
  const { at, judged } = verdicts[0] as (typeof verdicts)[0];
  if (hasErrors(judged.diagnostics)) {
    const byRival = (one: Diagnostic): Diagnostic => ({ ...one, message: `${one.message} (by the CRD at ${at})` });
    return { ...judged, diagnostics: judged.diagnostics.map(byRival) };
  }
  const refusing = verdicts.find((one) => hasErrors(one.judged.diagnostics));
  if (!refusing) return judged;
  const { field, message: why } = errorsOf(refusing.judged)[0] as Diagnostic;
  const message = `the CRD at ${at} takes this manifest, but the one at ${refusing.at} does not`;
  const hint = `There, ${field ? `${field}: ` : ""}${why}\nIf that one is meant, choose it with --exclude or --crds.`;
  const doubt = warning("ambiguous-crd", message, { ...manifest.locate(["kind"]), hint, brief: { foldKey: message } });
  return { ...judged, diagnostics: [...judged.diagnostics, doubt] };
}
