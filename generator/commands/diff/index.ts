import { type Diagnostic, warning } from "../../common/diagnostic.ts";
import type { Silencer } from "../../config/ignore.ts";
import { groupKindOf } from "../../config/selection.ts";
import { parseSchemaPath, schemaPathOf } from "../../crd/path.ts";
import { compareCrds, crdName } from "../../diff/index.ts";
import type { Change, LocatedChange } from "../../diff/types.ts";
import { type CheckOptions, loadCheckSettings } from "../../workspace/check-settings.ts";
import { type CrdManifest, loadCrds } from "../../workspace/crds.ts";
import type { Host } from "../../workspace/host.ts";
import { refuseSecondStdin } from "../../workspace/read.ts";
import type { ObjectsResult } from "./objects.ts";

export interface DiffRequest extends CheckOptions {
  objects?: readonly string[] | undefined;
}

export interface DiffResult {
  changes: LocatedChange[];
  objects?: ObjectsResult | undefined;
  /** What is worth a warning but is no change. */
  diagnostics: Diagnostic[];
  /** The files of the new CRDs. */
  files: string[];
}

async function readSide(host: Host, argument: string): Promise<Map<string, CrdManifest>> {
  const crds = await loadCrds(host, [argument]);
  return new Map(crds.map((crd) => [crdName(crd.value), crd]));
}

function waiverOf(change: Change, crd: CrdManifest, silencer: Silencer): Pick<LocatedChange, "waived" | "reason"> {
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
  const [old, next] = [await readSide(host, oldArgument), await readSide(host, newArgument)];
  const values = (side: typeof old): CrdManifest["value"][] => Array.from(side.values(), ({ value }) => value);
  const crds = { old: values(old), next: values(next) };
  const manifestOf = (name: string): CrdManifest => (next.get(name) ?? old.get(name)) as CrdManifest;
  const found = compareCrds(crds.old, crds.next, { kubernetes });
  const changes = found.changes.map((whole) => {
    const { at, ...change } = whole;
    const crd = manifestOf(change.crd);
    return { ...change, ...waiverOf(whole, crd, silencer), location: crd.locate(at) };
  });
  const caveats = found.caveats
    .filter(({ crd, code, at }) => !silencer.silences(groupKindOf(manifestOf(crd).value), { code, path: at }))
    .map(({ crd, code, message, at }) => warning(code, `${message} (${crd})`, manifestOf(crd).locate(at)));
  const objects =
    request.objects &&
    (await (await import("./objects.ts")).diffObjects(host, request.objects, crds, { kubernetes, silencer }));
  return {
    changes,
    objects,
    diagnostics: [...diagnostics, ...caveats, ...(objects?.diagnostics ?? []), ...silencer.unusedWarnings("diff")],
    files: [...new Set(Array.from(next.values(), ({ document }) => document.file))],
  };
}
