import { type Diagnostic, error, hasErrors } from "../../common/diagnostic.ts";
import type { Located } from "../../common/located.ts";
import type { Crd } from "../../crd/types.ts";
import { positionOf } from "../../report/parts.ts";
import type { Judged } from "./finding.ts";

// A repository may define one kind in several folders, for different clusters. Each cluster has only one of them.

const foldersOf = ({ locate }: Located<unknown>): string[] => (locate().file ?? "").split(/[/\\]/).slice(0, -1);

export const folderOf = (located: Located<unknown>): string => foldersOf(located).join("/");

/** How many folders it shares with a manifest's path. One in the manifest's own folder is nearer than one below it. */
function nearness(rival: Located<Crd>, own: readonly string[]): number {
  const theirs = foldersOf(rival);
  const parting = own.findIndex((name, index) => name !== theirs[index]);
  return parting >= 0 ? parting : own.length + Number(theirs.length === own.length);
}

/**
 * Whether the layout shows that a manifest is meant for one definition and not the other: it lies beside that one, or
 * their paths differ in one folder, as dev/crds and prod/crds do, and its own path has only that one's name.
 */
function outranks(one: Located<Crd>, other: Located<Crd>, own: readonly string[]): boolean {
  const [near, far] = [nearness(one, own), nearness(other, own)];
  if (near < far) return false;
  if (near > own.length) return near > far;
  const [ours, theirs] = [foldersOf(one), foldersOf(other)];
  const [parting, ...more] = ours.flatMap((name, index) => (name === theirs[index] ? [] : index));
  if (parting === undefined || more.length > 0 || ours.length !== theirs.length) return false;
  const isNamed = (folders: readonly string[]): boolean => own.includes(folders[parting] ?? "", far);
  return isNamed(ours) && !isNamed(theirs);
}

const errorsOf = ({ diagnostics }: Judged): Diagnostic[] => diagnostics.filter(({ severity }) => severity === "error");

/** The verdict of the nearest definition that fits best, with an error if another that may be meant refuses. */
export function judgeByNearest(
  rivals: readonly Located<Crd>[],
  manifest: Located,
  judgeBy: (crd: Crd) => Judged,
): Judged {
  const own = foldersOf(manifest);
  const verdicts = rivals
    .filter((rival) => !rivals.some((one) => outranks(one, rival, own)))
    .map((rival) => ({ at: positionOf(rival.locate()), near: nearness(rival, own), judged: judgeBy(rival.value) }))
    .sort((a, b) => b.near - a.near || errorsOf(a.judged).length - errorsOf(b.judged).length);
  const { at, judged } = verdicts[0] as (typeof verdicts)[0];
  if (hasErrors(judged.diagnostics)) {
    const byRival = (one: Diagnostic): Diagnostic => ({ ...one, message: `${one.message} (by the CRD at ${at})` });
    return { ...judged, diagnostics: judged.diagnostics.map(byRival) };
  }
  const refusing = verdicts.find((one) => hasErrors(one.judged.diagnostics));
  if (!refusing) return judged;
  const { field, message: why } = errorsOf(refusing.judged)[0] as Diagnostic;
  const message = `the CRD at ${at} takes this manifest, but the one at ${refusing.at} does not`;
  const cure = "Choose with --exclude or --crds. If the first is meant, `ignore` this code for the kind.";
  const hint = `There, ${field ? `${field}: ` : ""}${why}\n${cure}`;
  const doubt = error("ambiguous-crd", message, { ...manifest.locate(["kind"]), hint, brief: { foldKey: message } });
  return { ...judged, diagnostics: [...judged.diagnostics, doubt] };
}
