import { findNameClashes } from "../admission/crd/name-clashes.ts";
import { type CrdCause, findCrdCauses } from "../admission/index.ts";
import { formatPath, samePath, schemaPathOf } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { breaking, changeOf, foundBy } from "./effects.ts";
import type { Comparison, Evidence, Sides } from "./types.ts";
import { refusalText } from "./witness/replay.ts";

type CrdChange = Comparison["changes"][number];

function refusedBy(cause: CrdCause, isUpgrade: boolean): Partial<Evidence> {
  const refusal = refusalText(cause);
  return { refusal, ...(isUpgrade && { history: ["upgrade"], outcome: `the upgrade is refused: ${refusal}` }) };
}

function refusedChange(cause: CrdCause, next: Crd, isUpgrade: boolean): CrdChange {
  const { code, path: at, hint } = cause;
  const node = schemaPathOf(at);
  const reason = node ? cause.message : refusalText(cause);
  return {
    version: node ? (next.spec.versions[Number(at[2])]?.name ?? "") : "",
    path: formatPath(node ?? []),
    effect: "breaking",
    check: "upgrade",
    message: `the server refuses ${isUpgrade ? "the upgrade" : "the CRD"}: ${reason}`,
    ...refusedBy(cause, isUpgrade),
    code,
    ...(hint && { hint }),
    at,
  };
}

/** Adds the server's reasons to refuse the new CRD. A change that refuses no object can be one, by a rule's cost. */
export function withUpgrade(found: Comparison, old: Crd | undefined, next: Crd, options: VersionOptions): Comparison {
  const causes = findCrdCauses(next, { ...options, old });
  const known = old && causes.length > 0 ? findCrdCauses(old, options) : [];
  const [changes, caveats] = [[...found.changes], [...found.caveats]];
  const refused: CrdChange[] = [];
  for (const cause of causes) {
    const { code, path: at } = cause;
    const told = changes.findIndex((one) => one.effect === "breaking" && !one.outcome && samePath(one.at, at));
    if (known.some((other) => other.code === code && samePath(other.path, at) && other.message === cause.message)) {
      const message = `neither the old nor the new CRD would install: ${refusalText(cause)}`;
      caveats.push({ code: "never-installed", message, at });
    } else if (told >= 0) {
      const change = changes[told] as CrdChange;
      changes[told] = {
        ...change,
        message: `${change.message}, which the server refuses`,
        ...refusedBy(cause, true),
      };
    } else refused.push(refusedChange(cause, next, old !== undefined));
  }
  return { changes: [...refused, ...changes], caveats };
}

/** The names that the server will not grant, because another CRD of the group has them. */
export function nameClashes({ old, next }: Sides<readonly Crd[]>): { crd: Crd; change: CrdChange }[] {
  return findNameClashes(next, old).map(({ index, path, message }) => ({
    crd: next[index] as Crd,
    change: changeOf(foundBy("name-clash", breaking(message)), "", path),
  }));
}
