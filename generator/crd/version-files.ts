import { type Diagnostic, error } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { CrdModel, type VersionModel } from "./model.ts";
import type { Crd } from "./types.ts";

const GROUP = /^(?!workloads\.ts$)[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?$/i;
const NAME = /^[a-z][a-z\d-]{0,127}$/i;

/** One name in a file's path, and where the CRD gives it. */
interface Part {
  what: string;
  name: string;
  syntax: RegExp;
  at: JsonPath;
}

function partsOf({ crd, name, index }: VersionModel): Part[] {
  return [
    { what: "group", name: crd.group, syntax: GROUP, at: ["spec", "group"] },
    { what: "version", name, syntax: NAME, at: ["spec", "versions", index, "name"] },
    { what: "kind", name: crd.kind, syntax: NAME, at: ["spec", "names", "kind"] },
  ];
}

/** A version of a CRD, and the file that is made of it. */
export interface VersionFile {
  crd: Crd;
  version: VersionModel;
  path: string;
}

function nameError({ locate }: Located<Crd>, parts: readonly Part[]): Diagnostic | undefined {
  const odd = parts.find(({ name, syntax }) => !syntax.test(name));
  return (
    odd &&
    error("model-name", `the ${odd.what} ${JSON.stringify(odd.name)} cannot name a file`, {
      ...locate(odd.at),
      hint: `Give the ${odd.what} a DNS name, in the CRD or with a patch.`,
    })
  );
}

/** Claims a path in `spellings`. Its folders are named by the first parts, and its file by the kind. */
function clashError(
  { locate }: Located<Crd>,
  parts: readonly Part[],
  whole: string,
  spellings: Map<string, string>,
): Diagnostic | undefined {
  let path = "";
  for (const [index, step] of whole.split(/(?<=\/)/).entries()) {
    path += step;
    const other = spellings.get(path.toLowerCase());
    if (other !== undefined && (other !== path || path === whole)) {
      const clash = other === path ? `${path} would be written twice` : `${other} and ${path} differ only by case`;
      const hint = "Rename one of them, or generate them into different folders.";
      return error("model-path-clash", clash, { ...locate(parts.at(path === whole ? -1 : index)?.at), hint });
    }
    spellings.set(path.toLowerCase(), path);
  }
  return undefined;
}

/** A file for each version that `pathOf` gives a path, or the reason why a CRD's names make none. */
export function versionFiles(
  crds: readonly Located<Crd>[],
  pathOf: (crd: Crd, version: VersionModel) => string | undefined,
): { versions: VersionFile[]; diagnostics: Diagnostic[] } {
  const spellings = new Map<string, string>();
  const versions: VersionFile[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const crd of crds) {
    for (const version of new CrdModel(crd.value).versions) {
      const path = pathOf(crd.value, version);
      if (path === undefined) continue;
      const parts = partsOf(version);
      const diagnostic = nameError(crd, parts) ?? clashError(crd, parts, path, spellings);
      if (diagnostic) {
        diagnostics.push(diagnostic);
        break;
      }
      versions.push({ crd: crd.value, version, path });
    }
  }
  return { versions, diagnostics };
}
