import type { Diagnostic } from "../../common/diagnostic.ts";
import type { Located } from "../../common/located.ts";
import type { Silencer } from "../../config/ignore.ts";
import { groupKindOf } from "../../config/selection.ts";
import { parseSchemaPath, schemaPathOf } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import type { Change, LocatedChange } from "../../diff/types.ts";
import { type CheckOptions, loadCheckSettings } from "../../workspace/check-settings.ts";
import { loadCrds } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { refuseSecondStdin } from "../../workspace/read.ts";
import { diffSides } from "./crds.ts";
import type { ObjectsResult } from "./objects.ts";
import { policyChanges } from "./policies.ts";

export interface DiffRequest extends CheckOptions {
  objects?: readonly string[] | undefined;
}

export interface DiffResult {
  changes: LocatedChange[];
  objects?: ObjectsResult | undefined;
  /** What is worth saying but is no change. */
  diagnostics: Diagnostic[];
  /** The files of the new CRDs. */
  files: string[];
}

function waiverOf(change: Change, crd: Located<Crd>, silencer: Silencer): Pick<LocatedChange, "waived" | "reason"> {
  const { effect, check, code, at } = change;
  if (effect === "compatible") return { waived: false };
  const subject = groupKindOf(crd.value);
  // To agree to a break in a field is not to agree that the CRD cannot be installed.
  const node = check === "upgrade" ? [] : parseSchemaPath(change.path);
  const entry =
    silencer.entryFor(subject, { code: `${effect}-change`, check, node }) ??
    (code === undefined ? undefined : silencer.entryFor(subject, { code, node: schemaPathOf(at) }));
  return { waived: entry !== undefined, ...(entry?.reason && { reason: entry.reason }) };
}

export async function diff(
  host: Host,
  oldArgument: string,
  newArgument: string,
  request: DiffRequest,
): Promise<DiffResult> {
  refuseSecondStdin([request.config, oldArgument, newArgument, ...(request.objects ?? [])]);
  const { kubernetes, silencer, diagnostics } = await loadCheckSettings(host, request, [newArgument]);
  const { crds: old, sources } = await loadCrds(host, [oldArgument]);
  const { crds: next } = await loadCrds(host, [newArgument]);
  const ofPolicies = policyChanges(sources, { old, next }, kubernetes);
  const found = diffSides({ old, next }, { kubernetes });
  const changes = [...ofPolicies.changes, ...found.changes].map(({ change: whole, crd }) => {
    const { at, ...change } = whole;
    return { ...change, ...waiverOf(whole, crd, silencer), location: crd.locate(at) };
  });
  const crds = { old: old.map(({ value }) => value), next: next.map(({ value }) => value) };
  const objects =
    request.objects &&
    (await (await import("./objects.ts")).diffObjects(host, request.objects, crds, { kubernetes, silencer }));
  return {
    changes,
    objects,
    diagnostics: [
      ...diagnostics,
      ...silencer.heard([...found.diagnostics, ...ofPolicies.diagnostics], []),
      ...(objects?.diagnostics ?? []),
      ...silencer.unusedWarnings("diff"),
    ],
    files: [...new Set(next.map(({ document }) => document.file))],
  };
}
