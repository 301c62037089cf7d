import { type Diagnostic, InputError } from "../common/diagnostic.ts";
import { reportProgress } from "../common/progress.ts";
import type { Silencer } from "../config/ignore.ts";
import { crdName, diffCrds } from "../diff/index.ts";
import type { LocatedChange } from "../diff/types.ts";
import { type CheckOptions, loadCheckSettings } from "./check-settings.ts";
import { type CrdManifest, crdsOf, noCrdsIn } from "./crds.ts";
import type { Host } from "./host.ts";
import { installDiagnostics } from "./install-check.ts";
import { readPathOrRevision, refuseSecondStdin } from "./read.ts";

export interface DiffResult {
  changes: LocatedChange[];
  /** What is worth a warning but is no change. */
  diagnostics: Diagnostic[];
  /** The files of the new CRDs. */
  files: string[];
}

async function readSide(host: Host, argument: string): Promise<Map<string, CrdManifest>> {
  const crds = crdsOf(await readPathOrRevision(host, argument));
  if (crds.length === 0) throw new InputError(noCrdsIn([argument]));
  return new Map(crds.map((crd) => [crdName(crd.value), crd]));
}

/** A change that refuses no object can still make the CRD itself unfit, as a larger bound can for a rule's cost. */
function installWarnings(
  old: CrdManifest | undefined,
  next: CrdManifest,
  kubernetes: string,
  silencer: Silencer,
): Diagnostic[] {
  const problems = installDiagnostics(next, kubernetes, silencer).filter(({ severity }) => severity === "error");
  const known = old && problems.length > 0 ? installDiagnostics(old, kubernetes, silencer) : [];
  return problems
    .filter(({ code, field }) => !known.some((other) => other.code === code && other.field === field))
    .map((problem) => ({
      ...problem,
      severity: "warning",
      message: `the new CRD would not install: ${problem.message}`,
    }));
}

export async function diff(
  host: Host,
  oldArgument: string,
  newArgument: string,
  options: CheckOptions,
): Promise<DiffResult> {
  refuseSecondStdin([oldArgument, newArgument]);
  const { kubernetes, silencer, diagnostics } = await loadCheckSettings(host, options, [newArgument]);
  const [old, next] = [await readSide(host, oldArgument), await readSide(host, newArgument)];
  reportProgress("Comparing");
  const values = (side: typeof old): CrdManifest["value"][] => Array.from(side.values(), ({ value }) => value);
  const changes = diffCrds(values(old), values(next), { kubernetes }).map(({ at, ...change }) => ({
    ...change,
    location: (next.get(change.crd) ?? old.get(change.crd))?.locate(at) ?? {},
  }));
  const changed = [...next].filter(([name]) => changes.some(({ crd }) => crd === name));
  return {
    changes,
    diagnostics: [
      ...diagnostics,
      ...changed.flatMap(([name, crd]) => installWarnings(old.get(name), crd, kubernetes, silencer)),
    ],
    files: [...new Set(Array.from(next.values(), ({ document }) => document.file))],
  };
}
